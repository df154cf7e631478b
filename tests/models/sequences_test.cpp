// gru4rec, narm and sasrec, as a host sees them.

#include <doctest/doctest.h>

#include <algorithm>
#include <thread>

#include "base/random.hpp"
#include "support/engine.hpp"

namespace recsys::test {
namespace {

constexpr size_t kItems = 24;
constexpr double kStart = 1.6e9;
const std::string kAllowSeen = R"({"seen": "allow"})";

std::string item(size_t k) { return "item-" + std::to_string(k % kItems); }

/// Each session walks round a ring, one way or the other. The next item follows from the last two, in their order, and
/// from neither alone. Some go right round, and one user owns half of them.
Events walks() {
  Random random(1);
  Events events;
  for (size_t session = 0; session < 400; ++session) {
    const size_t first = random.below(kItems);
    const size_t stride = random.below(2) == 0 ? 1 : kItems - 1;
    for (size_t step = 0; step < (session % 10 == 0 ? 30U : 5U); ++step) {
      events.push_back({.user = session % 2 == 0 ? "regular" : "",
                        .session = "session-" + std::to_string(session),
                        .item = item(first + step * stride),
                        .time = kStart + 1000.0 * step + session});
    }
  }
  return events;
}

Json recipe_for(const std::string& model, const Json& more = Json::object()) {
  Json options{{"factors", 32}, {"length", 16}, {"epochs", 12}, {"dropout", 0}, {"validation", 0}};
  options.update(more);
  return {{"model", model}, {"options", options}};
}

Engine trained(const Json& recipe) {
  Engine engine;
  engine.add(walks());
  engine.train(recipe);
  return engine;
}

/// The share of walks whose next item is among the first `count`.
double accuracy(const Engine& engine, size_t count = 1) {
  double right = 0;
  for (size_t first = 0; first < kItems; ++first) {
    for (const size_t stride : {size_t{1}, kItems - 1}) {
      const Answer answer =
          engine.recommend({.history = {item(first), item(first + stride)}, .count = count, .rules = kAllowSeen});
      right += std::ranges::count(answer.items, item(first + 2 * stride));
    }
  }
  return right / (2 * kItems);
}

std::vector<double> scores(const Engine& engine, Ask ask) {
  ask.rules = R"({"seen": "allow", "sources": ["model"]})";
  ask.count = 5;
  return engine.recommend(ask).scores;
}

void click(const Engine& engine, const std::string& session, size_t k, double time, const std::string& user = "") {
  engine.add({{.user = user, .session = session, .item = item(k), .time = time}});
}

void check_late_events_and_swaps(const Engine& engine, Json recipe) {
  click(engine, "live", 3, kStart + 10);
  CHECK(scores(engine, {.session = "live"}).size() == 5);
  click(engine, "live", 5, kStart + 30);
  CHECK(scores(engine, {.session = "live"}) == scores(engine, {.history = {item(3), item(5)}}));
  click(engine, "live", 4, kStart + 20);
  const auto in_order = scores(engine, {.session = "live"});
  CHECK(in_order == scores(engine, {.history = {item(3), item(4), item(5)}}));
  engine.add({{.session = "live", .item = item(4), .type = "dislike"}});
  CHECK(scores(engine, {.session = "live"}) == scores(engine, {.history = {item(3), item(5)}, .exclude = {item(4)}}));

  const auto old = scores(engine, {.session = "live"});
  recipe["options"]["epochs"] = 1;
  engine.train(recipe);
  CHECK(scores(engine, {.session = "live"}) != old);
  CHECK(scores(engine, {.session = "live"}) == scores(engine, {.history = {item(3), item(5)}, .exclude = {item(4)}}));
}

void check_which_sequence_is_continued(const Engine& engine) {
  click(engine, "monday", 1, kStart + 1, "ann");
  click(engine, "tuesday", 9, kStart + 2, "ann");
  click(engine, "monday", 2, kStart, "ann");
  CHECK(scores(engine, {.user = "ann"}) == scores(engine, {.history = {item(9)}}));
  CHECK(scores(engine, {.user = "ann", .session = "new"}) == scores(engine, {.history = {item(9)}}));
  CHECK(scores(engine, {.user = "ann", .session = "monday"}) == scores(engine, {.history = {item(2), item(1)}}));
  click(engine, "", 7, kStart + 3, "ann");
  CHECK(scores(engine, {.user = "ann", .history = {item(8)}}) == scores(engine, {.history = {item(7), item(8)}}));
}

void check_odd_histories(const Engine& engine) {
  engine.put_items({{"unknown", Json::object()}});
  CHECK(scores(engine, {.history = {item(1), "unknown", item(2), "never put"}}) ==
        scores(engine, {.history = {item(1), item(2)}}));
  CHECK(engine.recommend({.history = {"unknown"}, .count = 3}).sources == Ids(3, "trending"));

  click(engine, "odd times", 6, 2e11);
  for (const size_t k : {4, 5}) click(engine, "odd times", k, kStart);
  CHECK(scores(engine, {.session = "odd times", .time = 2e11}) ==
        scores(engine, {.history = {item(4), item(5), item(6)}}));

  Events endless(100'000, {.session = "endless", .item = item(0), .time = kStart});
  Ids last;
  for (size_t k = 0; k < 16; ++k) last.push_back(endless[endless.size() - 16 + k].item = item(k));
  engine.add(endless);
  CHECK(scores(engine, {.session = "endless"}) == scores(engine, {.history = last}));
}

/// Bare histories that start alike meet at one entry of the cache.
void check_threads(const Engine& engine) {
  const auto ask_all = [&] {
    std::vector<std::vector<double>> all(200);
    for (size_t k = 0; k < all.size(); ++k) all[k] = scores(engine, {.history = {item(0), item(k), item(k / 3)}});
    return all;
  };
  const auto alone = ask_all();
  const std::jthread other([&] { CHECK(ask_all() == alone); });
  CHECK(ask_all() == alone);
}

}  // namespace

TEST_SUITE("sequences") {
  TEST_CASE("each model learns a planted order, and serves it live whatever the history") {
    for (const std::string model : {"gru4rec", "narm", "sasrec"}) {
      INFO(model);
      const Engine engine = trained(recipe_for(model));
      CHECK(accuracy(engine) > 0.9);  // The last item alone gives 0.5.
      check_threads(engine);
      check_which_sequence_is_continued(engine);
      check_late_events_and_swaps(engine, recipe_for(model));
      check_odd_histories(engine);
    }
  }

  TEST_CASE("gru4rec learns the order with every input and every loss") {
    const auto accuracy_with = [](const char* option, const std::string& value, size_t count = 1) {
      return accuracy(trained(recipe_for("gru4rec", {{option, value}})), count);
    };
    for (const std::string input : {"separate", "one-hot", "discounted-sum"})
      CHECK_MESSAGE(accuracy_with("input", input) > 0.9, input);
    CHECK(accuracy_with("loss", "bpr-max") > 0.9);
    // A mean over the negatives hardly cares about the one that is hard to beat. Chance is 0.125.
    for (const std::string loss : {"bpr", "top1"}) CHECK_MESSAGE(accuracy_with("loss", loss, 3) > 0.9, loss);
  }

  TEST_CASE("no order is learned from untimed rows, or served from them") {
    Events untimed = walks();
    for (Event& event : untimed) event = {.session = "untimed " + event.session, .item = event.item};
    for (const std::string model : {"gru4rec", "narm", "sasrec"}) {
      const Json recipe = recipe_for(model, {{"epochs", 1}});
      const Engine engine;
      engine.import(untimed);
      click(engine, "one click", 0, kStart);
      CHECK(check_fails(RECSYS_UNSUITABLE_DATA, "no order", [&] { engine.train(recipe); }).key == "time");

      engine.add(walks());
      engine.train(recipe);
      CHECK(scores(engine, {.history = {item(1)}}) == scores(trained(recipe), {.history = {item(1)}}));
      CHECK(scores(engine, {.session = untimed[0].session}).empty());
    }
  }

  TEST_CASE("heads that do not share the factors equally, and a rate that blows up, are refused") {
    CHECK(check_fails(RECSYS_INVALID_ARGUMENT, "divide", [] { trained(recipe_for("sasrec", {{"heads", 3}})); }).key ==
          "heads");
    for (const std::string model : {"gru4rec", "narm", "sasrec"}) {
      check_fails(RECSYS_DIVERGED, "learning_rate", [&] { trained(recipe_for(model, {{"learning_rate", 1e6}})); });
    }
  }
}

}  // namespace recsys::test
