// The expected counts were taken with Python's csv and json modules.
#include "sandbox.hpp"

namespace recsys::cli {
namespace {

const std::filesystem::path kData = RECSYS_DATA_DIR;

bool has_data() {
  const bool found = std::filesystem::exists(kData / "raw");
  if (!found) MESSAGE("skipped: no public data in ", kData);
  return found;
}

struct Counts {
  int events;
  int users;
  int items;
};

struct Database : Sandbox {
  void load(const std::filesystem::path& file, Words flags) const {
    flags.insert(flags.begin(), {"import", "db", kData / file});
    check_says(run(flags), 0, {"Imported"});
  }

  Value check_counts(const Counts& expected) const {
    Value info = run({"info", "db", "--json"}).json();
    CHECK(Value{info["events"], info["users"], info["items"]} ==
          Value{expected.events, expected.users, expected.items});
    return info;
  }
};

}  // namespace

TEST_CASE("files in their publishers' layouts import") {
  if (!has_data()) return;
  struct Raw {
    std::string file;
    Words flags;
    Counts counts;
    Value events_by_type;
    int sessions = 0;
  };
  const std::vector<Raw> files = {
      {"amazon-musical-instruments/reviews_Musical_Instruments_5.json.gz", {}, {10261, 1429, 900}, {{"rate", 10261}}},
      {"diginetica-sample/sample_train-item-views.csv.gz",
       {"--order-by", "timeframe"},
       {12391, 1270, 7139},
       {{"view", 12391}},
       2986},
      {"ml-100k/u.data.gz", {"--columns", "user,item,rating,time"}, {100000, 943, 1682}, {{"rate", 100000}}},
      {"ml-100k/u.item.gz",
       {"--items", "--columns", "item,title,released", "--encoding", "latin1"},
       {0, 0, 1682},
       Value::object()},
      {"ml-1m/ratings_no_timestamp.dat.gz",
       {"--columns", "user,item,rating"},
       {1000209, 6040, 3706},
       {{"rate", 1000209}}},
      {"ml-1m/movies.dat.gz",
       {"--items", "--columns", "item,title,genres", "--encoding", "latin1"},
       {0, 0, 3883},
       Value::object()},
      {"ml-latest-small/ratings.csv.gz", {}, {100836, 610, 9724}, {{"rate", 100836}}},
      {"ml-latest-small/movies.csv.gz", {"--items"}, {0, 0, 9742}, Value::object()},
      {"online-retail/online-retail.csv.gz",
       {"--columns", "session=InvoiceNo", "--type", "purchase", "--negative-type", "return"},
       {541909, 4372, 4070},
       {{"purchase", 531285}, {"return", 10624}},
       25900},
      {"steam-200k/steam-200k.csv.gz",
       {"--columns", "user,item,type,value,-"},
       {200000, 12393, 5155},
       {{"purchase", 129511}, {"play", 70489}}},
      {"yelp-10k/yelp.csv.gz", {}, {10000, 6403, 4174}, {{"review", 10000}}},
  };
  for (const Raw& raw : files) {
    INFO(raw.file);
    const Database database;
    database.load("raw/" + raw.file, raw.flags);
    const Value info = database.check_counts(raw.counts);
    CHECK(info["events_by_type"] == raw.events_by_type);
    CHECK(info["sessions"] == raw.sessions);
  }
}

TEST_CASE("the fixed splits import with no flags") {
  if (!has_data()) return;
  const std::vector<std::pair<std::string, Counts>> splits = {
      {"baby", {126615, 17173, 7046}},        {"beauty-next", {176139, 22363, 12101}},
      {"diginetica", {906140, 0, 43097}},     {"gowalla", {810128, 29858, 40981}},
      {"instruments", {8760, 1429, 900}},     {"ml-100k-future", {85000, 808, 1628}},
      {"ml-1m-ncf", {994169, 6040, 3704}},    {"ml-1m-next", {994169, 6040, 3883}},
      {"ml-1m-rating", {900413, 6040, 3694}}, {"ml-1m-topn", {460256, 6038, 3505}},
      {"patio", {10424, 1669, 962}},          {"retail-future", {332330, 4082, 3622}},
      {"steam", {176945, 12393, 5060}},       {"yoochoose", {486026, 0, 17376}},
  };
  for (const auto& split : splits) {
    INFO(split.first);
    const Database database;
    database.load(split.first + "/train.csv.gz", {});
    for (const std::string kind : {"items", "users"}) {
      const std::string file = split.first + "/" + kind + ".csv.gz";
      if (std::filesystem::exists(kData / file)) database.load(file, {"--" + kind});
    }
    database.check_counts(split.second);
  }
}

}  // namespace recsys::cli
