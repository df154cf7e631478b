#pragma once

#include <cstdint>

#include "compute/memory.hpp"

/// SIMD kernels for dropout and layer normalisation.
namespace recsys::compute {

/// out = base + x, with each element of x zeroed at the chance `rate` and the others scaled up to keep the mean. Which
/// are zeroed follows from `seed` and their places alone. `base` may have no rows, or be `out`.
void drop(View<const float> x, float rate, uint32_t seed, View<const float> base, View<float> out);

/// A layer normalisation, which keeps between its two directions what the second needs. Rows fill whole registers.
struct Normalization {
  /// out = standard (1 + gain) + bias
  void forward(View<const float> x, const float* bias, View<float> out) const;
  /// Adds to the three gradients what follows from that of the output.
  void backward(View<const float> given, View<float> of_x, float* of_gain, float* of_bias) const;

  const float* gain;
  View<float> standard;  ///< Each row of x less its mean, times its scale.
  float* scales;         ///< One over the standard deviation of each row.
};

}  // namespace recsys::compute
