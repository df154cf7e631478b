#pragma once

#include "compute/memory.hpp"
#include "models/training.hpp"

/// What the linear models of the graph of likes share.
namespace recsys::models {

/// The likes of as many items as the option "max_items" allows. A note says if any were left out.
data::Interactions likes_of_top_items(Training& training);

/// Replaces each entry by one over the roots of its column's degree, and of its row's to the power of
/// `activity_discount`.
void normalise(data::Sparse& likes, std::span<const uint32_t> degrees, double activity_discount);

/// Sets the rows of `out` from `begin` up to `end` to those of sparse times dense.
void multiply_rows(const data::Sparse& sparse, compute::View<const float> dense, compute::View<float> out, size_t begin,
                   size_t end);

}  // namespace recsys::models
