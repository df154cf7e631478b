// The classical models against their formulas, worked out here in double with no cleverness.

#include <doctest/doctest.h>

#include <cmath>
#include <map>
#include <numeric>

#include "base/random.hpp"
#include "data/dataset.hpp"
#include "data/intake.hpp"
#include "models/recipe.hpp"
#include "support/shop.hpp"

namespace recsys::test {
namespace {

using Vector = std::vector<double>;
using Dense = std::vector<Vector>;

constexpr size_t kUsers = 40;
constexpr size_t kItems = 14;
constexpr const char* kModelAlone = R"({"seen": "allow", "sources": ["model"]})";

/// Who liked what. User 0 likes everything, so the engine numbers the items as we do.
const Dense& likes() {
  static const Dense matrix = [] {
    Random random(5);
    Dense rows(kUsers, Vector(kItems, 1));
    for (size_t user = 1; user < kUsers; ++user) {
      for (size_t item = 0; item < kItems; ++item)
        rows[user][item] = item == user % kItems || random.below(4) == 0 ? 1 : 0;
    }
    return rows;
  }();
  return matrix;
}

Events like_events() {
  Events events;
  for (size_t user = 0; user < kUsers; ++user) {
    for (size_t item = 0; item < kItems; ++item) {
      if (likes()[user][item] != 0) events.push_back({.user = Shop::user(user), .item = Shop::item(item)});
    }
  }
  return events;
}

double dot(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

Vector column(size_t item) {
  Vector values;
  for (const Vector& row : likes()) values.push_back(row[item]);
  return values;
}

/// The w that minimises sum of weights[k] (w . rows[k] - targets[k])^2 + lambda |w|^2, by Gauss-Jordan elimination.
Vector ridge(const Dense& rows, const Vector& targets, const Vector& weights, double lambda) {
  const size_t n = rows[0].size();
  Dense system(n, Vector(n + 1));
  for (size_t i = 0; i < n; ++i) {
    system[i][i] = lambda;
    for (size_t k = 0; k < rows.size(); ++k) {
      for (size_t j = 0; j <= n; ++j) system[i][j] += weights[k] * rows[k][i] * (j < n ? rows[k][j] : targets[k]);
    }
  }
  for (size_t pivot = 0; pivot < n; ++pivot) {
    for (size_t i = 0; i < n; ++i) {
      const double factor = i == pivot ? 0 : system[i][pivot] / system[pivot][pivot];
      for (size_t j = 0; j <= n; ++j) system[i][j] -= factor * system[pivot][j];
    }
  }
  Vector solution;
  for (size_t i = 0; i < n; ++i) solution.push_back(system[i][n] / system[i][i]);
  return solution;
}

/// Checks the model's score of every item.
void check_scores(const Json& recipe, Ask ask, const std::function<double(size_t)>& expected, double tolerance = 1e-4) {
  const Engine engine;
  engine.import(like_events());
  engine.train(recipe);
  ask.count = kItems;
  ask.rules = kModelAlone;
  const Answer answer = engine.recommend(ask);
  REQUIRE(answer.items.size() == kItems);
  for (size_t rank = 0; rank < kItems; ++rank) {
    CHECK(answer.scores[rank] ==
          doctest::Approx(expected(std::stoul(answer.items[rank].substr(5)))).epsilon(tolerance));
  }
}

}  // namespace

TEST_CASE("popular counts visitors, and can halve them by age") {
  check_scores({{"model", "popular"}}, {}, [](size_t item) { return dot(column(item), column(item)); });

  const Engine engine;
  const double now = 1.6e9;
  engine.add({{.user = "a", .item = "old", .time = now - 20 * kSecondsPerDay},
              {.user = "b", .item = "old", .time = now - 10 * kSecondsPerDay},
              {.user = "a", .item = "new", .time = now},
              {.user = "a", .item = "new", .time = now}});
  engine.train({{"model", "popular"}, {"options", {{"half_life_days", 10}}}});
  CHECK(engine.recommend({}).scores == std::vector{1.0, 0.75});
}

TEST_CASE("sparse-ease comes near the ridge regression on the normalised likes") {
  constexpr double kLambda = 1;
  constexpr double kPopularity = 0.3;
  const auto degree = [](size_t item) { return dot(column(item), column(item)); };
  // With both sides' degrees taken out in full, the largest eigenvalue is 1.
  Dense rows = likes();
  for (Vector& row : rows) {
    const double activity = dot(row, row);
    for (size_t item = 0; item < kItems; ++item) row[item] /= std::sqrt(activity * degree(item));
  }
  const Engine engine;
  engine.import(like_events());
  engine.train({{"model", "sparse-ease"},
                {"options", {{"regularization", kLambda}, {"activity_discount", 1}, {"popularity", kPopularity}}}});
  for (const size_t from : {size_t{0}, kItems - 1}) {
    Vector targets;
    for (const Vector& row : rows) targets.push_back(row[from]);
    const Vector weights = ridge(rows, targets, Vector(kUsers, 1), kLambda);
    const Answer answer = engine.recommend({.history = {Shop::item(from)}, .count = 5, .rules = kModelAlone});
    REQUIRE(answer.items.size() == 5);
    for (size_t rank = 0; rank < 5; ++rank) {
      const size_t to = std::stoul(answer.items[rank].substr(5));
      const double expected = weights[to] * std::pow(degree(to) / degree(from), kPopularity);
      CHECK(answer.scores[rank] == doctest::Approx(expected).epsilon(0.03).scale(0));
    }
  }
}

TEST_CASE("item-knn sums the similarities of its formula") {
  const auto activity = [](size_t user) { return dot(likes()[user], likes()[user]); };
  for (const auto& [a, p] : {std::pair(0.0, 0.5), std::pair(0.75, 0.3)}) {
    double all = 0;
    double weighted = 0;
    for (size_t user = 0; user < kUsers; ++user) {
      all += activity(user);
      weighted += std::pow(activity(user), 1 - a);
    }
    const auto score = [&](size_t to) {
      double sum = 0;
      for (size_t from = 0; from < kItems; ++from) {
        const double below =
            std::pow(dot(column(from), column(from)), 1 - p) * std::pow(dot(column(to), column(to)), p) + 2;
        for (size_t user = 0; user < kUsers && from != to; ++user) {
          sum += likes()[3][from] * likes()[user][from] * likes()[user][to] * std::pow(activity(user), -a) * all /
                 weighted / below;
        }
      }
      return sum;
    };
    const Json options{{"shrink", 2}, {"activity_discount", a}, {"popularity_discount", p}};
    check_scores({{"model", "item-knn"}, {"options", options}}, {.user = Shop::user(3)}, score);
  }
}

TEST_CASE("item-knn finds the neighbours of rare items in a wide catalogue") {
  const Engine engine;
  Events pairs;
  for (size_t k = 0; k < 200; ++k) pairs.push_back({.user = Shop::user(k / 2), .item = Shop::item(k)});
  engine.add(pairs);
  engine.train({{"model", "item-knn"}, {"options", {{"shrink", 1}}}});
  const Answer answer = engine.recommend({.similar_to = {Shop::item(8)}, .rules = kModelAlone});
  CHECK(answer.items == Ids{Shop::item(9)});
  CHECK(answer.scores == std::vector{0.5});
}

TEST_CASE("ease is the ridge regression of each item on the others") {
  const auto score = [](size_t item) {
    Dense others = likes();
    for (Vector& row : others) row[item] = 0;
    return dot(likes()[3], ridge(others, column(item), Vector(kUsers, 1), 4));
  };
  check_scores({{"model", "ease"}, {"options", {{"regularization", 4}}}}, {.user = Shop::user(3)}, score);
}

TEST_CASE("session-knn weighs neighbours by recent overlap") {
  const Engine engine;
  for (const auto& [session, items] : std::map<std::string, Ids>{
           {"s1", {"a", "x", "x", "x"}}, {"s2", {"b", "y"}}, {"s3", {"a", "b", "z"}}, {"s4", {"w"}}}) {
    for (const std::string& item : items) engine.add({{.session = session, .item = item}});
  }
  engine.train({{"model", "session-knn"}, {"options", {{"decay", 0.5}}}});
  const Answer answer = engine.recommend({.history = {"a", "b"}, .rules = R"({"sources": ["model"]})"});
  // "a" weighs 0.5 and "b" 1. A vote is the overlap, over the root of the length, times the heaviest shared item.
  REQUIRE(answer.items == Ids{"z", "y", "x"});
  CHECK(answer.scores[0] == doctest::Approx(1.5 / std::sqrt(3)));
  CHECK(answer.scores[1] == doctest::Approx(1 / std::sqrt(2)));
  CHECK(answer.scores[2] == doctest::Approx(0.5 / std::sqrt(4) * 0.5));
}

TEST_CASE("nothing learns an order from untimed rows") {
  const Engine engine;
  engine.import({{.user = "n1", .item = "a"},
                 {.user = "n1", .item = "x"},
                 {.user = "n2", .item = "b"},
                 {.user = "n2", .item = "y"},
                 {.user = "me", .item = "a"},
                 {.user = "me", .item = "b"}});
  const Answer answer = engine.recommend({.user = "me"});
  REQUIRE(answer.sources == Ids(2, "neighbours"));
  CHECK(answer.scores[0] == answer.scores[1]);
}

TEST_CASE("als ends where each vector solves its own least squares, and folds a stranger in the same way") {
  constexpr size_t kFactors = 5;
  constexpr double kUnobserved = 0.2;
  constexpr double kRegularization = 0.05;
  const Json recipe{{"model", "als"},
                    {"options",
                     {{"factors", kFactors},
                      {"epochs", 300},
                      {"unobserved_weight", kUnobserved},
                      {"regularization", kRegularization}}}};
  data::Dataset dataset;
  const Events events = like_events();
  data::Intake intake(dataset.names(), dataset.current().settings(), {});
  for (const Event& event : events) intake.add({.user = event.user, .item = event.item});
  dataset.add_events(intake.finish().at(0));
  compute::Workers workers(2);
  const auto weights =
      models::Recipe::from(recipe).train(dataset.current(), {workers, [](std::string_view, double) {}}).weights;
  const auto read = [&](const char* name) {
    Dense rows;
    const auto table = weights->matrix(name);
    for (size_t row = 0; row < table.rows; ++row) rows.emplace_back(table[row].begin(), table[row].begin() + kFactors);
    return rows;
  };
  const Dense users = read("user.vectors");
  const Dense items = read("item.vectors");

  // A like costs (s - 1)^2 + a s^2, which is (1 + a) (s - 1 / (1 + a))^2 but for a constant.
  const auto best_vector = [&](const Dense& fixed, const Vector& liked) {
    Vector targets;
    Vector costs;
    for (const double like : liked) {
      targets.push_back(like / (1 + kUnobserved));
      costs.push_back(like + kUnobserved);
    }
    return ridge(fixed, targets, costs, kRegularization * std::accumulate(costs.begin(), costs.end(), 0.0));
  };
  const auto check_close = [](const Vector& actual, const Vector& expected) {
    for (size_t i = 0; i < kFactors; ++i) CHECK(actual[i] == doctest::Approx(expected[i]).epsilon(2e-3));
  };
  CHECK(dot(items[0], items[0]) > 0.1);
  for (size_t user = 0; user < kUsers; ++user) check_close(users[user], best_vector(items, likes()[user]));
  for (size_t item = 0; item < kItems; ++item) check_close(items[item], best_vector(users, column(item)));

  Vector stranger(kItems);
  stranger[2] = stranger[7] = 1;
  const Vector folded = best_vector(items, stranger);
  check_scores(
      recipe, {.history = {Shop::item(2), Shop::item(7)}}, [&](size_t item) { return dot(folded, items[item]); }, 5e-3);
  const auto cosine = [&](size_t a, size_t b) {
    return dot(items[a], items[b]) / std::sqrt(dot(items[a], items[a]) * dot(items[b], items[b]));
  };
  const Engine engine;
  engine.import(events);
  engine.train(recipe);
  const Answer similar =
      engine.recommend({.similar_to = {Shop::item(2), Shop::item(7)}, .candidates = Ids{Shop::item(4)}});
  CHECK(similar.scores.at(0) == doctest::Approx((cosine(2, 4) + cosine(7, 4)) / 2).epsilon(1e-4));
}

TEST_CASE("low-pass, with a direction for each community, scores an item by its share of the history's community") {
  // Each part of a graph has one direction of singular value 1: the roots of its items' degrees.
  const Engine engine;
  for (const std::string pair : {"ax", "ay", "bx", "by", "bz", "cx", "dp", "dq", "ep"}) {
    engine.add({{.user = pair.substr(0, 1), .item = pair.substr(1)}});
  }
  engine.train({{"model", "low-pass"}, {"options", {{"factors", 2}, {"epochs", 60}}}});
  const Answer answer = engine.recommend({.history = {"z"}, .count = 3});
  CHECK(answer.scores[0] == doctest::Approx(3.0 / 6));
  CHECK(answer.scores[1] == doctest::Approx(2.0 / 6));
  CHECK(std::abs(answer.scores[2]) < 1e-4);
}

}  // namespace recsys::test
