#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

/// The SIMD kernel that moves weights against their gradient.
namespace recsys::compute {

/// Each one's number is how many floats it remembers for a weight, momentum aside. They start as zeros.
enum class Method : size_t { kSgd = 0, kAdaGrad = 1, kAdam = 2 };

/// What steadies the steps.
struct Damping {
  /// The floats that `method` remembers for a weight.
  size_t memory(Method method) const { return static_cast<size_t>(method) + (carries(method) ? 1 : 0); }
  bool carries(Method method) const { return momentum != 0 && method != Method::kAdam; }

  float momentum = 0;      ///< The share of a row's last step that joins its next. Adam has a momentum of its own.
  float epsilon = 1e-12F;  ///< Added under the square root: gradients well below its root move a weight little.
};

struct Descent {
  Method method;
  float rate;
  int64_t step;  ///< From 1. Adam corrects its moments by it.
  Damping damping;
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
