#pragma once

#include <span>

/// SIMD kernels for losses, each with its gradient.
namespace recsys::compute {

/// Of a score s and a label y. The last two take labels of 1 and 0, and t = 2y - 1.
enum class Loss {
  kSquare,    ///< (s - y)^2
  kLogistic,  ///< ln(1 + e^-ts), which is also the cross-entropy of sigmoid(s).
  kHinge,     ///< max(0, 1 - ts)
};

/// Returns the sum of the losses, and adds the slope of each to `gradient`.
float sum_losses(Loss loss, std::span<const float> scores, const float* labels, float* gradient);

/// Replaces `scores` by their softmax times `total`, and returns the log of the sum of their exponentials.
float softmax(std::span<float> scores, float total);

}  // namespace recsys::compute
