#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nn/parameters.hpp"

namespace recsys::nn {

/// The gradient of one parameter. It holds only the rows that were touched, side by side, so a step costs the same
/// whatever the size of the table.
class Gradient {
 public:
  Gradient(size_t rows, size_t cols) : places_(rows, kNowhere), touched_(rows + 1), sums_(rows, cols) {}

  void clear();

  /// Touches every row. It comes before any `add` of the step.
  View<float> whole();

  /// Adds weights[i] x[i] to row rows[i], as compute::scatter_add does.
  void add(View<const float> x, const float* weights, std::span<const uint32_t> rows);

  /// Each row once.
  std::span<const uint32_t> touched() const { return {touched_.data(), count_}; }

  /// The gradient of each of `touched`.
  View<float> sums() { return sums_.view().slice(0, count_); }

 private:
  static constexpr uint32_t kNowhere = UINT32_MAX;

  std::vector<uint32_t> places_;  ///< By row: its place in `touched_` and `sums_`.
  std::vector<uint32_t> touched_;
  size_t count_ = 0;
  Matrix<float> sums_;
  std::vector<uint32_t> targets_;  ///< The places of the rows that are being added.
};

}  // namespace recsys::nn
