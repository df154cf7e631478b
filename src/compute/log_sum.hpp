#pragma once

#include <span>

namespace recsys::compute {

/// The log of the sum of the exponentials, to about five digits: what a softmax divides by, without the softmax.
float log_sum_exp(std::span<const float> values);

}  // namespace recsys::compute
