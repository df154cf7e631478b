#include <fmt/core.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "sandbox.hpp"

namespace recsys::cli {
namespace {

// Four users bought the kettle, three the mug, two the pot and one item 7.
struct Shop : Sandbox {
  Shop() {
    check_says(import("user,item\n1,kettle\n2,kettle\n3,kettle\n4,kettle\n2,mug\n3,mug\n4,mug\n"
                      "3,\"pot, red\"\n4,\"pot, red\"\n4,7\n"),
               0, {});
    check_says(run({"train", "db", "--model", "popular"}), 0, {"popular"});
  }

  Value recommended(Words flags) const {
    flags.insert(flags.begin(), {"recommend", "db", "--json"});
    return column(run(flags).json()["items"], "item");
  }
};

std::vector<Value> answered_items(const Outcome& outcome) {
  std::vector<Value> answers;
  std::istringstream lines(outcome.out);
  for (std::string line; std::getline(lines, line);) answers.push_back(column(Value::parse(line)["items"], "item"));
  return answers;
}

bool catches_interrupts(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  std::uint64_t caught = 0;
  for (std::string word; status >> word && word != "SigCgt:";) {
  }
  status >> std::hex >> caught;
  return (caught >> (SIGINT - 1) & 1) != 0;
}

}  // namespace

TEST_CASE("every command has help with examples") {
  const Sandbox sandbox;
  for (const std::string command : {"import", "train", "evaluate", "recommend", "query", "info", "config"}) {
    check_says(sandbox.run({"--help"}), 0, {command});
    check_says(sandbox.run({command, "--help"}), 0, {"Examples:\n  recsys " + command});
  }
}

TEST_CASE("commands that only read, and failed ones, create no database") {
  const Sandbox sandbox;
  for (const char* command : {"train", "recommend", "info", "config"})
    check_says(sandbox.run({command, "db"}), 1, {"no such database"});
  check_says(sandbox.run({"query", "db", "-"}), 1, {"no such database"});
  check_says(sandbox.run({"import", "db", "missing.csv"}), 1, {"missing.csv"});
  check_says(sandbox.run({"config", "db", "catalog=put"}), 2, {"catalogue"});
  CHECK(sandbox.files().empty());
}

TEST_CASE_FIXTURE(Shop, "bad usage exits with 2") {
  check_says(run({}), 2, {"import"});
  check_says(run({"imprt"}), 2, {"\"imprt\" is not a command", "import, train"});
  check_says(run({"import", "db"}), 2, {"FILE"});
  check_says(run({"import", "db", "data", "--items", "--users"}), 2, {"not both"});
  check_says(run({"import", "db", "data", "--columns", "usr,item"}), 2, {"usr"});
  check_says(run({"import", "db", "data", "--encoding", "klingon"}), 2, {"klingon"});
  check_says(run({"train", "db", "--model", "asl"}), 2, {"asl"});
  check_says(run({"train", "db", "--set", "factors"}), 2, {"KEY=VALUE"});
  check_says(run({"train", "db", "--seed", "-1"}), 2, {"--seed"});
  check_says(run({"recommend", "db", "-n", "0"}), 2, {"count"});
  check_says(run({"recommend", "db", "--rules", "{\"seen\""}), 2, {"not valid JSON"});
  check_says(run({"config", "db", "threads=2"}), 2, {"not stored"});
}

TEST_CASE_FIXTURE(Shop, "recommend passes on the request and the rules") {
  CHECK(recommended({"--user", "1"}) == Value{"mug", "pot, red", "7"});
  CHECK(recommended({"--user", "1", "--seen", "allow", "-n", "2", "--offset", "1"}) == Value{"mug", "pot, red"});
  CHECK(recommended({"--user", "1", "--rules", R"({"seen": "allow"})", "-n", "1"}) == Value{"kettle"});
  CHECK(recommended({"--history", "kettle,7", "--exclude", "pot, red"}) == Value{"mug"});
  CHECK(recommended({"--candidates", "7", "--candidates", "mug", "--time", "2030-01-01"}) == Value{"mug", "7"});
}

TEST_CASE_FIXTURE(Shop, "tables show titles, and no control sequences") {
  check_says(import("item,title\nkettle,\x1b[2JKettle\n", {"--items"}), 0, {});
  const Outcome outcome = run({"recommend", "db", "-n", "1"});
  check_says(outcome, 0, {"kettle", "\\u001b[2JKettle"});
  CHECK(outcome.out.find('\x1b') == std::string::npos);
}

TEST_CASE_FIXTURE(Shop, "query answers line by line, over several batches") {
  std::string queries;
  for (int i = 0; i < 1000; ++i) {
    queries += R"({"user": 2, "count": 1}
                  {"user": "4", "seen": "allow", "exclude": [7.0, "mug"], "session": null}

                  {"candidates": []})"
               "\r\n";
  }
  const std::vector<Value> answers = answered_items(run({"query", "db", "-"}, queries));
  const std::vector<Value> expected = {Value{"pot, red"}, Value{"kettle", "pot, red"}, Value::array()};
  REQUIRE(answers.size() == 3000);
  for (std::size_t i = 0; i < answers.size(); ++i) REQUIRE(answers[i] == expected[i % 3]);
}

TEST_CASE_FIXTURE(Shop, "query stops at a bad line, having answered those before it") {
  const std::string deep =
      "{\"context\": " + std::string(100'000, '[') + std::string(100'000, ']') + R"(, "a": 1, "b": 2})";
  for (const std::string& bad : Words{"{", "[]", R"({"user": 1.5})", R"({"user": "1\u0000"})", R"({"count": -1})",
                                      R"({"sean": "allow"})", deep}) {
    write("queries", "{}\n\n" + bad + "\n{}\n");
    const Outcome outcome = run({"query", "db", "queries"});
    check_says(outcome, 1, {"queries, line 3"});
    CHECK(answered_items(outcome).size() == 1);
  }
}

TEST_CASE_FIXTURE(Shop, "train passes on its options, and info reports the result") {
  const Value report = run({"train", "db", "--model", "als", "--slot", "b", "--set", "factors=8", "--seed", "5",
                            "--threads", "1", "--json"})
                           .json();
  CHECK(report["recipe"]["options"]["factors"] == 8);
  CHECK(report["recipe"]["seed"] == 5);

  const Value info = run({"info", "db", "--json"}).json();
  CHECK(Value{info["events"], info["users"], info["items"]} == Value{10, 4, 4});
  CHECK(info["slots"]["default"]["model"] == "popular");
  check_says(run({"info", "db"}), 0, {"popular", "als"});
  check_says(run({"info", "--models"}), 0, {"als: ", "factors="});
}

TEST_CASE_FIXTURE(Shop, "Ctrl-C stops training and leaves the old model") {
  std::string events = "user,item\n";
  for (int i = 0; i < 20'000; ++i) events += fmt::format("u{},i{}\n", i % 4999, i % 3001);
  check_says(import(events), 0, {});
  const pid_t process = start({"train", "db", "--model", "als", "--set", "epochs=1000", "--set", "factors=256"});
  for (int tries = 0; tries < 60'000 && !catches_interrupts(process); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  kill(process, SIGINT);
  check_says(finish(process), 130, {"interrupted"});
  CHECK(run({"info", "db", "--json"}).json()["slots"]["default"]["model"] == "popular");
}

TEST_CASE("config changes the named settings alone") {
  const Sandbox sandbox;
  check_says(sandbox.run({"config", "db", "event_types.wishlist=2", "default_rules.seen=allow", "rating_scale=[0,10]"}),
             0, {});
  check_says(sandbox.run({"config", "db", "event_types.wishlist.values=total", "default_rules.slot=default"}), 0,
             {"rating_scale", "event_types.cart  ", "event_types.wishlist.values  total"});
  const Value settings = sandbox.run({"config", "db", "--json"}).json();
  CHECK(settings["event_types"]["wishlist"] == Value::parse(R"({"weight": 2, "values": "total"})"));
  CHECK(settings["default_rules"] == Value::parse(R"({"seen": "allow", "slot": "default"})"));
  CHECK(settings["rating_scale"] == Value{0, 10});
}

TEST_CASE("rollback serves the model before, and drop-model empties the slot") {
  const Shop shop;
  check_says(shop.run({"train", "db", "--model", "item-knn"}), 0, {});
  CHECK(shop.run({"info", "db", "--json"}).json()["slots"]["default"]["previous"] == 1);
  check_says(shop.run({"rollback", "db"}), 0, {"version 1 (popular)"});
  check_says(shop.run({"rollback", "db"}), 1, {"no model from before version 1"});
  check_says(shop.run({"drop-model", "db", "other"}), 1, {"\"other\""});
  check_says(shop.run({"drop-model", "db", "default"}), 0, {"empty"});
  check_says(shop.run({"info", "db"}), 0, {"No model yet"});
}

TEST_CASE_FIXTURE(Shop, "every rule is a flag, reasons are printed as text, and a pointless rule is named") {
  check_says(import("item,brand,price\nkettle,\x1b[31macme,30\nmug,\x1b[31macme,5\n7,other,7\n", {"--items"}), 0, {});
  CHECK(recommended({"--filter", R"({"price": {"$lt": 10}})"}) == Value{"mug", "7"});
  CHECK(recommended({"--limit-per", "brand=1"}) == Value{"kettle", "pot, red", "7"});
  CHECK(recommended({"--boost", R"({"filter": {"price": 7}, "weight": 3})", "-n", "2"}) == Value{"kettle", "7"});
  CHECK(recommended({"--similar-to", "mug", "--relation", "alike", "-n", "1"}) == Value{"kettle"});
  check_says(run({"recommend", "db", "--user", "2", "--sources", "neighbours", "--explain", "--boost",
                  R"({"filter": {}, "weight": 2, "name": "\u001b[2Jsale"})"}),
             0, {"because of mug", R"(\u001b[2Jsale: weight 2)"});
  const auto warns = [](const Outcome& outcome, const char* words) {
    return outcome.exit_code == 0 && outcome.err.find(words) != std::string::npos;
  };
  CHECK(warns(run({"recommend", "db", "--filter", R"({"prize": 5})"}), R"(did you mean "price")"));
  CHECK(warns(run({"config", "db", R"(default_rules.filter={"price": "5"})"}), "with strings"));
  check_says(run({"recommend", "db", "--filter", R"({"price": {"$less": 5}})"}), 2, {"filter.price"});
}

TEST_CASE_FIXTURE(Shop, "a report's recipe trains the same model again") {
  const Value recipe =
      run({"train", "db", "--model", "als", "--set", "factors=4", "--seed", "9", "--json"}).json()["recipe"];
  const Value answer = run({"recommend", "db", "--user", "1", "--json"}).json()["items"];
  CHECK(run({"train", "db", "--model", recipe.dump(), "--json"}).json()["recipe"] == recipe);
  CHECK(run({"recommend", "db", "--user", "1", "--json"}).json()["items"] == answer);
}

TEST_CASE("info describes one model") {
  const Sandbox sandbox;
  const Value all = sandbox.run({"info", "--models", "--json"}).json();
  CHECK(sandbox.run({"info", "--model", "als", "--json"}).json() == Value{{"als", all["als"]}});
  check_says(sandbox.run({"info", "--model", "asl"}), 2, {"asl"});
}

TEST_CASE_FIXTURE(Shop, "a filter that nothing passes is named as the cause of an empty list") {
  check_says(import("item,room\nmug,Kitchen\n", {"--items"}), 0, {});
  CHECK(run({"recommend", "db", "--filter", R"({"room": "kitchen"})"}).err.find("no item passes") != std::string::npos);
  CHECK(run({"recommend", "db", "--filter", R"({"room": "Kitchen"})"}).err.empty());
}

TEST_CASE("a rating for an unknown id, and events that a setting erased, do not pass in silence") {
  const Sandbox sandbox;
  check_says(sandbox.import("user,item,rating,time\n1,a,5,2001-01-01\n2,a,3,2001-01-02\n2,b,1,\n"), 0, {});
  check_says(sandbox.run({"train", "db", "--model", "mf"}), 0, {});
  CHECK(sandbox.run({"recommend", "db", "--user", "1", "--predict", "b"}).err.empty());
  CHECK(sandbox.run({"recommend", "db", "--user", "1", "--predict", "b,c"}).err.find("1 unknown id") !=
        std::string::npos);
  CHECK(sandbox.run({"config", "db", "retain_days=30"}).err == "recsys: erased 2 events older than retain_days\n");
}

}  // namespace recsys::cli
