#pragma once

#include "compute/levels.hpp"
#include "nn/tape.hpp"

/// Quantile normalisation. A feature's level is about the share of a sample that lies below it, so that any feature is
/// spread evenly over [0, 1]. A NaN is a missing value.
namespace recsys::nn {

inline constexpr size_t kScaleSegments = 24;
inline constexpr size_t kScaleRows = compute::kFirstSegment + 3 * kScaleSegments;

/// The table of scales for the columns of `sample`. Equal quantiles merge into one at their middle level. Where the
/// sample has missing values, the levels of the others start above 0, and that gap is their flag. A feature that does
/// not vary gets a column of zeros, which silences it.
Matrix<float> scales_of(View<const float> sample);

/// A constant: the standardised features and, `with_levels`, their levels, the squares of those and their roots.
Tensor normalise(Tape& tape, View<const float> features, View<const float> scales, bool with_levels);

}  // namespace recsys::nn
