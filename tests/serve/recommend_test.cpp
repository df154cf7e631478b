#include <doctest/doctest.h>

#include "support/shop.hpp"

namespace recsys::test {
namespace {

/// Tea goes with milk, and nails with a hammer. Bread sells best, and no one has touched the vase.
Engine corner_shop() {
  Engine engine;
  engine.add({{.user = "ann", .item = "tea"},
              {.user = "ann", .item = "milk"},
              {.user = "bo", .item = "nails"},
              {.user = "bo", .item = "hammer"},
              {.user = "cy", .item = "bread", .type = "purchase"}});
  engine.put_items({{"vase", Json::object()}, {"milk", Json::object()}});
  return engine;
}

}  // namespace

TEST_CASE("a trending score is the likings' weight as of the newest event, however long the history") {
  constexpr double kFortnight = 14 * 86400.0;
  const Engine engine;
  for (int fortnights = 0; fortnights <= 40; ++fortnights) {
    engine.add({{.user = "u", .item = std::to_string(fortnights), .time = 1.5e9 + fortnights * kFortnight}});
  }
  const Answer answer = engine.recommend({.count = 3});
  for (size_t rank = 0; rank < 3; ++rank) CHECK(answer.scores[rank] == doctest::Approx(std::pow(0.5, rank)));
}

TEST_CASE("an empty engine gives an empty answer") {
  CHECK(Engine().recommend({.user = "u", .history = {"i"}}) == Answer{.slot = "default", .unknown_ids = 2});
}

TEST_CASE("before any training, one event gets a personal answer, and the trend fills the list") {
  const Engine engine = corner_shop();
  CHECK(engine.recommend({.user = "new"}).items[0] == "bread");
  engine.add({{.user = "new", .item = "tea"}, {.session = "visit", .item = "nails"}});
  const Answer answer = engine.recommend({.user = "new"});
  CHECK(answer.items == Ids{"milk", "bread", "nails", "hammer", "vase"});
  CHECK(answer.sources == Ids{"neighbours", "trending", "trending", "trending", "trending"});
  CHECK(engine.recommend({.session = "visit", .count = 1}).items == Ids{"hammer"});
  CHECK(engine.recommend({.history = {"hammer"}, .count = 1}).items == Ids{"nails"});
  CHECK(engine.recommend({.similar_to = {"milk"}, .count = 1}).items == Ids{"tea"});
  CHECK(engine.recommend({.user = "new", .rules = R"({"sources": ["model", "neighbours"]})"}).items == Ids{"milk"});
}

TEST_CASE("an anonymous session adds to its user's history, and another user's session does not") {
  const Engine engine = corner_shop();
  engine.add({{.session = "anonymous", .item = "nails"}, {.user = "bo", .session = "bo's", .item = "hammer"}});
  CHECK(engine.recommend({.user = "ann", .session = "anonymous"}).items == Ids{"hammer", "bread", "vase"});
  CHECK(engine.recommend({.user = "ann", .session = "bo's"}) == engine.recommend({.user = "ann"}));
}

TEST_CASE("a new user on a shared device does not inherit the last one's session") {
  const Engine engine = corner_shop();
  engine.add({{.user = "bo", .session = "tablet", .item = "hammer"}});
  CHECK(engine.recommend({.user = "new", .session = "tablet"}).items == engine.recommend({}).items);
}

TEST_CASE("live neighbours look past impressions and across a user's sessions, and skip what was rejected") {
  const Engine engine;
  Events events;
  for (const char* item : {"x", "liked", "returned", "panned"})
    events.push_back({.user = "a", .session = item, .item = item});
  events.push_back({.user = "a", .item = "returned", .type = "return"});
  events.push_back({.user = "a", .item = "panned", .rating = 1});
  events.insert(events.end(), 1000, {.user = "a", .item = "x", .type = "impression"});
  engine.add(events);
  const Ask ask{.history = {"x"}, .rules = R"({"sources": ["neighbours"]})"};
  CHECK(engine.recommend(ask).items == Ids{"liked"});

  engine.add({{.user = "b", .item = "x", .type = "impression"}, {.user = "b", .item = "shown", .type = "impression"}});
  engine.configure({{"event_types", {{"impression", 1}}}});
  CHECK(engine.recommend(ask).items == Ids{"shown"});
}

TEST_CASE("live neighbours follow the latest visits, whichever way an import is sorted") {
  Events events;
  for (int k = 0; k < 400; ++k) {
    for (const char* item : {"x", k < 300 ? "old" : "new"})
      events.push_back({.session = std::to_string(k), .item = item, .time = 1e9 + k});
  }
  for (int way = 0; way < 2; ++way, std::ranges::reverse(events)) {
    const Engine engine;
    engine.import(events);
    CHECK(engine.recommend({.history = {"x"}, .count = 1}).items == Ids{"new"});
  }
}

TEST_CASE("an old import keeps its order in the trend after a live event") {
  const Engine engine;
  Events old{{.user = "u", .item = "first", .time = 1e9}, {.user = "u", .item = "rare", .time = 1e9 - 1e7}};
  old.insert(old.end(), 20, {.user = "u", .item = "common", .time = 1e9 - 1e7});
  engine.add(old);
  engine.add({{.user = "u", .item = "live"}});
  CHECK(engine.recommend({}).items == Ids{"live", "first", "common", "rare"});
}

TEST_CASE("seen items are allowed by default with candidates or similar_to, and rejected ones never") {
  const Engine engine = corner_shop();
  const Ids both{"tea", "vase"};
  CHECK(engine.recommend({.user = "ann", .candidates = both}).items == both);
  CHECK(engine.recommend({.user = "ann", .candidates = both, .rules = R"({"seen": "exclude"})"}).items == Ids{"vase"});
  CHECK(engine.recommend({.user = "ann", .similar_to = {"vase"}}).items.size() == 5);
  engine.add({{.user = "ann", .item = "tea", .type = "return"}, {.user = "ann", .item = "vase", .type = "impression"}});
  CHECK(engine.recommend({.user = "ann", .candidates = both}).items == Ids{"vase"});
  CHECK(engine.recommend({.user = "ann"}).items.back() == "vase");
}

TEST_CASE("candidates, exclusions and pages bound the list, and unknown ids are counted") {
  const Engine engine = corner_shop();
  const Answer answer =
      engine.recommend({.candidates = Ids{"tea", "gone", "bread", "vase"}, .exclude = {"vase", "lost"}});
  CHECK(answer.items == Ids{"bread", "tea"});
  CHECK(answer.unknown_ids == 2);
  CHECK(engine.recommend({.candidates = Ids{}}).items.empty());
  CHECK(engine.recommend({.candidates = Ids{"gone"}}).items.empty());
  CHECK(engine.recommend({.count = UINT64_MAX, .offset = 5}).items == Ids{"vase"});
  CHECK(engine.recommend({.count = UINT64_MAX, .offset = UINT64_MAX}).items.empty());
}

TEST_CASE("settings show in the next query") {
  const Engine engine = corner_shop();
  engine.train({{"model", "popular"}});
  engine.configure({{"catalogue", "put"}});
  CHECK(engine.recommend({}).items == Ids{"milk", "vase"});
  CHECK(engine.describe()["items"] == 2);
  engine.configure({{"default_rules", {{"seen", "allow"}}}});
  CHECK(engine.recommend({.user = "ann"}).items == Ids{"milk", "vase"});
  CHECK(engine.recommend({.user = "ann", .rules = R"({"seen": "exclude"})"}).items == Ids{"vase"});
  engine.configure({{"catalogue", "all"}, {"event_types", {{"purchase", 0.5}}}});
  CHECK(engine.recommend({.rules = R"({"sources": ["trending"]})"}).items[4] == "bread");
}

TEST_CASE("a trained row stops standing for a user once their events mean something else") {
  const Engine engine;
  engine.add(Shop().events());
  engine.train({{"model", "als"}});
  const Ask ask{.user = Shop::user(0)};
  const Answer before = engine.recommend(ask);
  engine.configure({{"event_types", {{"unused", 1}}}});
  CHECK(engine.recommend(ask) == before);
  engine.configure({{"event_types", {{"rate", -1}, {"purchase", -1}}}});
  CHECK(engine.recommend(ask).sources[0] == "trending");
}

TEST_CASE("an event from the future counts as one of today, and no more") {
  const Engine engine = corner_shop();
  engine.add({{.user = "clock", .item = "vase", .time = 2e11}});
  CHECK(engine.recommend({}).items[0] == "bread");
}

TEST_CASE("a batch answers as single queries do") {
  const Engine engine;
  engine.add(Shop().events());
  engine.train({{"model", "als"}});
  std::vector<Ask> asks(300);
  for (size_t k = 0; k < asks.size(); ++k) {
    asks[k] = {.user = Shop::user(k), .history = Ids(k % 2, Shop::item(k)), .count = 1 + k % 7};
  }
  const std::vector<Answer> answers = engine.recommend_batch(asks);
  for (size_t k = 0; k < asks.size(); ++k) CHECK(answers[k] == engine.recommend(asks[k]));
  asks[77].rules = asks[250].rules = "[]";
  CHECK(check_fails(RECSYS_INVALID_ARGUMENT, "rules", [&] { engine.recommend_batch(asks); }).row == 77);
}

}  // namespace recsys::test
