// Random catalogues and rules, against the naive twin.

#include "support/rules_twin.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "base/random.hpp"
#include "models/table.hpp"
#include "support/shop.hpp"

namespace recsys::test {
namespace {

/// Few values of every type, so that they often meet.
class Dice {
 public:
  explicit Dice(uint64_t seed) : random_(seed) {}

  uint32_t below(size_t bound) { return random_.below(bound); }
  bool one_in(uint32_t times) { return below(times) == 0; }
  Json one_of(const Json& choices) { return choices[below(choices.size())]; }

  /// Nulls take attributes away.
  Json attributes() {
    Json all = Json::object();
    for (uint32_t i = below(5); i > 0; --i) all[name()] = value();
    return all;
  }

  Json filter(int depth = 2) {
    Json all = Json::object();
    for (uint32_t i = one_in(3) ? 2 : 1; i > 0; --i) {
      if (depth > 0 && one_in(3)) {
        const std::string key = one_of({"$and", "$or", "$or", "$not"});
        all[key] = key == "$not" ? filter(depth - 1) : Json::array({filter(depth - 1), filter(depth - 1)});
      } else {
        all[name()] = one_in(4) ? value() : operators();
      }
    }
    return all;
  }

  Json rules() {
    Json all{{"seen", one_of({"allow", "exclude", {{"types", {"purchase"}}}})}};
    if (!one_in(3)) all["filter"] = filter();
    for (uint32_t i = below(3); i > 0; --i)
      all["boost"].push_back({{"filter", filter()}, {"weight", one_of({0.01, 0.5, 3, 40})}});
    for (uint32_t i = below(3); i > 0; --i) all["limit_per"][name()] = 1 + below(6);
    if (one_in(4)) all["diversity"] = one_of({0.3, 1});
    if (one_in(4)) all["explore"] = one_of({0.2, 1});
    if (one_in(3)) all["relation"] = one_of({"alike", "together"});
    return all;
  }

 private:
  std::string name() { return one_of({"a", "b", "c.d"}); }
  Json word() { return one_of({"", "x", "xy", "y", "$gt", "é", "2"}); }
  Json ordered() { return one_in(2) ? word() : one_of({-1, 0, 2, 2.0, 2.5, 1e300}); }

  Json value() {
    if (one_in(4)) return one_of({true, false, nullptr});
    if (!one_in(4)) return ordered();
    Json list = Json::array();
    for (uint32_t i = below(4); i > 0; --i) list.push_back(word());
    return list;
  }

  Json operators() {
    Json all = Json::object();
    for (uint32_t i = 1 + below(2); i > 0; --i) {
      const std::string key = one_of({"$eq", "$ne", "$gt", "$gte", "$lt", "$lte", "$in", "$nin", "$exists", "$not"});
      Json& operand = all[key] = key == "$eq" || key == "$ne" ? value() : ordered();
      if (key == "$exists") operand = one_in(2);
      if (key == "$not") operand = operators();
      if (key.ends_with("in")) operand = Json::array();
      for (uint32_t k = key.ends_with("in") ? below(12) : 0; k > 0; --k) operand.push_back(value());
    }
    return all;
  }

  Random random_;
};

/// An engine, and the attributes that were put in it.
struct Pair {
  void put(const Json& rows) {
    engine.put_items(rows);
    for (const auto& [id, changes] : rows.items()) catalogue[id].merge_patch(changes);
  }

  void put_at_random(Dice& dice, size_t items, size_t count) {
    Json rows = Json::object();
    for (size_t i = 0; i < count; ++i) rows[Shop::item(dice.below(items))] = dice.attributes();
    put(rows);
  }

  Engine engine;
  Json catalogue = Json::object();
};

using IdSet = std::set<std::string>;

IdSet set_of(const Ids& ids) { return {ids.begin(), ids.end()}; }

IdSet eligible_items(const Ask& ask, const Json& rules, const Json& catalogue, const Events& events) {
  IdSet items;
  for (const auto& [id, attributes] : catalogue.items()) {
    if (passes(rules.value("filter", Json::object()), attributes)) items.insert(id);
  }
  if (ask.candidates)
    std::erase_if(items, [&](const auto& id) { return std::ranges::count(*ask.candidates, id) == 0; });
  for (const Ids* barred : {&ask.exclude, &ask.similar_to}) {
    for (const std::string& id : *barred) items.erase(id);
  }
  for (const Event& event : events) {
    const bool counts = rules["seen"] == "exclude" || (rules["seen"].is_object() && event.type == "purchase");
    if (event.user == ask.user && (counts || event.type == "return")) items.erase(event.item);
  }
  return items;
}

Ask random_ask(Dice& dice, const Shop& shop) {
  Ask ask{.user = Shop::user(dice.below(8)), .exclude = {Shop::item(dice.below(shop.items))}, .seed = dice.below(3)};
  if (dice.one_in(6)) ask.user = "nobody";
  if (dice.one_in(4)) ask.similar_to = {Shop::item(dice.below(shop.items))};
  if (dice.one_in(4)) {
    ask.candidates.emplace(40);
    for (std::string& id : *ask.candidates) id = Shop::item(dice.below(shop.items));
  }
  return ask;
}

void check_query(const Pair& pair, const Events& events, Ask ask, const Json& rules, Dice& dice) {
  INFO(ask.user, " ", rules.dump());
  const IdSet eligible = eligible_items(ask, rules, pair.catalogue, events);
  ask.count = 1000;
  ask.rules = rules.dump();
  const Ids whole = pair.engine.recommend(ask).items;
  const IdSet listed = set_of(whole);
  CHECK(listed.size() == whole.size());
  CHECK(std::ranges::includes(eligible, listed));

  // No limit is broken, and whatever is missing would have broken one.
  Ids then_the_rest = whole;
  std::ranges::set_difference(eligible, listed, std::back_inserter(then_the_rest));
  CHECK(arranged(then_the_rest, {{"limit_per", rules.value("limit_per", Json())}}, pair.catalogue) == whole);

  if (!rules.contains("diversity") && !rules.contains("explore")) {
    Ask plain = ask;
    Json plain_rules = rules;
    plain_rules["boost"] = plain_rules["limit_per"] = nullptr;
    plain.rules = plain_rules.dump();
    CHECK(arranged(pair.engine.recommend(plain).items, rules, pair.catalogue) == whole);
  }

  ask.offset = dice.below(whole.size() + 1);
  ask.count = 1 + dice.below(12);
  const auto page = whole.begin() + ask.offset;
  CHECK(pair.engine.recommend(ask).items == Ids(page, page + std::min(ask.count, whole.size() - ask.offset)));
}

}  // namespace

TEST_CASE("filters pass what the twin passes, while items are put and changed, in two engines by turns") {
  Dice dice(1);
  std::array<Pair, 2> pairs;
  std::vector<Json> filters(8);
  for (size_t round = 0; round < 300; ++round) {
    Pair& pair = pairs[dice.below(2)];
    pair.put_at_random(dice, 10 + 3 * round, dice.one_in(10) ? 200 : 2);
    // Some are asked again, so that cached ones meet changes.
    Json& filter = filters[dice.below(filters.size())];
    if (filter.is_null() || dice.one_in(2)) filter = dice.filter();
    INFO(filter.dump());
    const Json rules{{"filter", filter}, {"seen", "allow"}};
    const IdSet expected = eligible_items({}, rules, pair.catalogue, {});
    REQUIRE(set_of(pair.engine.recommend({.count = 10000, .rules = rules.dump()}).items) == expected);
    CHECK(pair.engine.check_rules(rules)["passing"] == expected.size());
  }
}

TEST_CASE("for every model, a list breaks no rule, is as long as the rules allow, and is the same page by page") {
  const Shop shop;
  Events events = shop.events();
  for (size_t k = 0; k < 8; ++k)
    events.push_back({.user = Shop::user(k), .item = Shop::item(k), .type = "return", .time = 1.7e9});
  Dice dice(2);
  Pair pair;
  pair.engine.add(events);
  pair.put(shop.item_attributes());
  for (const models::Kind& kind : models::all_kinds()) {
    INFO(std::string(kind.name));
    Json recipe{{"model", kind.name}};
    if (Options(kind.options).declares("epochs")) recipe["options"]["epochs"] = 2;
    if (kind.name == "auto") recipe["options"]["models"] = {"als", "session-knn"};
    pair.engine.train(recipe);
    for (int round = 0; round < 8; ++round) {
      pair.put_at_random(dice, shop.items + 20, 30);
      check_query(pair, events, random_ask(dice, shop), dice.rules(), dice);
    }
  }
}

TEST_CASE("limits that hold a list up far into a large catalogue give what the twin gives") {
  Pair pair;
  Json rows;
  for (size_t k = 0; k < 3000; ++k) rows[Shop::item(k)] = {{"a", k % 997 == 0 ? k : k % 2}, {"b", k % 3 == 0}};
  pair.put(rows);
  for (const Json& filter : {Json::object(), Json{{"b", false}}}) {
    const Json rules{{"seen", "allow"}, {"filter", filter}, {"limit_per", {{"a", 2}}}};
    const Ids plain = pair.engine.recommend({.count = 3000, .rules = Json{{"filter", filter}}.dump()}).items;
    CHECK(pair.engine.recommend({.rules = rules.dump()}).items == arranged(plain, rules, pair.catalogue));
  }
}

}  // namespace recsys::test
