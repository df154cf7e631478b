// The input is the rules of a query.

#include "target.hpp"

namespace recsys::test {
namespace {

Engine trained_shop() {
  Engine engine = small_shop();
  engine.put_items(R"({"item-0": {"tags": ["a", "b"], "in_stock": true, "price": 18446744073709551615},
                       "item-1": {"tags": [], "in_stock": false, "price": "free", "brand": ["x", "y"]},
                       "unsold": {"tags": "a", "price": -1e300, "brand": 7}})"_json);
  engine.train({{"model", "als"}, {"options", {{"factors", 4}}}});
  engine.train({{"model", "item-knn"}, {"slot", "b"}});
  return engine;
}

void read(std::string_view input) {
  static const Engine engine = trained_shop();
  const std::string rules(input.substr(0, input.find('\0')));
  if (rules.empty()) return;
  const bool passes_check = is_accepted([&] {
    char* report = nullptr;
    call([&](auto error) { return recsys_check_rules(engine.get(), rules.c_str(), &report, error); });
    take_json(report);
  });
  const std::vector<Ask> asks{{.user = "user-1", .count = 10},
                              {.similar_to = {"item-0"}, .count = 3, .offset = 2},
                              {.history = {"item-1"}, .candidates = Ids{"item-0", "item-1", "unsold"}, .count = 99}};
  for (Ask ask : asks) {
    ask.rules = rules;
    if (is_accepted([&] { check_answer(engine.recommend(ask), ask.count); }) != passes_check) {
      throw std::logic_error("a query and recsys_check_rules disagree");
    }
    if (!passes_check) return;
  }
}

std::vector<std::string> seeds() {
  return {
      R"({"slot": "b", "sources": ["model", "neighbours", "content", "trending"], "seen": "allow"})",
      R"({"relation": "alike", "seen": [{"types": ["purchase"], "days": 30}, {"days": 1e7}]})",
      R"({"relation": "together", "seen": "exclude", "explain": "b"})",
      R"({"filter": {"in_stock": true, "price": {"$gt": 1, "$lte": 6.5}, "tags": ["a", "b"]}})",
      R"({"filter": {"$or": [{"brand": {"$in": ["brand1", 7, null]}}, {"tags": {"$nin": [[], "a"]}}]}})",
      R"({"filter": {"$and": [{"price": {"$not": {"$gte": "f"}}}, {"aisle": {"$ne": null, "$exists": true}}]}})",
      R"({"boost": [{"filter": {"price": {"$lt": 3}}, "weight": 2, "name": "sale"}], "explain": true})",
      R"({"boost": {"filter": {"brand": {"$eq": "x"}}, "weight": 0.001}, "limit_per": {"brand": 1, "tags": 2}})",
      R"({"diversity": 0.5, "explore": 0.25, "filter": null})",
  };
}

}  // namespace

const Target kRulesTarget{read, seeds};

}  // namespace recsys::test
