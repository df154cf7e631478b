#include <doctest/doctest.h>
#include <fmt/core.h>

#include <array>

#include "models/reviews/a3ncf_head.hpp"
#include "support/gradients.hpp"
#include "support/shop.hpp"

namespace recsys::test {
namespace {

constexpr size_t kAspects = 4;
constexpr std::array<std::array<const char*, 3>, kAspects> kWords{{{"battery", "charger", "cord"},
                                                                   {"screen", "glass", "colour"},
                                                                   {"sound", "bass", "volume"},
                                                                   {"case", "hinge", "lid"}}};

std::string sentence_on(size_t aspect, Random& random) {
  const char* const first = kWords[aspect][random.below(3)];
  return fmt::format("I tried the {} and the {} today. ", first, kWords[aspect][random.below(3)]);
}

/// User k cares for aspect k % 4 and item k is good at aspect k % 4; both show in the reviews. Where the two meet, the
/// rating is 2 higher. Everyone has too few ratings for those alone to tell.
Events planted_reviews() {
  constexpr size_t kUsers = 600;
  constexpr size_t kItems = 400;
  Random random(1);
  Events all;
  for (size_t k = 0; k < 4 * kUsers; ++k) {
    const size_t user = k % kUsers;
    const size_t item = random.below(kItems);
    const double rating = 2 + random.below(2) + (user % kAspects == item % kAspects ? 2 : 0);
    Event& event = all.emplace_back(Event{.user = Shop::user(user), .item = Shop::item(item), .rating = rating});
    for (const size_t about : {user, item, user, item}) event.text += sentence_on(about % kAspects, random);
  }
  return all;
}

const Engine& planted_engine() {
  static const Engine engine = [] {
    Engine made;
    made.add(planted_reviews());
    made.train({{"model", "a3ncf"}, {"options", {{"aspects", 2 * kAspects}}}});
    return made;
  }();
  return engine;
}

Answer explained(const Engine& engine, const std::string& user, const Ids& items) {
  return engine.predict({.user = user, .candidates = items, .rules = R"({"explain": true})"});
}

}  // namespace

TEST_SUITE("a3ncf") {
  TEST_CASE("the network's gradients match finite differences") {
    using enum models::A3ncfShape::Fusion;
    for (const auto fusion : {kSum, kConcatenation, kProduct}) {
      const models::A3ncfShape shape{14, fusion, fusion != kProduct, 1};
      const RandomParameters source;
      const models::A3ncfHead head(source, shape);
      const RandomParameters constants;
      const models::PairNetwork network{
          head, {source.add(3, 16), {constants.add(3, 16).value}}, {source.add(3, 16), {constants.add(3, 16).value}}};
      const std::vector<models::PairRating> ratings{{0, 1, 0.5F}, {1, 1, -1}, {2, 0, 2}, {0, 2, 1}};
      const std::vector<uint32_t> examples{3, 0, 1, 2};
      check_gradients(source.all, [&](nn::Tape& tape) { network.add_loss(tape, ratings, examples, 0.25F, 0.1F); });
    }
  }

  TEST_CASE("where ratings depend on planted aspects, it clearly beats plain biases and its ablation without text") {
    const Json report =
        planted_engine().evaluate({{"split", "random"},
                                   {"share", 0.2},
                                   {"models",
                                    {{{"model", "a3ncf"}, {"options", {{"aspects", 2 * kAspects}}}},
                                     {{"model", "a3ncf"}, {"options", {{"topics", false}, {"attention", false}}}}}}});
    const auto rmse = [&](size_t place) { return report["models"][place]["metrics"]["rmse"]["value"].get<double>(); };
    // Noise alone leaves 0.5, and knowing nothing 1.
    CHECK(rmse(1) < 0.7);
    CHECK(rmse(0) > 0.95);
    CHECK(rmse(2) > 0.95);
  }

  TEST_CASE("an explanation names the planted aspect, and a new review moves a user with no retraining") {
    const Engine& engine = planted_engine();
    Random random(2);
    for (size_t aspect = 0; aspect < kAspects; ++aspect) {
      Ids items;
      for (size_t k = 0; k < 40; ++k) items.push_back(Shop::item(k));
      const Json aspects = explained(engine, Shop::user(aspect), items).explanations[aspect]["aspects"];
      CHECK(std::ranges::count(kWords[aspect], aspects[0]["words"][0].get<std::string>()) == 1);
      double total = 0;
      for (const Json& one : aspects) total += one["weight"].get<double>();
      CHECK((total > 0.8 && total < 1.01));

      // The review has no rating, and is of an item that the model never met.
      const std::string writer = "writer" + std::to_string(aspect);
      std::string text;
      for (int i = 0; i < 8; ++i) text += sentence_on(aspect, random);
      engine.add({{.user = writer, .item = "new", .type = "review", .text = text}});
      const std::vector<double> ratings = explained(engine, writer, items).scores;
      double lead = 0;
      for (size_t k = 0; k < items.size(); ++k) lead += ratings[k] * (k % kAspects == aspect ? 1 / 10.0 : -1 / 30.0);
      CHECK(lead > 1);
    }
    CHECK(explained(engine, "nobody", {Shop::item(0), "new"}).explanations[1] == Json::object());
  }

  TEST_CASE("ready topics come from numeric attributes") {
    Events events = planted_reviews();
    for (Event& event : events) event.text.clear();
    const Engine engine;
    engine.add(events);
    check_fails(RECSYS_UNSUITABLE_DATA, "\"text\"", [&] { engine.train({{"model", "a3ncf"}}); });
    const auto shares = [](size_t k) {
      Json all{{"t0", 0}, {"t1", 0}, {"t2", 0}, {"t3", 0}};
      all["t" + std::to_string(k % kAspects)] = 7;
      return all;
    };
    Json users{{"newcomer", shares(2)}};
    Json items;
    for (size_t k = 0; k < 600; ++k) users[Shop::user(k)] = items[Shop::item(k)] = shares(k);
    items[Shop::item(0)].update({{"price", 30}, {"offset", -1}});
    engine.put_users(users);
    engine.put_items(items);
    CHECK(engine.train({{"model", "a3ncf"}})["recipe"]["options"]["aspects"] == kAspects);
    const Answer answer = explained(engine, "newcomer", {Shop::item(2), Shop::item(3)});
    CHECK(answer.scores[0] > answer.scores[1] + 1);
    CHECK(answer.explanations[0]["aspects"] == Json{{{"words", {"t2"}}, {"weight", 1}}});

    const auto train_with = [&](const Json& options) { engine.train({{"model", "a3ncf"}, {"options", options}}); };
    check_fails(RECSYS_UNSUITABLE_DATA, "\"t9\"", [&] { train_with({{"attributes", "t0,t9"}}); });
    check_fails(RECSYS_UNSUITABLE_DATA, "negative", [&] { train_with({{"attributes", "t0,offset"}}); });
    check_fails(RECSYS_INVALID_ARGUMENT, "not 1", [&] { train_with({{"attributes", "t0"}}); });
    check_fails(RECSYS_INVALID_ARGUMENT, "0 or 4", [&] { train_with({{"aspects", 9}}); });
  }
}

}  // namespace recsys::test
