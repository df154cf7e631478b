#include "index/quantizer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "compute/code_scan.hpp"
#include "compute/vectors.hpp"

namespace recsys::index {

// The loops are simple enough for the compiler to vectorise.
void Quantizer::round(std::span<const float> values, int max_code, size_t dims) {
  // The bits of magnitudes compare as the magnitudes do.
  int32_t largest = 0;
  for (const float value : values) largest = std::max(largest, std::bit_cast<int32_t>(std::abs(value)));
  scale = static_cast<double>(std::bit_cast<float>(largest)) / max_code;
  const double inverse = scale > 0 ? 1 / scale : 0;
  exact_.assign(dims, 0);
  codes.resize(dims);
  std::ranges::transform(values, exact_.begin(), [=](float value) { return static_cast<float>(value * inverse); });
  std::ranges::transform(exact_, codes.begin(), [](float exact) {
    return static_cast<int8_t>(static_cast<int>(exact + (compute::kCodeBias + 0.5F)) - compute::kCodeBias);
  });
  length = std::sqrt(compute::dot(exact_, exact_));
  std::ranges::transform(exact_, codes, exact_.begin(), std::minus());
  error_length = std::sqrt(compute::dot(exact_, exact_));
}

int32_t unbiasing_offset(std::span<const int8_t> query) {
  return -compute::kCodeBias * std::accumulate(query.begin(), query.end(), 0);
}

}  // namespace recsys::index
