#include <fmt/core.h>

#include <sstream>

#include "sandbox.hpp"

namespace recsys::cli {
namespace {

// By popularity: kettle, mug, pot, tray. The last two events come a day after the others.
struct Shop : Sandbox {
  Shop() {
    check_says(import("user,item,rating,time\n1,kettle,5,1700000001\n2,kettle,4,1700000002\n3,kettle,5,1700000003\n"
                      "4,kettle,4,1700000004\n2,mug,3,1700000005\n3,mug,3,1700000006\n4,mug,3,1700000007\n"
                      "3,pot,4,1700000008\n4,pot,5,1700100000\n4,tray,3,1700100001\n"),
               0, {});
    write("test.csv", "user,item,rating\n1,pot,4\n");
  }

  Value evaluated(Words flags) const {
    flags.insert(flags.begin(), {"evaluate", "db", "--json"});
    return run(flags).json();
  }
};

}  // namespace

TEST_CASE("evaluate prints each figure with its split, candidates and variant") {
  const Shop shop;
  // User 1 has seen the kettle, so the pot comes second.
  check_says(shop.run({"evaluate", "db", "--test", "test.csv", "--model", "item-knn", "-n", "1,3"}), 0,
             {"given: the test events", "whole catalogue of 4 items", R"({"seen":"exclude"})", "binary gains",
              "ndcg@1 ", "ndcg@3 ", "popular   0.6309", "against popular", "coverage", "median query"});
  check_says(shop.run({"evaluate", "db", "--model", "mf", "--from", "2023-11-15"}), 0,
             {"from 2023-11-15 00:00:00 UTC", "8 events to train on, 2 to test", "rmse", "against biases"});
}

TEST_CASE("evaluate takes models by name, with options, as recipes and from slots") {
  const Shop shop;
  check_says(shop.run({"train", "db", "--model", "ease", "--slot", "b"}), 0, {});
  const Value report = shop.evaluated({"--test", "test.csv", "--model", "als factors=2,bpr", "--set", "epochs=3",
                                       "--model", R"({"model": "fism", "name": "mine"})", "--slot", "b"});
  CHECK(column(report["models"], "name") ==
        Value{"popular", "als epochs=3 factors=2", "bpr epochs=3", "mine", "ease (slot b)"});
  CHECK(report["models"][3]["recipe"]["options"]["epochs"] == 3);
}

TEST_CASE("evaluate ranks among the negatives of a file") {
  const Shop shop;
  shop.write("negatives.csv", "user,items\n1,tray unheard-of\n");
  const Value report =
      shop.evaluated({"--test", "test.csv", "--negatives-file", "negatives.csv", "--model", "popular"});
  CHECK(report["models"][0]["metrics"]["mrr@10"]["value"] == 1);
  CHECK(report["models"][0]["coverage"] == 0.5);
}

TEST_CASE("evaluate tells bad usage from bad data") {
  const Shop shop;
  check_says(shop.run({"evaluate", "db", "--set", "epochs=1"}), 2, {"--model"});
  check_says(shop.run({"evaluate", "db", "--negatives-file", "test.csv"}), 2, {"--test"});
  check_says(shop.run({"evaluate", "db", "--split", "later"}), 2, {"split"});
  check_says(shop.run({"evaluate", "db", "--test", "missing.csv"}), 1, {"missing.csv"});
  shop.write("odd.csv", "user,item,type\n1,pot,view\n1,mug,stare\n");
  check_says(shop.run({"evaluate", "db", "--test", "odd.csv"}), 1, {"line 3", "stare"});
  const Outcome partly = shop.run({"evaluate", "db", "--model", "ease,bpr learning_rate=1000 regularization=0"});
  check_says(partly, 1, {"diverged"});
  CHECK(partly.out.find("\nease ") != std::string::npos);
}

TEST_CASE("ratings are asked for among other queries, or by a flag") {
  const Shop shop;
  const std::string queries = R"({"user": 1, "predict": "pot", "time": 1700000000}
{"user": 1, "count": 1}
{"user": 1, "predict": ["mug", "pot"]}
{"user": 1, "predict": "pot", "candidates": ["mug"]})";
  check_says(shop.run({"query", "db", "-"}, queries), 1, {"line 1", "predicts ratings"});
  check_says(shop.run({"train", "db", "--model", "mf"}), 0, {});
  const Outcome outcome = shop.run({"query", "db", "-"}, queries);
  check_says(outcome, 1, {"line 4", "candidates"});
  std::istringstream lines(outcome.out);
  Value one;
  Value list;
  Value two;
  lines >> one >> list >> two;
  CHECK(list["items"][0]["item"] == "pot");
  CHECK(two["ratings"][1] == one["rating"]);
  CHECK(two["ratings"][0] < one["rating"]);

  CHECK(shop.run({"recommend", "db", "--user", "1", "--predict", "pot", "--json"}).json() == one);
  check_says(shop.run({"recommend", "db", "--user", "1", "--predict", "mug,pot"}), 0,
             {"rating", fmt::format("pot   {:.2f}", one["rating"].get<double>())});
}

}  // namespace recsys::cli
