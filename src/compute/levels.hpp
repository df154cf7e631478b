#pragma once

#include "compute/memory.hpp"

/// The SIMD kernel that brings features of any scale into a network's range. Each lane follows one feature.
namespace recsys::compute {

/// The rows of a table of scales, which has a column for each feature. From kFirstSegment on, every three rows are a
/// segment of a rising, piecewise linear function: where it starts, its slope, and its height.
enum ScaleRow : size_t { kMean, kInverseSpread, kLowestLevel, kFirstSegment };

/// The first `x.cols` columns of `out` get (x - mean) / spread, bounded. If it has four times as many, the others get
/// the function's level, its square and its root. A NaN gives zeros.
void normalise(View<const float> x, View<const float> scales, View<float> out);

}  // namespace recsys::compute
