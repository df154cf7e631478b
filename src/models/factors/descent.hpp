#pragma once

#include "compute/memory.hpp"
#include "models/training.hpp"
#include "store/weights.hpp"

/// What the factor models that are trained by gradient descent share.
namespace recsys::models {

/// Refuses a single visitor, who has no one to learn from.
void require_company(const Training& training, const data::Interactions& interactions);

/// The likes, if some visitor has an item that they did not like, for their likes to be ranked above.
data::Interactions likes_to_rank(const Training& training);

/// The width of a table in training. The columns past `factors` start as zeros, and so stay zeros.
size_t padded(size_t factors);

/// Vectors of about the given length.
compute::Matrix<float> random_factors(size_t rows, size_t factors, float length, Random random);

/// The first `rows` of a table as it is served: its factors, then `extra` columns for the caller to fill, then zeros.
compute::Matrix<float> widened(compute::View<const float> table, size_t rows, size_t factors, size_t extra);

/// The tables that a VectorModel loads, with their ids.
store::Weights vector_weights(const Training& training, const data::Interactions& interactions,
                              compute::Matrix<float> items, compute::Matrix<float> users);

/// Declares "decay", which `descend` reads.
Option decay_option();

/// Runs `epoch(rate, random)` for the option "epochs", at a rate that starts at "learning_rate" and shrinks by "decay".
/// It keeps to the budget, and stops with an error as soon as the vectors of `watched` blow up.
void descend(Training& training, compute::View<const float> watched, FunctionRef<void(float, Random)> epoch);

}  // namespace recsys::models
