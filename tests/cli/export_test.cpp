#include <doctest/doctest.h>

#include <regex>

#include "sandbox.hpp"

namespace recsys::cli {
namespace {

// What a spreadsheet would run, and what a reader of files would take for something else.
const Words kAwkward = {"=1+1",
                        "+cmd|' /C calc'!A0",
                        "-2+3",
                        "@SUM(A1)",
                        "\t=1",
                        "\r=1",
                        "\n=1",
                        "\uFF1D1",
                        "'",
                        "'=1",
                        "' \\r",
                        " ",
                        "a ",
                        "a\r\nb\\",
                        "a,b",
                        "a;b",
                        "\"q\"",
                        "NA",
                        "NULL",
                        "null",
                        "17850.0",
                        "007",
                        "12",
                        "1.2E+11",
                        "true",
                        "[\"a\"]",
                        "a|b",
                        "item",
                        "user",
                        "Item",
                        "id",
                        "tags",
                        "recsys_export",
                        "\u00e9\U0001F600"};

// A database in which every kind of text is awkward, filled from a file that says it is an export.
void fill(const Sandbox& sandbox) {
  std::string events;
  std::string items;
  std::string users;
  Value types = Value::object();
  for (const std::string& word : kAwkward) types[word] = 2;
  for (const std::string& word : kAwkward) {
    const Value note = {{"event_types", types}, {"rating_scale", {-10, 10}}};
    Value event = {{"user", word}, {"session", word}, {"item", word},
                   {"type", word}, {"text", word},    {"context", {{word, word}}}};
    if (events.empty()) event["recsys_export"] = note;
    events += event.dump() + '\n';
    const Value attributes = {{std::string("'").append(std::regex_replace(word, std::regex(R"(\\)"), R"(\\)")), word},
                              {"list", {word, ""}},
                              {"mixed", items.size() % 2 == 0 ? Value(word) : Value(-1.5)}};
    const std::string rest = ',' + attributes.dump().substr(1, attributes.dump().size() - 2) +
                             R"(,"empty":"","flag":true,"recsys_export":{}})" + '\n';
    items += R"({"item":)" + Value(word).dump() + rest;
    users += R"({"user":)" + Value(word).dump() + rest;
  }
  for (const std::string& word : kAwkward)
    events += Value{{"user", word}, {"item", word}, {"text", word}}.dump() + '\n';
  events += R"({"session":"s","type":"search","text":"","time":20240101}
{"user":"u","item":"i","time":1e-7,"value":0,"rating":-0.1}
{"user":"u","item":"i","time":-5.25,"value":1.234e300,"rating":0}
{"user":"u","item":"i","time":2.5e11,"value":1.234})";
  check_says(sandbox.import(events), 0, {});
  check_says(sandbox.import(items, {"--items"}), 0, {});
  check_says(sandbox.import(users, {"--users"}), 0, {});
  check_says(sandbox.run({"merge-users", "db", "--user", "u", "--into", "=1+1"}), 0, {"Merged 1 user, with 3 events"});
}

}  // namespace

TEST_CASE("events, items and users are exported so that they import back whole, and no cell is a formula") {
  const Sandbox source;
  fill(source);
  REQUIRE(source.stored("events").size() == 2 * kAwkward.size() + 4);
  for (std::size_t i = 0; i < kAwkward.size(); ++i) {
    CHECK(source.stored("events")[i]["text"] == kAwkward[i]);
    CHECK(source.stored("items")[i]["attributes"][kAwkward[i]] == kAwkward[i]);
  }
  for (const char* format : {"csv", "jsonl"}) {
    const Sandbox copy;
    for (const std::string what : {"events", "items", "users"}) {
      const Words flags = what == "events" ? Words() : Words{"--" + what};
      Words command = {"export", "db", "--format", format};
      command.insert(command.end(), flags.begin(), flags.end());
      const std::string text = source.run(command).out;
      check_says(copy.import(text, flags), 0, {"Imported"});
      if (format != std::string("csv")) continue;
      // Outside of quotes, where a cell starts.
      const std::string starts = std::regex_replace(text, std::regex(R"re("(.|\n|\r)(?:[^"]|"")*")re"), "$1");
      CHECK(!std::regex_search(starts, std::regex(R"((^|,|\n)([=+@\t\r]|-[0-9.]*[^0-9.,]))")));
    }
    for (const char* what : {"events", "items", "users"}) CHECK(copy.stored(what) == source.stored(what));
    CHECK(copy.run({"config", "db", "--json"}).json() == source.run({"config", "db", "--json"}).json());
  }
}

TEST_CASE("one user's data is exported, and then forgotten") {
  const Sandbox sandbox;
  sandbox.import("user,session,item,text\n,s1,tea,mine\nada,s1,pot,\nbob,,tea,his\n");
  sandbox.import("user,town\nada,Bath\n", {"--users"});
  const Value ada = sandbox.run({"export", "db", "--user", "ada", "--json"}).json();
  CHECK(ada["attributes"]["town"] == "Bath");
  CHECK(column(ada["events"], "item") == Value{"tea", "pot"});

  check_says(sandbox.run({"export", "db", "ada.csv", "--user", "ada"}), 0, {"Exported 2 events"});
  CHECK(std::filesystem::status(sandbox.path("ada.csv")).permissions() == std::filesystem::perms{0600});
  check_says(sandbox.run({"export", "db", "db"}), 1, {"exists"});
  check_says(sandbox.run({"backup", "db", "copy"}), 0, {"Copied"});
  check_says(sandbox.run({"forget", "db"}), 2, {"--user"});
  check_says(sandbox.run({"forget", "db", "--user", "ada"}), 0, {"Forgot 1 user, with 1 session and 2 events"});
  check_says(sandbox.run({"export", "db", "--user", "ada"}), 1, {"nothing about"});
  check_says(sandbox.run({"import", "db", "ada.csv"}), 0, {"Imported 0 events", "Left out 2 events"});
  CHECK(sandbox.run({"info", "copy", "--json"}).json()["events"] == 3);
}

TEST_CASE("a model is shipped to a new database, without a removed item") {
  const Sandbox sandbox;
  sandbox.import("user,item\nada,tea\nada,pot\nbob,tea\nbob,cup\n");
  check_says(sandbox.run({"train", "db", "--model", "session-knn", "--exportable"}), 1, {"cannot be exported"});
  check_says(sandbox.run({"train", "db", "--model", "item-knn", "--exportable"}), 0, {});
  check_says(sandbox.run({"remove-items", "db", "--item", "cup"}), 0, {"Removed 1 item"});
  check_says(sandbox.run({"export-model", "db", "model"}), 0, {});
  check_says(sandbox.run({"import-model", "game", "data"}), 1, {"not a model"});
  CHECK(!std::filesystem::exists(sandbox.path("game")));
  check_says(sandbox.run({"import-model", "game", "model"}), 0, {"item-knn"});
  CHECK(column(sandbox.run({"recommend", "game", "--history", "tea", "--json"}).json()["items"], "item") ==
        Value{"pot"});
}

}  // namespace recsys::cli
