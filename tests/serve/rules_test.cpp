#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "base/clock.hpp"
#include "models/table.hpp"
#include "support/shop.hpp"

namespace recsys::test {
namespace {

Engine trained_shop(const char* model = "als") {
  const Shop shop;
  Engine engine;
  engine.add(shop.events());
  engine.put_items(shop.item_attributes());
  engine.train({{"model", model}});
  return engine;
}

Answer ask(const Engine& engine, const Json& rules, Ask request = {.user = Shop::user(0)}) {
  request.rules = rules.dump();
  return engine.recommend(request);
}

}  // namespace

TEST_CASE("a malformed rule is refused with its place") {
  const Engine engine;
  const std::vector<std::tuple<const char*, const char*, const char*>> faults{
      {R"({"filter": {"price": {"$lte ": 5}}})", "filter.price", R"(did you mean "$lte")"},
      {R"({"filter": {"$or": [{"a": 1}, {"b": {"$regex": "x"}}]}})", "filter.$or[1].b", "unknown operator \"$regex\""},
      {R"({"filter": {"$nor": []}})", "filter", "unknown operator"},
      {R"({"filter": {"$and": []}})", "filter.$and", "at least one"},
      {R"({"filter": {"a": {"$in": "x"}}})", "filter.a.$in", "a list"},
      {R"({"filter": {"a": {"$in": [1, {"$gt": 2}]}}})", "filter.a.$in[1]", "a string, a number"},
      {R"({"filter": {"a": {"$gt": true}}})", "filter.a.$gt", "a number or a string"},
      {R"({"filter": {"a": {"$not": 5}}})", "filter.a.$not", "operators"},
      {R"({"filter": {"a": {}}})", "filter.a", "operators"},
      {R"({"filter": "a = 1"})", "filter", "a JSON object"},
      {R"({"boost": [{"filter": {}, "weight": 2}, {"filter": {}, "weight": 0}]})", "boost[1].weight", "from 0.001"},
      {R"({"boost": {"weight": 2}})", "boost.filter", "a JSON object"},
      {R"({"boost": [{"filter": {}, "wieght": 2}]})", "wieght", "boost[0]"},
      {R"({"limit_per": {"brand": 1.5}})", "limit_per.brand", "a whole number"},
      {R"({"limit_per": "brand"})", "limit_per", "an object"},
      {R"({"seen": {"types": ["purchse"]}})", "seen", R"(did you mean "purchase")"},
      {R"({"seen": [{"days": -1}]})", "seen[0].days", "a number"},
      {R"({"diversity": 2})", "diversity", "from 0 to 1"},
      {R"({"explain": 1})", "explain", "true, false"},
      {R"({"relation": "like"})", "relation", "alike"}};
  for (const auto& [rules, place, words] : faults) {
    const Ask request{.rules = rules};
    CHECK(check_fails(RECSYS_INVALID_ARGUMENT, words, [&] { engine.recommend(request); }).key == place);
    check_fails(RECSYS_INVALID_ARGUMENT, words, [&] { engine.check_rules(Json::parse(request.rules)); });
  }
  check_fails(RECSYS_NOT_FOUND, "words", [&] { ask(engine, {{"explain", "words"}}); });
  check_fails(RECSYS_TOO_LARGE, "comparisons",
              [&] { ask(engine, {{"filter", {{"$or", std::vector(2000, Json{{"a", 1}})}}}}); });
}

TEST_CASE("a check names attributes that no item has and comparisons of unlike types, and a query just answers") {
  const Engine engine;
  engine.put_items({{"hat", {{"colour", "red"}, {"price", 5}}}, {"cap", {{"price", 9}}}});
  const Json rules{{"filter", {{"$or", {{{"color", "red"}}, {{"price", {{"$lt", "7"}}}}, {{"price", 9}}}}}},
                   {"boost", {{"filter", {{"colour", {{"$ne", nullptr}}}}}, {"weight", 2}}},
                   {"limit_per", {{"brand", 1}}}};
  const Json report = engine.check_rules(rules);
  CHECK(report["passing"] == 1);
  CHECK(report["boosted"] == Json{1});
  REQUIRE(report["warnings"].size() == 3);
  CHECK(report["warnings"][0]["message"] ==
        R"(filter.$or[0].color names the attribute "color", which no item has; did you mean "colour"?)");
  CHECK(report["warnings"][1]["place"] == "filter.$or[1].price.$lt");
  CHECK(report["warnings"][2]["place"] == "limit_per");
  CHECK(ask(engine, rules).items == Ids{"cap"});
  engine.put_items({{"cap", {{"price", nullptr}}}, {"hat", {{"price", nullptr}}}});
  CHECK(ask(engine, rules).items.empty());
}

TEST_CASE("attribute text is only data, and long whole numbers stay apart") {
  const Engine engine;
  engine.put_items({{"odd", {{"note", R"({"$ne": null})"}, {"$or", "x"}, {"code", 9007199254740993}}},
                    {"plain", {{"note", "fine"}, {"code", 9007199254740992}}}});
  CHECK(ask(engine, {{"filter", {{"note", R"({"$ne": null})"}}}}).items == Ids{"odd"});
  CHECK(ask(engine, {{"filter", {{"code", 9007199254740993}}}}).items == Ids{"odd"});
  CHECK(ask(engine, {{"limit_per", {{"$or", 1}}}}).items.size() == 2);
}

TEST_CASE("a default rule applies until a query replaces it or takes it away") {
  const Engine engine;
  engine.put_items({{"in", {{"stock", 3}}}, {"out", {{"stock", 0}}}});
  engine.configure({{"default_rules", {{"filter", {{"stock", {{"$gt", 0}}}}}}}});
  CHECK(engine.recommend({}).items == Ids{"in"});
  CHECK(ask(engine, {{"filter", {{"stock", 0}}}}).items == Ids{"out"});
  CHECK(ask(engine, {{"filter", nullptr}}).items.size() == 2);
}

TEST_CASE("seen keeps out events by type and age, counted back from now") {
  const Engine engine;
  const auto days_ago = [now = unix_now()](double days) { return now - days * kSecondsPerDay; };
  engine.add({{.user = "u", .item = "old", .type = "purchase", .time = days_ago(45)},
              {.user = "u", .item = "new", .type = "purchase", .time = days_ago(25)},
              {.user = "u", .item = "viewed", .time = days_ago(24)},
              {.user = "u", .item = "shown", .type = "impression", .time = days_ago(23)}});
  const auto left = [&](const Json& seen, Ask request = {.user = "u"}) {
    const Ids items = ask(engine, {{"seen", seen}}, std::move(request)).items;
    return std::set(items.begin(), items.end());
  };
  using Set = std::set<std::string>;
  const Json purchases{{"types", {"purchase"}}, {"days", 30}};
  CHECK(left(purchases) == Set{"old", "viewed", "shown"});
  CHECK(left(purchases, {.user = "u", .time = days_ago(20)}) == Set{"viewed", "shown"});
  CHECK(left({{"days", 30}}) == Set{"old", "shown"});
  CHECK(left({purchases, {{"types", "impression"}}}) == Set{"old", "viewed"});
  CHECK(left({{"types", {"view"}}}, {.history = {"old"}}) == Set{"new", "viewed", "shown"});
  engine.import({{.user = "u", .item = "old", .type = "purchase"}});
  CHECK(left(purchases) == Set{"viewed", "shown"});
}

TEST_CASE("diversity spreads a list over attributes or, without any, over what the model finds alike") {
  const Shop shop;
  const Engine bare;
  bare.add(shop.events());
  bare.train({{"model", "als"}});
  const Engine described = trained_shop();
  for (const Engine* engine : {&bare, &described}) {
    const Ids plain = ask(*engine, Json::object()).items;
    const Ids spread = ask(*engine, {{"diversity", 0.7}}).items;
    CHECK(spread[0] == plain[0]);
    CHECK(shop.share_in(0, plain) >= 0.9);
    CHECK(shop.share_in(0, spread) <= 0.6);
  }
}

TEST_CASE("explore gives its share of places to little-shown items, by the seed") {
  const Engine engine = trained_shop();
  engine.put_items({{"new", {{"aisle", "aisle0"}}}, {"ignored", {{"aisle", "aisle0"}}}});
  engine.add(Events(200, {.user = "other", .item = "ignored", .type = "impression"}));
  std::set<Ids> lists;
  int with_new = 0;
  int with_ignored = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const Answer answer = ask(engine, {{"explore", 0.2}}, {.user = Shop::user(0), .seed = seed});
    CHECK(std::ranges::count(answer.sources, "explore") == 2);
    with_new += std::ranges::count(answer.items, "new");
    with_ignored += std::ranges::count(answer.items, "ignored");
    lists.insert(answer.items);
  }
  CHECK(with_new >= 18);
  CHECK(with_ignored == 0);
  CHECK(lists.size() > 10);
}

TEST_CASE("alike goes by attributes, and together by what shares an order") {
  const Engine engine;
  engine.put_items(
      {{"phone", {{"kind", "phone"}}}, {"other phone", {{"kind", "phone"}}}, {"case", {{"kind", "case"}}}});
  engine.add({{.user = "u", .session = "1", .item = "phone"}, {.user = "u", .session = "1", .item = "case"}});
  engine.add(Events(3, {.user = "u", .session = "2", .item = "socks"}));
  engine.train({{"model", "item-knn"}});
  const Ask page{.similar_to = {"phone"}, .count = 1};
  CHECK(ask(engine, {{"relation", "alike"}}, page).items == Ids{"other phone"});
  CHECK(ask(engine, {{"relation", "together"}, {"sources", {"neighbours"}}}, {.similar_to = {"phone"}}).items ==
        Ids{"case"});
}

TEST_CASE("the reasons of a linear model are its terms") {
  const Engine engine = trained_shop("item-knn");
  const Ids history{Shop::item(0), Shop::item(4), Shop::item(1)};
  const Answer answer = ask(engine, {{"explain", true}}, {.history = history});
  for (size_t i = 0; i < answer.items.size(); ++i) {
    double total = 0;
    for (const Json& cause : answer.explanations[i]["because"]) {
      const Answer alone = engine.recommend({.history = {cause["item"]}, .candidates = Ids{answer.items[i]}});
      CHECK(cause["weight"].get<double>() == doctest::Approx(alone.scores[0] / answer.scores[i]).epsilon(1e-3));
      total += cause["weight"].get<double>();
    }
    CHECK(total == doctest::Approx(1));
  }
}

TEST_CASE("every model traces a result to the part of a long history that it comes from, and names the boosts") {
  const Shop shop;
  const Engine engine = trained_shop();
  for (size_t k = 0; k < 28; ++k)
    engine.add({{.user = "mixed", .item = Shop::item(k / 2 * shop.aisles + k % 2), .rating = 5}});
  const Json boost{{"filter", {{"aisle", "aisle1"}}}, {"weight", 1.5}, {"name", "sale"}};
  for (const models::Kind& kind : models::all_kinds()) {
    if (kind.name == "popular" || kind.name == "auto") continue;
    INFO(std::string(kind.name));
    engine.train({{"model", kind.name}});
    const Json rules{{"boost", boost}, {"filter", {{"aisle", {{"$in", {"aisle0", "aisle1"}}}}}}};
    const Answer plain = ask(engine, rules, {.user = "mixed", .count = 8});
    Json explained = rules;
    explained["explain"] = true;
    const Answer answer = ask(engine, explained, {.user = "mixed", .count = 8});
    CHECK(answer.items == plain.items);
    CHECK(ask(engine, rules, {.user = "mixed", .count = 8}) == plain);
    int from_own_aisle = 0;
    for (size_t i = 0; i < answer.items.size(); ++i) {
      const size_t aisle = shop.aisle_of(answer.items[i]);
      const Json& reasons = answer.explanations[i];

      from_own_aisle += !reasons["because"].empty() && shop.aisle_of(reasons["because"][0]["item"]) == aisle ? 1 : 0;
      CHECK(reasons["boosts"] == (aisle == 1 ? Json::array({{{"name", "sale"}, {"weight", 1.5}}}) : Json::array()));
    }
    CHECK(from_own_aisle >= 6);
  }
}

}  // namespace recsys::test
