// What is particular to bpr, fism, mf, svd++ and bpmf. The conformance suite has the rest.

#include <doctest/doctest.h>

#include <map>
#include <numeric>

#include "models/factors/grid.hpp"
#include "models/factors/like_filter.hpp"
#include "support/shop.hpp"

namespace recsys::test {
namespace {

const Ids kModels{"bpr", "fism", "mf", "svd++"};

Engine engine_with(const Events& events, const Json& options = Json::object()) {
  Engine engine("", options);
  engine.import(events);
  return engine;
}

/// Ratings about 3 from a bias on each side, noise, and `taste` times a product of two factors.
Events planted_ratings(size_t users, size_t items, size_t each, double taste) {
  Random random(5);
  const auto traits = [&](size_t count) {
    std::vector<std::array<double, 3>> all(count);
    for (auto& one : all) one = {0.3 * random.normal(), random.normal(), random.normal()};
    return all;
  };
  const auto of_users = traits(users);
  const auto of_items = traits(items);
  Events events;
  for (size_t u = 0; u < users; ++u) {
    const size_t first = random.below(items);
    const size_t stride = 1 + random.below(items / each - 1);
    for (size_t k = 0; k < each; ++k) {
      const size_t i = (first + k * stride) % items;
      const double fit = of_users[u][1] * of_items[i][1] + of_users[u][2] * of_items[i][2];
      const double rating = 3 + of_users[u][0] + of_items[i][0] + taste * fit + 0.3 * random.normal();
      events.push_back({.user = Shop::user(u), .item = Shop::item(i), .rating = std::clamp(rating, 1.0, 5.0)});
    }
  }
  return events;
}

double rmse_of(const Json& report, size_t model) { return report["models"][model]["metrics"]["rmse"]["value"]; }

double rating_of(const Engine& engine, const std::string& user, const std::string& item) {
  return engine.predict({.user = user, .candidates = Ids{item}}).scores[0];
}

data::Sparse random_matrix(size_t rows, size_t cols) {
  Random random(3);
  data::Sparse matrix{.cols = cols};
  for (size_t row = 0; row < rows; ++row) {
    for (size_t col = random.below(3); col < cols; col += 1 + random.below(3)) matrix.add(col, random.uniform());
    matrix.end_row();
  }
  return matrix;
}

}  // namespace

TEST_SUITE("factor models") {
  TEST_CASE("a sweep of the grid visits each cell once, and blocks that may run together share no row") {
    const data::Sparse matrix = random_matrix(1200, 500);
    compute::Workers workers(1);
    const models::Grid grid(matrix, Random(1), workers);
    std::vector<models::Grid::Block> blocks;
    grid.sweep(Random(2), workers, [&](const models::Grid::Block& block) { blocks.push_back(block); });
    constexpr size_t kBands = 4;
    REQUIRE(blocks.size() == 2 * kBands * kBands);

    std::vector<float> visited(matrix.rows() * matrix.cols);
    size_t faults = 0;
    for (size_t first = 0; first < blocks.size(); first += kBands) {
      std::vector<size_t> visitor_owners(matrix.rows(), SIZE_MAX);
      std::vector<size_t> item_owners(matrix.cols, SIZE_MAX);
      const auto claim = [&](size_t& owner, size_t block) { faults += std::exchange(owner, block) < block ? 1 : 0; };
      for (size_t i = first; i < first + kBands; ++i) {
        for (const auto shelf : {blocks[i].shelf, blocks[i].spare}) {
          for (size_t item = 0; item < shelf.size; ++item) claim(item_owners.at(shelf.first + item), i);
        }
        for (const compute::MatrixCell& cell : blocks[i].cells) {
          claim(visitor_owners[cell.user], i);
          faults += item_owners[cell.item] == i ? 0 : 1;
          visited[cell.user * matrix.cols + cell.item] += cell.value;
        }
      }
    }
    CHECK(faults == 0);
    std::vector<float> dense(visited.size());
    for (size_t row = 0; row < matrix.rows(); ++row) {
      for (size_t i = 0; i < matrix.size(row); ++i) {
        dense[row * matrix.cols + matrix.columns_of(row)[i]] = matrix.values_of(row)[i];
      }
    }
    CHECK((visited == dense));
  }

  TEST_CASE("the filter knows every like, and takes few other pairs for one") {
    data::Sparse matrix = random_matrix(50, 200);
    const models::LikeFilter filter(matrix);
    size_t missed = 0;
    size_t mistaken = 0;
    for (data::Row row = 0; row < matrix.rows(); ++row) {
      for (const data::Row item : matrix.columns_of(row)) missed += filter.may_like(row, item) ? 0 : 1;
      for (data::Row item = 200; item < 10200; ++item) mistaken += filter.may_like(row, item) ? 1 : 0;
    }
    CHECK(missed == 0);
    CHECK(mistaken < 0.04 * 50 * 10000);
  }

  TEST_CASE("threads change nothing") {
    const Events events = planted_ratings(1500, 300, 90, 0.4);  // Enough likes for two bands.
    const Engine one = engine_with(events, {{"threads", 1}});
    const Engine two = engine_with(events, {{"threads", 2}});
    for (const std::string& model : kModels) {
      const Json recipe{{"model", model}, {"options", {{"factors", 24}, {"epochs", 2}, {"regularization", 0.1}}}};
      one.train(recipe);
      two.train(recipe);
      CHECK(one.recommend({.user = Shop::user(7), .count = 300}) ==
            two.recommend({.user = Shop::user(7), .count = 300}));
    }
  }

  TEST_CASE("with no factors, mf is the textbook's biases") {
    const Events events = planted_ratings(60, 40, 8, 0.4);
    double mean = 0;
    for (const Event& event : events) mean += *event.rating / static_cast<double>(events.size());
    std::map<std::string, double> bias;
    const auto refit = [&](std::string Event::* own, std::string Event::* other, double zeros) {
      std::map<std::string, std::pair<double, double>> sums;
      for (const Event& event : events) {
        sums[event.*own].first += *event.rating - mean - bias[event.*other];
        ++sums[event.*own].second;
      }
      for (const auto& [id, sum] : sums) bias[id] = sum.first / (zeros + sum.second);
    };
    for (int round = 0; round < 10; ++round) {
      refit(&Event::item, &Event::user, 10);
      refit(&Event::user, &Event::item, 5);
    }

    const Engine engine = engine_with(events);
    engine.train({{"model", "mf"}, {"options", {{"factors", 0}}}});
    for (Event event : std::span(events).first(8)) {
      event.user = "twin";
      engine.add({event});
    }
    bias["twin"] = bias[Shop::user(0)];
    for (const std::string& user : {Shop::user(0), Shop::user(9), std::string("twin"), std::string("nobody")}) {
      for (const std::string& item : {Shop::item(3), Shop::item(17), std::string("nothing")}) {
        CHECK(rating_of(engine, user, item) == doctest::Approx(mean + bias[user] + bias[item]));
      }
    }
  }

  TEST_CASE("mf, svd++ and bpmf find planted factors, also for users who came after training") {
    const Engine engine = engine_with(planted_ratings(400, 120, 40, 0.4));
    for (const char* split : {"random", "new_users"}) {
      const Json report = engine.evaluate({{"models", {"mf", "svd++", "bpmf"}}, {"split", split}});
      CHECK(rmse_of(report, 0) > 0.55);
      CHECK(rmse_of(report, 1) < 0.37);  // The noise alone is 0.3.
      CHECK(rmse_of(report, 2) < 0.37);
      CHECK(rmse_of(report, 3) < 0.37);
    }
  }

  TEST_CASE("bpmf follows a visitor's bias through steps and moods, as a Kalman filter that knew their sizes would") {
    constexpr size_t kEach = 5;
    constexpr double kSpread = 0.4;
    constexpr double kStep = 0.2;
    constexpr double kMood = 0.2;
    constexpr double kNoise = 0.2;
    Random random(1);
    Events events;
    std::vector<double> filtered;
    std::vector<size_t> shelf(60);
    std::iota(shelf.begin(), shelf.end(), 0);
    for (size_t u = 0; u < 100; ++u) {
      random.shuffle(shelf);
      std::array<double, 8> levels{};  // The past wanders away from the present.
      levels.back() = 3 + kSpread * random.normal();
      for (size_t i = levels.size() - 1; i > 0; --i) levels[i - 1] = levels[i] + kStep * random.normal();
      double estimate = 0;
      double variance = 1e9;
      for (size_t sitting = 0; sitting < levels.size(); ++sitting) {
        const double mood = kMood * random.normal();
        double mean = 0;
        for (const size_t item : std::span(shelf).subspan(sitting * kEach, kEach)) {
          const double rating = std::clamp(levels[sitting] + mood + kNoise * random.normal(), 1.0, 5.0);
          events.push_back(
              {.user = Shop::user(u), .item = Shop::item(item), .time = 1.6e9 + 864000.0 * sitting, .rating = rating});
          mean += rating / kEach;
        }
        variance += kStep * kStep;
        const double gain = variance / (variance + kMood * kMood + kNoise * kNoise / kEach);
        estimate = std::lerp(estimate, mean, gain);
        variance *= 1 - gain;
      }
      filtered.push_back(std::lerp(estimate, 3, variance / (variance + kSpread * kSpread)));
    }
    const Engine engine = engine_with(events);
    const auto distance_of = [&](const char* model) {
      engine.train({{"model", model}, {"options", {{"factors", 1}}}});
      double squares = 0;
      for (size_t u = 0; u < filtered.size(); ++u) {
        double mean = 0;
        for (const size_t item : shelf) mean += rating_of(engine, Shop::user(u), Shop::item(item)) / shelf.size();
        squares += std::pow(mean - filtered[u], 2);
      }
      return std::sqrt(squares / filtered.size());
    };
    // The filter is itself 0.16 from the truth.
    CHECK(distance_of("bpmf") < 0.09);
    CHECK(distance_of("mf") > 0.2);
  }

  TEST_CASE("where there are no factors to find, they do no harm") {
    const Json report = engine_with(planted_ratings(800, 400, 7, 0)).evaluate({{"models", {"mf", "svd++"}}});
    CHECK(rmse_of(report, 1) == rmse_of(report, 0));
    CHECK(report["models"][1]["recipe"]["options"]["factors"] == 0);
    CHECK(rmse_of(report, 2) < rmse_of(report, 0) + 0.002);
  }

  TEST_CASE("another rating scale gives the same predictions on that scale") {
    Events events = planted_ratings(100, 60, 15, 0.4);
    const Engine stars = engine_with(events);
    for (Event& event : events) event.rating = 250 * *event.rating - 750;
    const Engine points;
    points.configure({{"rating_scale", {-500, 500}}});
    points.import(events);
    for (const char* model : {"mf", "svd++"}) {
      stars.train({{"model", model}});
      points.train({{"model", model}});
      for (size_t k = 0; k < 5; ++k) {
        CHECK((rating_of(points, Shop::user(k), Shop::item(k)) + 750) / 250 ==
              doctest::Approx(rating_of(stars, Shop::user(k), Shop::item(k))).epsilon(1e-3));
      }
    }
  }

  TEST_CASE("svd++ learns from items that were only viewed, which mf cannot") {
    // Two camps disagree about every item. Each user rates one, and views some that only their camp views.
    Events events;
    for (size_t u = 0; u < 400; ++u) {
      const size_t camp = u % 2;
      for (size_t k = 0; k < (u < 100 ? 8U : 1U); ++k) {
        const size_t item = (u / 2 + k) % 10;
        events.push_back({.user = Shop::user(u), .item = Shop::item(item), .rating = item % 2 == camp ? 5 : 1});
      }
      for (size_t item = camp; item < 10; item += 2)
        events.push_back({.user = Shop::user(u), .item = Shop::item(item)});
    }
    const Engine engine = engine_with(events);
    const auto gap = [&](const char* model) {
      engine.train({{"model", model}, {"options", {{"regularization", 1}}}});
      return rating_of(engine, Shop::user(200), Shop::item(4)) - rating_of(engine, Shop::user(200), Shop::item(5));
    };
    CHECK(gap("svd++") > gap("mf") + 1);
  }

  TEST_CASE("fism does not learn to find an item by itself") {
    // Everyone likes two items of forty at random, so nothing tells what the other one is.
    Random random(1);
    Events events;
    for (size_t i = 0; i < 6000; ++i)
      events.push_back({.user = Shop::user(i / 2), .item = Shop::item(random.below(40))});
    const Engine engine = engine_with(events);
    engine.train({{"model", "fism"}});
    size_t found_itself = 0;
    for (size_t k = 0; k < 40; ++k) {
      const Ids best =
          engine.recommend({.history = {Shop::item(k)}, .count = 1, .rules = R"({"seen": "allow"})"}).items;
      found_itself += best[0] == Shop::item(k) ? 1 : 0;
    }
    CHECK(found_itself < 8);
  }

  TEST_CASE("a run that diverges stops in its first epochs, and the old model stays") {
    const Engine engine = engine_with(Shop().events());
    engine.train({{"model", "popular"}});
    for (const std::string& model : kModels) {
      const Json options{{"learning_rate", 1000}, {"regularization", 1e-6}, {"epochs", 1000}};
      int reports = 0;
      check_fails(RECSYS_DIVERGED, "lower \"learning_rate\"", [&] {
        engine.train({{"model", model}, {"options", options}}, [&](auto) { return ++reports == 10; });
      });
    }
    CHECK(engine.recommend({}).model_version == 1);
  }

  TEST_CASE("data that a model cannot use is refused, with the cause") {
    const auto check_refused = [](const std::string& model, const Events& events, const std::string& words) {
      check_fails(RECSYS_UNSUITABLE_DATA, words, [&] { engine_with(events).train({{"model", model}}); });
    };
    for (const std::string& model : kModels) {
      check_refused(model, {{.user = "a", .item = "x", .rating = 5}, {.user = "a", .item = "y", .rating = 4}},
                    "only one");
    }
    const Events views{{.user = "a", .item = "x"}, {.user = "b", .item = "y"}};
    check_refused("mf", views, "no event has a rating");
    check_refused("svd++", views, "no event has a rating");
    check_refused("fism", views, "no visitor liked two");
    check_refused("bpr", {{.user = "a", .item = "x"}, {.user = "b", .item = "x"}}, "liked the same items");
    check_refused("bpr", {{.user = "a", .item = "x", .rating = 1}}, "no item is liked");
  }
}

}  // namespace recsys::test
