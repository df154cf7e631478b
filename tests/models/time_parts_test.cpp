// The insides of time-svd++ and rrn, against their equations.

#include <doctest/doctest.h>

#include <cmath>
#include <numeric>

#include "compute/vectors.hpp"
#include "models/time/drift.hpp"
#include "models/time/rrn_network.hpp"
#include "models/time/seasons.hpp"
#include "nn/layers.hpp"
#include "nn/losses.hpp"
#include "nn/recurrent.hpp"
#include "support/gradients.hpp"
#include "support/property.hpp"

namespace recsys::models {
namespace {

constexpr size_t kUnits = 18;
constexpr std::array<uint32_t, 4> kStarts{0, 4, 5, 8};

constexpr Period kPeriod{0, 2 * kYear};
constexpr std::array<float, 6> kBaselines{0.1F, -0.2F, 0.3F, 0, 0.5F, -0.4F};
constexpr Encoding kEncoding{kPeriod, kSecondsPerDay, kBaselines};
constexpr RrnNetwork::Shape kShape{kBaselines.size(), 5, kUnits, 3};
/// One untimed, and then buckets of two, one and two.
constexpr std::array<Rating, 6> kRatings{{{data::kUntimed, 5, 1},
                                          {10.1 * kSecondsPerDay, 0, 1.5F},
                                          {10.6 * kSecondsPerDay, 1, -1},
                                          {90 * kSecondsPerDay, 2, 2},
                                          {500.2 * kSecondsPerDay, 3, -2},
                                          {500.2 * kSecondsPerDay, 4, 0.5F}}};

using Vectors = std::vector<std::vector<float>>;

Vectors vectors_of(compute::View<const float> rows) {
  Vectors copy;
  for (size_t row = 0; row < rows.rows; ++row) copy.emplace_back(rows[row].begin(), rows[row].end());
  return copy;
}

}  // namespace

TEST_SUITE("time") {
  TEST_CASE("an LSTM follows its equations, and its gradients pass back through time") {
    test::on_each_cpu_path([] {
      const test::RandomParameters parameters;
      const nn::Parameter inputs = parameters.add(kStarts.back(), 4 * kUnits);
      const nn::Parameter weights = parameters.add(kUnits, 4 * kUnits);
      const auto run = [&](nn::Tape& tape) {
        return recur(tape, compute::kLstm, {kStarts}, tape.read(inputs), tape.read(weights));
      };
      nn::Tape frozen;
      const auto states = run(frozen).value;
      std::array<double, kUnits> hidden{};
      std::array<double, kUnits> memory{};
      for (uint32_t row = 0; row < states.rows; ++row) {
        if (std::ranges::binary_search(kStarts, row)) hidden = memory = {};
        std::vector<double> sums(inputs.value[row].begin(), inputs.value[row].end());
        for (size_t i = 0; i < kUnits * sums.size(); ++i)
          sums[i % sums.size()] += hidden[i / sums.size()] * weights.value.data[i];
        const auto sigmoid = [](double x) { return 1 / (1 + std::exp(-x)); };
        for (size_t i = 0; i < kUnits; ++i) {
          memory[i] = sigmoid(sums[kUnits + i] + 1) * memory[i] + sigmoid(sums[i]) * std::tanh(sums[2 * kUnits + i]);
          hidden[i] = sigmoid(sums[3 * kUnits + i]) * std::tanh(memory[i]);
        }
        CHECK(std::ranges::equal(hidden, states[row], [](double a, double b) { return std::abs(a - b) < 1e-5; }));
      }

      const std::vector<float> labels(kStarts.back(), 1);
      const nn::Parameter direction = parameters.add(1, kUnits);
      test::check_gradients(parameters.all, [&](nn::Tape& tape) {
        pointwise_loss(tape, nn::Loss::kSquare, dots(tape, run(tape), tape.read(direction), {}), labels);
      });
    });
  }

  TEST_CASE("the gradients of rrn's network are those of its loss") {
    const test::RandomParameters parameters;
    const RrnNetwork network(parameters, kShape);
    const nn::Parameter other_side = parameters.add(1, kShape.dynamic);
    Steps steps;
    steps.add(kEncoding, kRatings);
    steps.add(kEncoding, std::span(kRatings).first(1));
    steps.add(kEncoding, std::span(kRatings).last(3));
    REQUIRE(steps.starts == std::vector<uint32_t>{0, 3, 3, 5});
    const std::vector<float> labels(steps.size(), 1);
    test::check_gradients(parameters.all, [&](nn::Tape& tape) {
      const nn::Tensor vectors = network.run(tape, steps, std::array<uint32_t, 3>{2, 1, 0});
      pointwise_loss(tape, nn::Loss::kSquare, dots(tape, vectors, tape.read(other_side), {}), labels);
    });
  }

  TEST_CASE("a rating changes no state of its own bucket or an earlier one, and every later state") {
    const test::RandomParameters parameters;
    const RrnNetwork network(parameters, kShape);
    const auto states_of = [&](std::span<const Rating> ratings) {
      const RrnNetwork::Replay replay = network.replay(kEncoding, ratings, std::array{600 * kSecondsPerDay});
      Vectors states = vectors_of(replay.past);
      states.push_back(vectors_of(replay.later)[0]);
      return states;
    };
    const Vectors usual = states_of(kRatings);
    REQUIRE(usual.size() == 4);
    constexpr std::array<size_t, kRatings.size()> kLastUnmoved{3, 0, 0, 1, 2, 2};
    for (size_t i = 0; i < kRatings.size(); ++i) {
      auto changed = kRatings;
      changed[i] = {changed[i].time, (changed[i].other + 1) % 6, changed[i].value + 1};
      const Vectors states = states_of(changed);
      for (size_t step = 0; step < usual.size(); ++step)
        CHECK((states[step] == usual[step]) == (step <= kLastUnmoved[i]));
    }

    // A forecast is the step that a rating at that time would have had.
    const auto forecasts =
        network
            .replay(kEncoding, std::span(kRatings).first(4), std::array{300 * kSecondsPerDay, 500.9 * kSecondsPerDay})
            .later;
    CHECK(vectors_of(forecasts)[1] == usual[2]);
  }

  TEST_CASE("a yearly wave is found in noise, and is not made out of noise or out of one year") {
    const auto found = [](double amplitude, double years) {
      Random random(4);
      std::vector<Rating> values;
      for (int i = 0; i < 400; ++i) {
        const double year = years * i / 400;
        values.push_back(
            {year * kYear, 0, static_cast<float>(amplitude * std::cos(2 * std::numbers::pi * year) + random.normal())});
      }
      return fit_wave(values);
    };
    CHECK(std::hypot(found(1, 2.7)[0], found(1, 2.7)[1] - 1) < 0.2);
    CHECK(found(0, 2.7) == Wave());
    CHECK(found(1, 1) == Wave());
  }

  TEST_CASE("a visitor's drift is the minimum of the penalised squared error") {
    constexpr size_t kFactors = 2;
    const test::RandomParameters parameters;
    const auto items = parameters.add(kRatings.size(), kFactors).value;
    const Drift::Setting setting{kPeriod, kFactors, 0.5F, 2, 3, 10};
    constexpr std::array<float, kFactors> kAnchor{0.3F, -0.1F};
    std::array<float, kRatings.size()> residuals;
    std::ranges::transform(kRatings, residuals.begin(), &Rating::value);
    Drift drift;
    drift.fit(setting, items, kRatings, residuals, kAnchor);

    // The oracle is plain gradient descent on [z, b, z', b', three moods].
    constexpr std::array<int, kRatings.size()> kSittings{-1, 0, 0, 1, 2, 2};
    constexpr std::array kDays{10.1, 90.0, 500.2};
    std::vector<std::array<double, 9>> features(kRatings.size());
    for (size_t i = 0; i < kRatings.size(); ++i) {
      const double gap = kSittings[i] < 0 ? 0
                                          : (kDays[kSittings[i]] - (2 * kDays[0] + kDays[1] + 2 * kDays[2]) / 5) *
                                                kSecondsPerDay / kPeriod.length();
      const double dev = std::copysign(std::pow(std::abs(gap), 0.4), gap);
      const auto q = items[kRatings[i].other];
      features[i] = {q[0], q[1], 1, dev * q[0], dev * q[1], dev};
      if (kSittings[i] >= 0) features[i][6 + kSittings[i]] = 1;
    }
    const double penalty = rating_penalty(kRatings.size(), 0.5F);
    const std::array<double, 9> penalties{penalty, penalty, 5, 2 * penalty, 2 * penalty, 10, 3, 3, 3};
    const std::array<double, 9> centre{kAnchor[0], kAnchor[1]};
    std::array<double, 9> x{};
    const auto predicted = [&](size_t i) { return std::inner_product(x.begin(), x.end(), features[i].begin(), 0.0); };
    for (size_t step = 0; step < 500 * x.size(); ++step) {
      const size_t k = step % x.size();
      double slope = penalties[k] * (x[k] - centre[k]);
      for (size_t i = 0; i < kRatings.size(); ++i) slope += (predicted(i) - residuals[i]) * features[i][k];
      x[k] -= 0.05 * slope;
    }

    for (size_t i = 0; i < kRatings.size(); ++i) {
      CHECK(std::abs(drift.errors()[i] - (residuals[i] - predicted(i))) < 5e-3);
      if (!kRatings[i].is_timed()) continue;
      std::array<float, kFactors + 2> vector;
      drift.vector_at(kRatings[i].time, vector);
      const float served =
          compute::dot(items[kRatings[i].other], vector) + vector.back() + drift.mood_at(kRatings[i].time);
      CHECK(std::abs(served - predicted(i)) < 5e-3);
    }
  }
}

}  // namespace recsys::models
