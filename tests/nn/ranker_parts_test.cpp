#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nn/layers.hpp"
#include "nn/scales.hpp"
#include "nn/slate_losses.hpp"
#include "support/gradients.hpp"
#include "support/property.hpp"

namespace recsys::test {
namespace {

/// Two slates of four: one with two chosen rows, and one with padding.
constexpr std::array<nn::Fate, 8> kFates{{{2, 1}, {0.5F, 3}, {0, 1}, {0, 4}, {1, 1}, {0, 2}, {0, 0}, {0, 0}}};

}  // namespace

TEST_CASE("the losses over slates have their formulas' values and gradients") {
  RandomParameters source;
  const nn::Parameter scores = source.add(8, 1);
  const auto e = [&](size_t row) { return std::exp(scores.value.data[row]); };
  const auto by_softmax = [&](nn::Tape& tape) {
    slate_softmax_loss(tape, add(tape, tape.read(scores), {}), kFates, 4);
  };
  nn::Tape tape(source.all, nn::Precision::kFull);
  by_softmax(tape);
  const double rivals = e(2) + 4 * e(3);
  CHECK(tape.loss() == doctest::Approx(2 * std::log(1 + rivals / e(0)) + 1.5 * std::log(1 + rivals / e(1)) +
                                       std::log(1 + 2 * e(5) / e(4))));
  check_gradients(source.all, by_softmax);
  check_gradients(source.all, [&](nn::Tape& own) { expected_gain_loss(own, add(own, own.read(scores), {}), kFates); });
}

TEST_CASE("the weighted logistic loss is least where e to the score is the mean gain") {
  nn::Tape tape;
  const std::vector<float> scores(kFates.size(), std::log((2 + 1.5F + 1) / 12));
  const nn::Tensor same = tape.variable({scores.data(), scores.size(), 1});
  expected_gain_loss(tape, same, kFates);
  CHECK(std::abs(std::accumulate(same.gradient.data, same.gradient.data + scores.size(), 0.0)) < 1e-5);
}

TEST_CASE("a feature's level is its quantile, ties take the middle, a constant is silent, and the missing lie apart") {
  constexpr size_t kRows = 2401;
  constexpr size_t kCols = 19;  // A register and a remainder.
  nn::Matrix<float> sample(kRows, kCols);
  for (size_t row = 0; row < kRows; ++row) {
    const float share = static_cast<float>(row) / (kRows - 1);
    std::ranges::fill(sample[row], std::exp(8 * share));
    sample[row][1] = share < 0.25 ? 0 : share < 0.75 ? 1 : 2;
    sample[row][2] = 7;
    sample[row][3] = row % 2 == 0 ? share : NAN;
  }
  const nn::Matrix<float> scales = nn::scales_of(sample.view());
  sample[kRows - 1][2] = 1e9;
  on_each_cpu_path([&] {
    const auto out = nn::normalise(nn::scratch_tape(), sample.view(), scales.view(), true).value;
    for (size_t row = 0; row < kRows; row += 75) {
      const float level = out[row][kCols];
      CHECK(std::abs(level - static_cast<float>(row) / (kRows - 1)) < 0.003);
      CHECK(out[row][2 * kCols - 1] == doctest::Approx(level));
      CHECK(out[row][2 * kCols] == doctest::Approx(level * level));
      CHECK(out[row][3 * kCols] == doctest::Approx(std::sqrt(level)));
      CHECK(out[row][kCols + 1] == doctest::Approx(sample[row][1] / 2).epsilon(0.01));
      CHECK(out[row][1] == doctest::Approx((sample[row][1] - 1) * std::sqrt(2)).epsilon(0.01));
      CHECK((out[row][2] == 0 && out[row][kCols + 2] == 0));
      CHECK((row % 2 == 0 ? out[row][kCols + 3] >= 0.125 : out[row][kCols + 3] == 0 && out[row][3] == 0));
    }
  });
}

}  // namespace recsys::test
