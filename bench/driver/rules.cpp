// What each rule adds to a query, through the C ABI, on a generated shop of any size.

#include <fmt/core.h>

#include "base/random.hpp"
#include "driver.hpp"

namespace recsys::bench {
namespace {

constexpr size_t kUsers = 20000;
constexpr size_t kEventsOfUser = 30;

void put(const Engine& engine, const std::string& id, const Json& attributes) {
  const std::string text = attributes.dump();
  const recsys_attributes row{id.c_str(), text.c_str()};
  call(recsys_put_items, engine.get(), &row, 1, sizeof row);
}

/// Returns the seconds that the puts took.
double stock(const Engine& engine, const std::vector<std::string>& items, Random& random) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    texts.push_back(
        Json{{"title", fmt::format("word{} word{} word{}", random.below(100), random.below(3000), random.below(50000))},
             {"department", fmt::format("d{}", i % 3)},
             {"brand", fmt::format("b{}", random.below(1000))},
             {"price", random.below(10000) / 100.0},
             {"in_stock", random.below(10) != 0}}
            .dump());
  }
  std::vector<recsys_attributes> rows;
  rows.reserve(items.size());
  for (size_t i = 0; i < items.size(); ++i) rows.push_back({items[i].c_str(), texts[i].c_str()});
  return best_seconds([&] { call(recsys_put_items, engine.get(), rows.data(), rows.size(), sizeof rows[0]); }, 1);
}

/// A user keeps to one of 50 tastes, and within it to the first items more than the last.
void visit(const Engine& engine, std::span<const char* const> users, const std::vector<std::string>& items,
           Random& random) {
  std::vector<recsys_event> events;
  for (size_t i = 0; i < users.size() * kEventsOfUser; ++i) {
    const auto shelf = static_cast<size_t>(std::pow(items.size() / 50.0, random.uniform())) - 1;
    events.push_back({.user = users[i % users.size()], .item = items[shelf * 50 + i % 50].c_str()});
  }
  add(engine, events);
}

}  // namespace

Json rules(const Json& arguments) {
  Random random(0);
  std::vector<std::string> items(arguments.at("items").get<size_t>());
  for (size_t i = 0; i < items.size(); ++i) items[i] = std::to_string(i);
  std::vector<const char*> users;
  users.reserve(kUsers);
  for (size_t i = 0; i < kUsers; ++i) users.push_back(items[i % items.size()].c_str());
  const Engine engine = open(nullptr, arguments);
  Json figures{{"put", stock(engine, items, random) / items.size()}};
  visit(engine, users, items, random);
  fit(engine, arguments);

  const auto askers = std::span(users).first(200);
  for (const auto& [name, given] : arguments.at("rules").items()) {
    const std::string text = given.dump();
    figures[name] =
        seconds_per_query(engine, askers, [&](recsys_request& request, size_t) { request.rules = text.c_str(); });
  }
  std::string text;
  figures["a filter never met before"] = seconds_per_query(engine, askers, [&](recsys_request& request, size_t) {
    request.rules =
        (text = fmt::format(R"({{"filter": {{"price": {{"$lt": {}}}}}}})", 20 + 60 * random.uniform())).c_str();
  });
  figures["a change of stock, and then a filter"] =
      seconds_per_query(engine, askers, [&](recsys_request& request, size_t i) {
        put(engine, items[random.below(items.size())], {{"in_stock", i % 2 == 0}});
        request.rules = R"({"filter": {"in_stock": true}})";
      });
  const char* item = nullptr;
  figures["look-alikes"] = seconds_per_query(engine, askers, [&](recsys_request& request, size_t) {
    item = items[random.below(items.size())].c_str();
    request = {.size = sizeof request, .similar_to = &item, .similar_to_count = 1, .rules = R"({"relation": "alike"})"};
  });
  return figures;
}

}  // namespace recsys::bench
