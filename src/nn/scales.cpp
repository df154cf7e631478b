#include "nn/scales.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace recsys::nn {
namespace {

constexpr float kGapAboveMissing = 0.125F;
constexpr float kLeastWidth = 1e-20F;

struct Knot {
  float value;
  float level;
};

std::vector<Knot> knots_of(std::span<const float> sorted) {
  std::vector<Knot> knots;
  for (size_t k = 0; k <= kScaleSegments; ++k) {
    const float value = sorted[k * (sorted.size() - 1) / kScaleSegments];
    if (!knots.empty() && value - knots.back().value < kLeastWidth) continue;
    const auto equal = std::ranges::equal_range(sorted, value);
    knots.push_back({value, (equal.begin() - sorted.begin() + equal.size() / 2.0F) / sorted.size()});
  }
  return knots;
}

void set_column(std::span<float> values, bool some_are_missing, View<float> column) {
  std::ranges::sort(values);
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / values.size();
  double squares = 0;
  for (const float value : values) squares += (value - mean) * (value - mean);
  const std::vector<Knot> knots = knots_of(values);
  column[compute::kMean][0] = static_cast<float>(mean);
  column[compute::kInverseSpread][0] = knots.size() > 1 ? static_cast<float>(std::sqrt(values.size() / squares)) : 0;

  const float lowest = column[compute::kLowestLevel][0] = some_are_missing ? kGapAboveMissing : 0;
  for (size_t k = 1, row = compute::kFirstSegment; k < knots.size(); ++k, row += 3) {
    const float height = (1 - lowest) * (knots[k].level - knots[k - 1].level) / (knots.back().level - knots[0].level);
    column[row][0] = knots[k - 1].value;
    column[row + 1][0] = height / (knots[k].value - knots[k - 1].value);
    column[row + 2][0] = height;
  }
}

}  // namespace

Matrix<float> scales_of(View<const float> sample) {
  Matrix<float> scales(kScaleRows, sample.cols);
  std::vector<float> values;
  for (size_t col = 0; col < sample.cols; ++col) {
    values.clear();
    for (size_t row = 0; row < sample.rows; ++row) {
      if (std::isfinite(sample[row][col])) values.push_back(sample[row][col]);
    }
    if (!values.empty()) set_column(values, values.size() < sample.rows, scales.view().block(0, col, kScaleRows, 1));
  }
  return scales;
}

Tensor normalise(Tape& tape, View<const float> features, View<const float> scales, bool with_levels) {
  const View<float> out = tape.matrix(features.rows, features.cols * (with_levels ? 4 : 1));
  compute::normalise(features, scales, out);
  return {out};
}

}  // namespace recsys::nn
