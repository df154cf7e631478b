// time-svd++ and rrn, as a host sees them.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "base/random.hpp"
#include "support/shop.hpp"

namespace recsys::test {
namespace {

constexpr double kStart = 1.5e9;
constexpr double kYear = 365.2425 * 86400;

/// Ratings with a planted course. Each user and each item rises or falls at a steady pace, but for item 0, which
/// follows the seasons. Training sees the first three years.
struct Plant {
  static constexpr size_t kUsers = 240;
  static constexpr size_t kItems = 48;
  static constexpr double kEnd = 3;

  static double pace(size_t k) { return 0.15 * (static_cast<double>(k % 5) - 2); }
  static double season(double years) { return std::sin(2 * std::numbers::pi * years); }
  static double expected(size_t user, size_t item, double years) {
    return 3 + pace(user) * (years - 1.5) + (item == 0 ? season(years) : pace(item) * (years - 1.5));
  }

  Plant() {
    Random random(3);
    for (size_t k = 0; k < kUsers * kItems; ++k) {
      const size_t user = k / kItems;
      const size_t item = k % kItems;
      const double years = 3.4 * random.uniform();
      if (item != 0 && random.below(3) == 0) continue;
      (years < kEnd ? past : future)
          .push_back({.user = Shop::user(user),
                      .item = Shop::item(item),
                      .time = kStart + years * kYear,
                      .rating = std::clamp(expected(user, item, years) + 0.3 * random.normal(), 1.0, 5.0)});
    }
  }

  Events past;
  Events future;
};

const Plant& plant() {
  static const Plant made;
  return made;
}

Engine trained(const std::string& model, const Events& events, const Json& options = Json::object()) {
  Engine engine("", {{"threads", 1}});
  engine.import(events);
  engine.train({{"model", model}, {"options", options}});
  return engine;
}

/// With default options. It is shared, so a test adds only users of its own.
const Engine& on_plant(const std::string& model) {
  static std::map<std::string, Engine> engines;
  if (!engines.contains(model)) engines.emplace(model, trained(model, plant().past));
  return engines.at(model);
}

double rating_of(const Engine& engine, const std::string& user, size_t item, double years) {
  return engine.predict({.user = user, .candidates = Ids{Shop::item(item)}, .time = kStart + years * kYear}).scores[0];
}

double future_rmse(const Engine& engine, const Events& future = plant().future) {
  double squares = 0;
  for (const Event& event : future) {
    const double error =
        *event.rating -
        engine.predict({.user = event.user, .candidates = Ids{event.item}, .time = event.time}).scores[0];
    squares += error * error;
  }
  return std::sqrt(squares / future.size());
}

/// The planted ratings of user 4, who rises, under another name and oldest first.
Events borrowed_by(const std::string& user) {
  Events events;
  std::ranges::copy_if(plant().past, std::back_inserter(events),
                       [](const Event& event) { return event.user == Shop::user(4); });
  for (Event& event : events) event.user = user;
  std::ranges::sort(events, {}, &Event::time);
  return events;
}

void for_both(const std::function<void(const std::string&)>& test) {
  for (const char* model : {"time-svd++", "rrn"}) {
    SUBCASE(model) { test(model); }
  }
}

}  // namespace

TEST_SUITE("time") {
  TEST_CASE("where users and items drift, the future is predicted far better than by mf") {
    const double of_mf = future_rmse(on_plant("mf"));
    CHECK(future_rmse(on_plant("time-svd++")) < 0.8 * of_mf);
    CHECK(future_rmse(on_plant("rrn")) < 0.7 * of_mf);
  }

  TEST_CASE("rrn's curve for a seasonal item follows the plant, in the past and for years ahead") {
    for (const double year : {1, 2, 3, 30}) {
      // Against an item that stands still, so that the asker's own course drops out.
      double squares = 0;
      for (int month = 0; month < 12; ++month) {
        const double years = year + (month + 0.5) / 12;
        const auto rating = [&](size_t item) { return rating_of(on_plant("rrn"), Shop::user(2), item, years); };
        squares += std::pow(rating(0) - rating(2) - Plant::season(years), 2);
      }
      INFO("year ", year);
      CHECK(std::sqrt(squares / 12) < 0.25);  // A flat curve has 0.71.
    }
  }

  TEST_CASE("an item is seen to rise or to age, and lists follow the ratings at any time") {
    for_both([](const std::string& model) {
      const Engine& engine = on_plant(model);
      const std::string user = Shop::user(2);
      CHECK(rating_of(engine, user, 4, 2.9) > rating_of(engine, user, 4, 0.3) + 0.3);
      CHECK(rating_of(engine, user, 5, 2.9) < rating_of(engine, user, 5, 0.3) - 0.3);
      for (const double years : {-1.0, 0.3, 2.0, 3.3, 900.0}) {
        Ask ask{.user = user, .time = kStart + years * kYear, .rules = R"({"seen": "allow"})"};
        ask.candidates = engine.recommend(ask).items;
        CHECK(std::ranges::is_sorted(engine.predict(ask).scores, std::greater()));
      }
    });
  }

  TEST_CASE("a state depends on the ratings alone: not on their order of arrival, earlier queries or earlier models") {
    for_both([](const std::string& model) {
      const Engine engine = trained(model, plant().past, {{"regularization", 1}});
      const auto answers = [&](const std::string& user) {
        return std::pair(rating_of(engine, user, 9, 3.1),
                         engine.recommend({.user = user, .time = kStart + 3 * kYear}).scores);
      };
      Events late = borrowed_by("late");
      Random(1).shuffle(late);
      for (const Event& event : late) {
        const auto before = answers("late");
        engine.add({event});
        CHECK(answers("late").first != before.first);
      }
      engine.add(borrowed_by("at once"));
      CHECK(answers("late") == answers("at once"));
      CHECK(answers("late").first == doctest::Approx(answers(Shop::user(4)).first).epsilon(0.03));

      const auto before = answers("late");
      engine.train({{"model", model}, {"options", {{"regularization", 2}, {"epochs", 1}}}, {"budget", 1e-9}});
      CHECK(answers("late") != before);
    });
  }

  TEST_CASE("strangers, unknown items, huge histories, equal times and far times all get an answer") {
    for_both([](const std::string& model) {
      const Engine& engine = on_plant(model);
      Events events;
      for (size_t k = 0; k < 100'000; ++k) {
        events.push_back(
            {.user = "heavy", .item = Shop::item(k % Plant::kItems), .time = kStart + 1e3 * k, .rating = 5});
      }
      for (size_t k = 0; k < 20; ++k) {
        events.push_back({.user = "hasty", .item = Shop::item(k), .time = kStart, .rating = 1});
        events.push_back(
            {.user = "astray", .item = Shop::item(k), .time = (k % 2 == 0 ? -1e9 : 1e10) * k, .rating = 3});
      }
      engine.add(events);
      for (const double time : {-6e10, kStart, kStart + 3.2 * kYear, 2.5e11}) {
        const auto ratings = [&](const std::string& user) {
          CHECK(engine.recommend({.user = user, .count = 3, .time = time, .rules = R"({"seen": "allow"})"})
                    .items.size() == 3);
          std::vector<double> scores =
              engine.predict({.user = user, .candidates = Ids{Shop::item(2), "unknown"}, .time = time}).scores;
          CHECK(std::ranges::all_of(scores, [](double rating) { return rating >= 1 && rating <= 5; }));
          return scores;
        };
        const double usual = ratings("nobody")[1];
        CHECK(std::abs(usual - 3) < 0.5);
        CHECK(ratings("heavy")[1] > usual + 0.5);
        CHECK(ratings("hasty")[1] < usual - 0.5);
        CHECK(std::abs(ratings("astray")[1] - 3) < 0.75);
      }
    });
  }

  TEST_CASE("rrn replays only the latest 256 buckets") {
    const Engine engine = trained("rrn", Shop{.users = 60, .items = 600}.events(), {{"user_days", 1}, {"rounds", 1}});
    const Ids known = engine.recommend({.similar_to = {Shop::item(0)}, .count = 258}).items;
    const auto rating_after = [&](const std::string& user, size_t bad_day) {
      Events events;
      for (size_t day = 0; day < known.size(); ++day) {
        events.push_back(
            {.user = user, .item = known[day], .time = kStart + 86400.0 * day, .rating = day == bad_day ? 1 : 4});
      }
      engine.add(events);
      return rating_of(engine, user, 0, 1);
    };
    const double usual = rating_after("a", 0);
    CHECK(rating_after("b", 1) == usual);
    CHECK(rating_after("c", 2) != usual);
  }

  TEST_CASE("the defaults suit any rating scale and any span of time, and bear stray clocks and untimed ratings") {
    const auto moved = [](Events events) {
      for (Event& event : events) {
        event.rating = 250 * *event.rating - 1000;
        event.time = (*event.time - kStart) / 1e5;
      }
      return events;
    };
    Events past = moved(plant().past);
    for (size_t k = 0; k < past.size(); k += 20) past[k].time.reset();
    past[1].time = -1e9;
    past[2].time = 1e11;
    for_both([&](const std::string& model) {
      CHECK(future_rmse(trained(model, past), moved(plant().future)) / 250 < 0.85 * future_rmse(on_plant("mf")));
    });
  }

  TEST_CASE("rrn tells a bestseller's large loss from divergence") {
    Events events;
    Random random(1);
    for (size_t k = 0; k < 12'000; ++k) {
      events.push_back({.user = Shop::user(k % 6000),
                        .item = Shop::item(k < 3 ? 2 + k : k / 6000),
                        .time = kStart + k % 6000,
                        .rating = 1 + random.below(5)});
    }
    const Engine engine = trained("rrn", events, {{"regularization", 1}, {"epochs", 1}, {"factors", 1}, {"rounds", 3}});
    CHECK(std::abs(rating_of(engine, "nobody", 0, 0) - 3) < 0.3);
    check_fails(RECSYS_DIVERGED, "network_learning_rate",
                [] { trained("rrn", Shop().events(), {{"network_learning_rate", 1000}}); });
  }

  TEST_CASE("ratings with no order are refused") {
    for_both([](const std::string& model) {
      Events events = Shop{.users = 4}.events();
      for (Event& event : events) event.time.reset();
      check_fails(RECSYS_UNSUITABLE_DATA, "no rating has a time", [&] { trained(model, events); });
      for (Event& event : events) event.time = kStart;
      check_fails(RECSYS_UNSUITABLE_DATA, "the same time", [&] { trained(model, events); });
    });
  }
}

}  // namespace recsys::test
