#include "nn/recurrent.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <vector>

#include "nn/losses.hpp"
#include "nn/products.hpp"
#include "support/gradients.hpp"
#include "support/property.hpp"

namespace recsys::nn {
namespace {

constexpr std::array<uint32_t, 5> kStarts{0, 2, 7, 8, 11};
constexpr Packing kPacking{kStarts};
constexpr size_t kUnits = 18;

/// One step of a GRU, from its equations.
std::vector<double> gru_step(const std::vector<double>& hidden, std::span<const float> x, View<const float> weights) {
  std::vector<double> u(3 * kUnits);
  for (size_t i = 0; i < kUnits; ++i) {
    for (size_t j = 0; j < u.size(); ++j) u[j] += hidden[i] * weights[i][j];
  }
  const auto gate = [&](size_t j) { return 1 / (1 + std::exp(-x[j] - u[j])); };
  std::vector<double> next(kUnits);
  for (size_t i = 0; i < kUnits; ++i) {
    const size_t c = 2 * kUnits + i;
    next[i] = std::lerp(hidden[i], std::tanh(x[c] + gate(i) * u[c]), gate(kUnits + i));
  }
  return next;
}

}  // namespace

TEST_SUITE("recurrent") {
  TEST_CASE("products of any shape agree with plain loops, in either precision") {
    test::on_each_cpu_path([] {
      for (const auto [rows, depth, cols] : {std::array<size_t, 3>{1, 1, 1}, {11, 201, 115}, {6, 16, 32}, {3, 7, 80}}) {
        test::RandomParameters parameters;
        const auto a = parameters.add(rows, depth).value;
        const auto b = parameters.add(depth, cols).value;
        for (const Precision precision : {Precision::kFull, Precision::kMixed}) {
          Tape tape(parameters.all, precision);
          const auto product = linear(tape, {a}, {b}).value;
          double worst = 0;
          for (size_t i = 0; i < rows * cols; ++i) {
            double error = product[i / cols][i % cols];
            for (size_t k = 0; k < depth; ++k) error -= a[i / cols][k] * b[k][i % cols];
            worst = std::max(worst, std::abs(error));
          }
          CHECK(worst < (tape.rounds() ? 5e-3 : 1e-6) * std::sqrt(depth));
        }
      }
    });
  }

  TEST_CASE("a GRU over packed sequences follows its equations, and carries on where it left off") {
    test::on_each_cpu_path([] {
      const test::RandomParameters parameters;
      const auto inputs = parameters.add(kPacking.rows(), 3 * kUnits).value;
      const auto weights = parameters.add(kUnits, 3 * kUnits).value;
      Tape tape;
      const View<float> carried = tape.zeros(kPacking.sequences(), kUnits);
      std::vector expected(kPacking.sequences(), std::vector<double>(kUnits));
      for (const View<float> given : {View<float>(), carried, carried}) {
        const auto states = recur(tape, compute::kGru, kPacking, {inputs}, {weights}, given).value;
        for (size_t i = 0; i < kPacking.sequences(); ++i) {
          std::vector<double> hidden = expected[i];
          for (size_t row = kStarts[i]; row < kStarts[i + 1]; ++row) {
            hidden = gru_step(hidden, inputs[row], weights);
            CHECK(std::ranges::equal(hidden, states[row], [](double a, double b) { return std::abs(a - b) < 1e-5; }));
          }
          if (given.rows != 0) expected[i] = hidden;
        }
      }
    });
  }

  TEST_CASE("gradients pass back through time") {
    test::RandomParameters parameters;
    const Parameter x = parameters.add(kPacking.rows(), 5);
    const Parameter to_gates = parameters.add(5, 3 * kUnits);
    const Parameter bias = parameters.add(1, 3 * kUnits);
    const Parameter recurrent = parameters.add(kUnits, 3 * kUnits);
    const Parameter to_score = parameters.add(kUnits, 1);
    const Parameter offsets = parameters.add(kPacking.rows(), 1);
    const std::vector<float> labels(kPacking.rows(), 1);
    test::check_gradients(parameters.all, [&](Tape& tape) {
      const Tensor sums = discounted_sums(tape, kPacking, tape.read(x), 0.5F);
      const Tensor inputs = linear(tape, sums, tape.read(to_gates), tape.read(bias));
      const Tensor states = recur(tape, compute::kGru, kPacking, inputs, tape.read(recurrent));
      pointwise_loss(tape, Loss::kSquare, linear(tape, states, tape.read(to_score), tape.read(offsets)), labels);
    });
  }
}

}  // namespace recsys::nn
