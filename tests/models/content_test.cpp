#include <doctest/doctest.h>

#include <algorithm>

#include "support/shop.hpp"

namespace recsys::test {

TEST_CASE("titles match by their words, in any script and whatever their case") {
  const Engine engine;
  const std::vector<std::pair<const char*, const char*>> pairs{
      {"Blue enamel TEAPOT", "teapot"}, {"Große Straße", "STRASSE im Winter"}, {"東京の地図", "大阪地図"},
      {"무선 키보드", "기계식 키보드"}, {"Чёрный ЧАЙ", "зелёный чай"},         {"ＵＳＢ cable", "usb hub"}};
  for (const auto& [one, other] : pairs) engine.put_items({{one, {{"title", one}}}, {other, {{"title", other}}}});
  for (const auto& [one, other] : pairs) {
    CHECK(engine.recommend({.similar_to = {one}, .rules = R"({"sources": ["content"]})"}).items == Ids{other});
  }
}

TEST_CASE("likeness is the sum of the squared rarities of shared terms, over the roots of both sizes") {
  const Engine engine;
  engine.put_items({{"asked", {{"tags", {"rare", "common"}}}},
                    {"both", {{"tags", {"rare", "common", "extra"}}}},
                    {"one", {{"tags", {"common"}}}},
                    {"none", {{"label", "common"}}}});
  engine.train({{"model", "content"}});
  const Answer answer = engine.recommend({.similar_to = {"asked"}});
  const double rare = std::pow(std::log(1 + 4.0 / 2), 2);
  const double common = std::pow(std::log(1 + 4.0 / 3), 2);
  CHECK(answer.sources == Ids{"content", "content", "trending"});
  CHECK(answer.scores[0] == doctest::Approx((rare + common) / std::sqrt(2 * 3)));
  CHECK(answer.scores[1] == doctest::Approx(common / std::sqrt(2)));
}

TEST_CASE("an item put a moment ago is recommended and has neighbours, and a changed one is known by what it is now") {
  const Shop shop;
  const Engine engine;
  engine.add(shop.events());
  engine.put_items(shop.item_attributes());
  engine.train({{"model", "als"}});
  engine.train({{"model", "content"}, {"slot", "content"}});
  for (const size_t aisle : {1, 2}) {
    engine.put_items({{"new", shop.item_attributes()[Shop::item(aisle)]}});
    const Answer neighbours = engine.recommend({.similar_to = {"new"}, .count = 5});
    CHECK(neighbours.items[0] == Shop::item(aisle));
    CHECK(shop.share_in(aisle, neighbours.items) == 1);
    CHECK(engine.recommend({.history = {"new"}, .count = 1}).items == Ids{Shop::item(aisle)});
    const Ids for_buyer = engine.recommend({.history = {Shop::item(aisle)}, .rules = R"({"slot": "content"})"}).items;
    CHECK(for_buyer[0] == "new");
    const Ids for_other =
        engine.recommend({.history = {Shop::item(3 - aisle)}, .rules = R"({"slot": "content"})"}).items;
    CHECK(std::ranges::count(for_other, "new") == 0);
  }
}

TEST_CASE("a user with only attributes gets what users like them liked") {
  const Shop shop;
  const Engine engine;
  engine.add(shop.events());
  engine.put_users(shop.user_attributes());
  engine.train({{"model", "als"}});
  engine.put_users({{"newcomer", {{"club", "club2"}, {"town", "town0"}}}, {"hermit", {{"club", "none"}}}});
  const Answer answer = engine.recommend({.user = "newcomer", .count = 5});
  CHECK(answer.sources == Ids(5, "content"));
  CHECK(shop.share_in(2, answer.items) == 1);
  CHECK(engine.recommend({.user = "hermit"}).items == engine.recommend({}).items);
}

}  // namespace recsys::test
