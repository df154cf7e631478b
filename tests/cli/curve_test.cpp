#include <fmt/core.h>

#include "sandbox.hpp"

namespace recsys::cli {

TEST_CASE("curve shows an item fall, with the ratings that single queries get") {
  std::string ratings = "user,item,rating,time\n";
  for (int day = 0; day < 400; ++day) {
    const int time = 86400 * day;
    ratings += fmt::format("{0},fad,{1},{2}\n{0},staple,3,{2}\n{0},classic,4,{2}\n", day, 5 - day / 100, time);
  }
  const Sandbox box;
  check_says(box.import(ratings), 0, {});
  check_says(box.run({"curve", "db", "fad"}), 1, {"predicts ratings"});
  check_says(box.run({"train", "db", "--model", "time-svd++"}), 0, {});

  const Value points =
      box.run({"curve", "db", "fad", "--from", "1970-01-11", "--to", "1971-01-26", "-n", "3", "--json"})
          .json()["points"];
  CHECK(column(points, "time") == Value{10 * 86400, 200 * 86400, 390 * 86400});
  CHECK(points[0]["rating"].get<double>() > points[2]["rating"].get<double>() + 1);
  CHECK(box.run({"recommend", "db", "--predict", "fad", "--time", "1970-01-11", "--json"}).json()["rating"] ==
        points[0]["rating"]);

  check_says(box.run({"curve", "db", "fad", "--user", "7"}), 0, {"1970-02-09", "1971-05-05", "####"});
  CHECK(box.run({"curve", "db", "nothing"}).err.find("unknown id") != std::string::npos);
  check_says(box.run({"curve", "db", "fad", "-n", "1"}), 2, {"--points"});
  check_says(box.run({"curve", "db", "fad", "--from", "5", "--to", "5"}), 2, {"earlier"});
}

}  // namespace recsys::cli
