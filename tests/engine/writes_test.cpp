#include <doctest/doctest.h>

#include "store/sqlite.hpp"
#include "support/scratch.hpp"
#include "support/shop.hpp"

namespace recsys::test {
namespace {

recsys_import* begin_import(const Engine& engine, const Events& events, const char* options = nullptr) {
  recsys_import* import = nullptr;
  call([&](auto error) { return recsys_import_begin(engine.get(), options, &import, error); });
  const auto array = to_abi(events);
  call([&](auto error) { return recsys_import_append(import, array.data(), array.size(), sizeof array[0], error); });
  return import;
}

Json commit(recsys_import* import) {
  char* report = nullptr;
  call([&](auto error) { return recsys_import_commit(import, &report, error); });
  return take_json(report);
}

Event queued(const char* source, uint64_t sequence) {
  return {.user = "u", .item = "i", .source = source, .sequence = sequence};
}

}  // namespace

TEST_CASE("a replay from a queue counts once, also after a reopen") {
  const Scratch scratch;
  {
    const Engine engine(scratch.path());
    CHECK(engine.add({queued("p0", 0), queued("p0", 2), queued("p0", 1), queued("p0", 2), queued("p1", 1)}) == 1);
    check_fails(RECSYS_INVALID_DATA, "item", [&] { engine.add({queued("p0", 9), {.user = "u"}}); });
  }
  const Engine engine(scratch.path());
  CHECK(engine.add({queued("p0", 0), queued("p0", 2), queued("p0", 3), queued("p1", UINT64_MAX)}) == 2);
  CHECK(engine.describe()["events"] == 6);
  CHECK(engine.describe()["marks"] == Json{{"p0", 3}, {"p1", UINT64_MAX}});
}

TEST_CASE("an added event happens now, and an imported one is untimed") {
  const Engine engine;
  engine.add({{.user = "u", .item = "now"}, {.user = "u", .item = "epoch", .time = 0, .value = 0}});
  engine.import({{.user = "u", .item = "untimed"}});
  const Json rows = engine.scan();
  CHECK(rows[0]["time"] > 1.7e9);
  CHECK(rows[1] == R"({"user": "u", "item": "epoch", "type": "view", "time": 0, "value": 0})"_json);
  CHECK(!rows[2].contains("time"));
}

TEST_CASE("an import shows only at its commit, beside other writes") {
  const Scratch scratch;
  const Engine engine(scratch.path());
  recsys_import* const first = begin_import(engine, {{.user = "a", .item = "x"}}, R"({"key": "k"})");
  recsys_import* const rival = begin_import(engine, {{.user = "a", .item = "x"}}, R"({"key": "k"})");
  recsys_import* const aborted = begin_import(engine, {{.user = "ghost", .item = "y"}});
  engine.add({{.user = "b", .item = "z", .time = 5}});
  CHECK(Engine(scratch.path()).describe()["users"] == 1);

  recsys_import_abort(aborted);
  CHECK(commit(first) == Json{{"added", 1}, {"repeated", false}});
  CHECK(commit(rival) == Json{{"added", 0}, {"repeated", true}});
  CHECK(engine.import({{.user = "a", .item = "x"}}, {{"key", "k"}})["repeated"] == true);
  CHECK(Engine(scratch.path()).scan() == R"([{"user": "b", "item": "z", "type": "view", "time": 5},
                                            {"user": "a", "item": "x", "type": "view"}])"_json);
  CHECK(store::Connection(scratch.path()).integer("SELECT count(*) FROM parts") == 1);
}

TEST_CASE("an import outlives its engine") {
  const Scratch scratch;
  recsys_import* const kept = begin_import(Engine(scratch.path()), {{.user = "a", .item = "x"}});
  recsys_import* const aborted = begin_import(Engine(scratch.path()), {{.user = "b", .item = "y"}});
  recsys_import_abort(aborted);
  CHECK(commit(kept)["added"] == 1);
  CHECK(Engine(scratch.path()).scan() == R"([{"user": "a", "item": "x", "type": "view"}])"_json);
}

TEST_CASE("an import goes on after an append that failed, with nothing of it") {
  const Engine engine;
  recsys_import* const import = begin_import(engine, {{.user = "a", .item = "x"}});
  const Events bad{{.user = "half", .item = "y"}, {.user = "no item"}};
  const Events good{{.user = "b", .item = "z"}};
  CHECK(recsys_import_append(import, to_abi(bad).data(), 2, sizeof(recsys_event), nullptr) == RECSYS_INVALID_DATA);
  CHECK(recsys_import_append(import, to_abi(good).data(), 1, sizeof(recsys_event), nullptr) == RECSYS_OK);
  commit(import);
  CHECK(engine.scan()[1] == R"({"user": "b", "item": "z", "type": "view"})"_json);
  CHECK(engine.describe()["users"] == 2);
}

TEST_CASE("writes of many blocks keep every event") {
  const Scratch scratch;
  const Shop shop{.users = 2500, .items = 4000};
  const Events events = shop.events();
  Engine(scratch.path()).add(events);
  Engine(scratch.path()).import(events);
  const Engine engine(scratch.path());
  CHECK(engine.describe()["events"] == 2 * events.size());
  const Json history = engine.scan({{"user", Shop::user(2499)}});
  REQUIRE(history.size() == 2 * shop.events_per_user);
  for (size_t i = 0; i < history.size(); ++i) CHECK(history[i]["item"] == events[i / 2 * shop.users + 2499].item);
}

TEST_CASE("the first imported ratings may set the scale, and later ones must fit it") {
  const auto rated = [](double rating) { return Event{.user = "u", .item = std::to_string(rating), .rating = rating}; };
  const Engine engine;
  check_fails(RECSYS_INVALID_DATA, "rating_scale", [&] { engine.add({rated(8)}); });
  CHECK(engine.import({rated(4), rated(10)})["rating_scale"] == Json{1, 10});
  CHECK(engine.recommend({}).scores == std::vector{1.0, 0.0});
  check_fails(RECSYS_INVALID_DATA, "1 to 10", [&] { engine.import({rated(11)}); });

  CHECK(Engine().import({rated(0), rated(1)})["rating_scale"] == Json{0, 1});
  CHECK(!Engine().import({rated(2), rated(4)}).contains("rating_scale"));
}

TEST_CASE("attributes merge, null removes, and all survive a reopen") {
  const Scratch scratch;
  {
    const Engine engine(scratch.path());
    engine.put_items(R"({"tea": {"price": 3.5, "tags": ["hot", "녹차"], "sale": true, "ean": 9007199254740993}})"_json);
    engine.put_items(R"({"tea": {"price": 4, "sale": null}, "cup": {}})"_json);
    engine.put_users(R"({"tea": {"age": 30}})"_json);
    const Failure failure = check_fails(RECSYS_INVALID_DATA, "list of strings", [&] {
      engine.put_items(R"({"a": {"fine": 1}, "b": {"size": {"w": 1}}})"_json);
    });
    CHECK((failure.row == 1 && failure.key == "size"));
    check_fails(RECSYS_INVALID_DATA, "NUL", [&] { engine.put_items(R"({"a": {"title": "x\u0000y"}})"_json); });
    check_fails(RECSYS_INVALID_DATA, "NUL", [&] { engine.put_users(R"({"a": {"tags": ["x", "\u0000"]}})"_json); });
  }
  const Engine engine(scratch.path());
  CHECK(engine.scan({{"what", "items"}}) == R"([
      {"id": "tea", "attributes": {"price": 4, "tags": ["hot", "녹차"], "ean": 9007199254740993}},
      {"id": "cup", "attributes": {}}])"_json);
  CHECK(engine.scan({{"what", "users"}, {"id", "tea"}}) == R"([{"id": "tea", "attributes": {"age": 30}}])"_json);
  CHECK(engine.scan({{"what", "users"}, {"id", "cup"}}).empty());
}

TEST_CASE("settings are stored and options are not, and a wrong one changes neither") {
  const Scratch scratch;
  {
    const Engine engine(scratch.path());
    check_fails(RECSYS_INVALID_DATA, R"({"event_types":{"wishlist":1}})",
                [&] { engine.add({{.user = "u", .item = "i", .type = "wishlist"}}); });
    engine.configure(R"({"event_types": {"wishlist": 0.1}, "threads": 1})"_json);
    engine.add({{.user = "u", .item = "i", .type = "wishlist"}});
    for (const Json& wrong :
         {R"({"catalogue": "put", "threads": -1})"_json, R"({"catalogue": "some", "threads": 2})"_json}) {
      check_fails(RECSYS_INVALID_ARGUMENT, "", [&] { engine.configure(wrong); });
    }
    CHECK(engine.describe()["options"]["threads"] == 1);
  }
  const Json description = Engine(scratch.path()).describe();
  CHECK(description["settings"]["event_types"]["wishlist"] == Json{{"weight", 0.1}, {"values", "add"}});
  CHECK(description["settings"]["catalogue"] == "all");
  CHECK(description["options"]["threads"] == 0);
  CHECK(description["events_by_type"] == Json{{"wishlist", 1}});
}

TEST_CASE("training replaces a slot's stored model, and moves no other slot's traffic") {
  const Scratch scratch;
  const Engine engine(scratch.path());
  engine.add(Shop().events());
  engine.train({{"model", "popular"}});
  CHECK(engine.train({{"model", "item-knn"}})["version"] == 2);
  CHECK(engine.train({{"model", "als"}, {"slot", "challenger"}})["version"] == 1);
  const Answer usual = engine.recommend({.user = Shop::user(0)});
  const Answer challenger = engine.recommend({.user = Shop::user(0), .rules = R"({"slot": "challenger"})"});
  CHECK(std::tuple(usual.sources[0], usual.slot, usual.model_version) == std::tuple("item-knn", "default", 2));
  CHECK(std::tuple(challenger.sources[0], challenger.slot, challenger.model_version) ==
        std::tuple("als", "challenger", 1));
  // The default slot also keeps its model before.
  CHECK(store::Connection(scratch.path()).integer("SELECT count(*) FROM bundles") == 3);
  CHECK(Engine(scratch.path()).recommend({.user = Shop::user(0)}) == usual);
}

TEST_CASE("the training report says where repeats are common") {
  const Engine engine;
  const Events events = Shop{.items = 4000}.events();
  engine.add(events);
  CHECK(engine.train({{"model", "popular"}})["notes"].empty());
  engine.add(events);
  CHECK(engine.train({{"model", "popular"}})["notes"].dump().find("repeat") != std::string::npos);
}

}  // namespace recsys::test
