#include "nn/fit.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "nn/losses.hpp"
#include "support/gradients.hpp"
#include "support/property.hpp"

namespace recsys::nn {
namespace {

/// Example i wants weight i % kWeights to be i % kWeights.
struct Problem {
  static constexpr size_t kWeights = 10;
  static constexpr size_t kExamples = 200;

  Outcome fit(const Schedule& schedule, std::function<double()> validate = nullptr, int64_t steps_in_time = -1) {
    const auto add_loss = [&](Tape& tape, std::span<const uint32_t> examples, double epochs) {
      Lists wanted(tape, 0, examples.size());
      for (const uint32_t example : examples) {
        wanted.add(example % kWeights, static_cast<float>(example % kWeights) + noise * tape.random().normal());
        epoch_sums[example] += std::floor(epochs) + 1;
      }
      pointwise_loss(tape, Loss::kSquare, look_up(tape, table, wanted.all_rows()), wanted.all_values());
    };
    return nn::fit(
        parameters.all, {kExamples, add_loss, std::move(validate)}, schedule, Random(1), workers,
        {[](double fraction) { CHECK((fraction >= 0 && fraction < 1)); }, [&] { return --steps_in_time == 0; }});
  }

  std::vector<float> weights() const { return {table.value.data, table.value.data + kWeights}; }

  float noise = 0;
  test::RandomParameters parameters;
  Parameter table = parameters.add(kWeights, 1);
  compute::Workers workers{2};
  std::array<double, kExamples> epoch_sums{};  ///< For each example, of the numbers of the epochs that met it.
};

}  // namespace

TEST_SUITE("nn") {
  TEST_CASE("each optimiser follows its textbook, on the sum of the tapes and on touched rows alone") {
    constexpr double kRate = 0.1;
    constexpr double kDecay = 0.05;
    for (const Method method : {Method::kSgd, Method::kAdaGrad, Method::kAdam}) {
      test::on_each_cpu_path([&] {
        const test::RandomParameters parameters;
        const Parameter table = parameters.add(3, 19);
        const std::vector<float> before(table.value.data, table.value.data + 3 * 19);
        std::array tapes{Tape(parameters.all, Precision::kFull), Tape(parameters.all, Precision::kFull)};
        compute::Workers workers(2);
        Optimizer optimizer(parameters.all, method, kRate, kDecay);
        const std::vector<float> ones(19, 1);

        double weight = table.value[1][18];
        double mean = 0;
        double square = 0;
        for (int step = 1; step <= 6; ++step) {
          // Row 1 is touched at every other step, by both tapes; row 2 never is.
          const std::array rows{static_cast<uint32_t>(1 - step % 2)};
          for (Tape& tape : tapes) {
            tape.reset();
            tape.gradient_of(0)->add({ones.data(), 1, 19}, std::array{static_cast<float>(step)}.data(), rows);
          }
          optimizer.step(tapes, workers);
          if (rows[0] != 1) continue;
          const double gradient = 2 * step + 2 * kDecay * weight;
          mean = 0.9 * mean + 0.1 * gradient;
          square =
              method == Method::kAdam ? 0.999 * square + 0.001 * gradient * gradient : square + gradient * gradient;
          const double adam = mean / (1 - std::pow(0.9, step)) / std::sqrt(square / (1 - std::pow(0.999, step)));
          weight -= kRate * std::array{gradient, gradient / std::sqrt(square), adam}[static_cast<size_t>(method)];
        }
        CHECK(table.value[1][18] == doctest::Approx(weight).epsilon(1e-3));
        CHECK(std::ranges::equal(table.value[2], std::span(before).last(19)));
      });
    }
  }

  TEST_CASE("the loop meets each example once an epoch, and finds the regularised optimum") {
    Problem problem;
    // Each weight has 20 examples, so it settles where 40 (w - target) + 10 w = 0.
    const Outcome outcome =
        problem.fit({.batch = 64, .epochs = 150, .method = Method::kSgd, .rate = 2e-3F, .regularization = 10});
    CHECK(outcome.steps == 600);
    for (const double sum : problem.epoch_sums) CHECK(sum == 150 * 151 / 2);
    for (size_t i = 0; i < Problem::kWeights; ++i)
      CHECK(problem.weights()[i] == doctest::Approx(0.8 * i).epsilon(0.01));
  }

  TEST_CASE("averaging takes out the noise of the steps") {
    const auto error_with = [](bool average) {
      Problem problem{.noise = 1};
      problem.fit({.batch = 10, .epochs = 100, .method = Method::kSgd, .rate = 0.1F, .average = average});
      double squares = 0;
      for (size_t i = 0; i < Problem::kWeights; ++i) squares += std::pow(problem.weights()[i] - i, 2);
      return squares;
    };
    CHECK(error_with(true) < error_with(false) / 5);
  }

  TEST_CASE("a run that validation or the clock stops is reproduced by its steps") {
    for (const bool average : {false, true}) {
      Schedule schedule{.batch = 8, .epochs = 1000, .rate = 0.05F, .average = average};
      auto check_reproduces = [=](const Problem& first, int64_t steps) mutable {
        Problem again{.noise = 1};
        schedule.steps = steps;
        again.fit(schedule);
        CHECK(again.weights() == first.weights());
      };
      int validations = 0;
      Problem stalled{.noise = 1};
      CHECK(stalled.fit(schedule, [&] { return -std::abs(++validations - 5); }).epochs == 5);
      CHECK(validations < 20);
      check_reproduces(stalled, 5 * 25);

      Problem cut{.noise = 1};
      CHECK(cut.fit(schedule, [&] { return ++validations; }, 62).steps == 62);
      check_reproduces(cut, 62);
    }
  }

  TEST_CASE("a diverging run ends within its first epoch") {
    Problem problem;
    CHECK_THROWS_WITH_AS(problem.fit({.batch = 10, .epochs = 1000, .method = Method::kSgd, .rate = 50}),
                         doctest::Contains("lower \"learning_rate\""), Error);
    CHECK(std::accumulate(problem.epoch_sums.begin(), problem.epoch_sums.end(), 0.0) < Problem::kExamples);
  }
}

}  // namespace recsys::nn
