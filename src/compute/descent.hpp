#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

/// The SIMD kernel that moves weights against their gradient.
namespace recsys::compute {

/// Each one's number is how many floats it remembers for a weight. They start as zeros.
enum class Method : size_t { kSgd = 0, kAdaGrad = 1, kAdam = 2 };

struct Descent {
  Method method;
  float rate;
  int64_t step;  ///< From 1. Adam corrects its moments by it.
};

struct RowStep {
  float* weights;
  float* memory;
  const float* gradient;
  const float* more = nullptr;  ///< Unless null, a second term of the gradient.
  float decay = 0;              ///< This times the weights is added to the gradient.
};

/// Takes one step on each of some distinct rows of `cols` weights.
void descend(const Descent& descent, std::span<const RowStep> rows, size_t cols);

}  // namespace recsys::compute
