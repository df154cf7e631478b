#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace recsys::index {

/// Rounds a vector to whole multiples of one scale. Use it again and again: it keeps its memory.
class Quantizer {
 public:
  /// No code is larger in magnitude than `max_code`. Zeros pad the codes to `dims`.
  void round(std::span<const float> values, int max_code, size_t dims);

  std::vector<int8_t> codes;
  double scale = 0;
  /// Of the vector and of what rounding lost, in units of the scale.
  double length = 0;
  double error_length = 0;

 private:
  std::vector<float> exact_;
};

/// Added to the dot product of a query's codes with stored ones, this takes out the bias of those.
int32_t unbiasing_offset(std::span<const int8_t> query);

}  // namespace recsys::index
