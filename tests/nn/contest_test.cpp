#include "nn/contest.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "support/gradients.hpp"
#include "support/property.hpp"

namespace recsys::nn {
namespace {

using enum RankingLoss;

constexpr std::array kLosses{kCrossEntropy, kBprMax, kBpr, kTop1};
constexpr std::array<uint32_t, 7> kRivals{0, 1, 2, 2, 3, 5, 6};
constexpr std::array<float, 7> kWeights{1, 2, 0.5F, 0.5F, 3, 1, 1};

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

struct Problem {
  /// Row 4 of the table is only ever a target, and row 7 is never used.
  explicit Problem(size_t examples) : x(parameters.add(examples, 5)), targets(examples) {
    for (size_t i = 0; i < examples; ++i) targets[i] = i % 5;
  }

  /// In two lots.
  void add_loss(Tape& tape, RankingLoss loss, float penalty) const {
    const Tensor all = tape.read(x).has_gradient() ? tape.read(x) : tape.variable(x.value);
    Contest contest(tape, table, {kRivals, kWeights}, loss, penalty);
    contest.add(all.slice(0, 3), std::span(targets).first(3));
    contest.add(all.slice(3, all.rows() - 3), std::span(targets).subspan(3));
    contest.finish();
  }

  double published_loss(size_t example, RankingLoss loss, double penalty) const {
    const auto score = [&](uint32_t row) {
      const double raw =
          std::inner_product(x.value[example].begin(), x.value[example].end(), table.value[row].begin(), 0.0);
      return loss == kCrossEntropy ? raw : loss != kBprMax ? std::tanh(raw) : raw > 0 ? raw : std::expm1(raw);
    };
    const double t = score(targets[example]);
    const auto sum = [&](auto term) {
      double total = 0;
      for (size_t j = 0; j < kRivals.size(); ++j) {
        const double s = score(kRivals[j]);
        if (kRivals[j] != targets[example]) total += term(s, kWeights[j] * std::exp(s));
      }
      return total;
    };
    const double count = sum([](double, double) { return 1; });
    const double mass = sum([](double, double m) { return m; });
    const std::array losses{-std::log(std::exp(t) / (std::exp(t) + mass)),
                            -std::log(sum([&](double s, double m) { return m / mass * sigmoid(t - s); })),
                            sum([&](double s, double) { return -std::log(sigmoid(t - s)); }) / count,
                            sum([&](double s, double) { return sigmoid(s - t) + sigmoid(s * s); }) / count};
    return losses[static_cast<size_t>(loss)] + penalty * sum([&](double s, double m) { return m / mass * s * s; });
  }

  test::RandomParameters parameters;
  Parameter table = parameters.add(8, 5);
  Parameter x;
  std::vector<uint32_t> targets;
};

}  // namespace

TEST_SUITE("contest") {
  TEST_CASE("each loss is the published one, over the sampled rivals alone, with any penalty") {
    test::on_each_cpu_path([] {
      Problem problem(70);
      for (const RankingLoss loss : kLosses) {
        for (const float penalty : {0.0F, 0.7F}) {
          double expected = 0;
          for (size_t i = 0; i < problem.targets.size(); ++i) expected += problem.published_loss(i, loss, penalty);
          Tape tape(problem.parameters.all, Precision::kFull);
          problem.add_loss(tape, loss, penalty);
          tape.backward();
          CHECK(tape.loss() == doctest::Approx(expected).epsilon(1e-5));
          CHECK(tape.gradient_of(problem.table.index)->touched().size() == 7);
        }
      }
    });
  }

  TEST_CASE("each loss has the gradient of its value") {
    Problem problem(9);
    for (const RankingLoss loss : kLosses) {
      for (const float penalty : {0.0F, 0.7F}) {
        test::check_gradients(problem.parameters.all, [&](Tape& tape) { problem.add_loss(tape, loss, penalty); });
      }
    }
  }

  TEST_CASE("no loss takes the log of 0: scores far apart, or no rival but the target, leave all finite") {
    for (const RankingLoss loss : kLosses) {
      Problem problem(9);
      for (float& weight : problem.parameters.all[problem.x.index].value.flat()) weight *= 1e4F;
      Tape tape(problem.parameters.all, Precision::kMixed);
      problem.add_loss(tape, loss, 0);
      Contest alone(tape, problem.table, {std::span(kRivals).first(1), kWeights}, loss, 1);
      alone.add(tape.read(problem.x).slice(0, 1), std::span(kRivals).first(1));
      tape.backward();
      const View<float> gradient = tape.read(problem.x).gradient;
      CHECK(std::isfinite(std::accumulate(gradient.data, gradient.data + gradient.rows * gradient.cols, tape.loss())));
    }
  }
}

}  // namespace recsys::nn
