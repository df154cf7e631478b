#pragma once

#include <span>

#include "compute/losses.hpp"
#include "nn/tables.hpp"
#include "nn/tape.hpp"

/// Operations that add to the tape's loss. A loss is a sum, never a mean, so the shards of a batch simply add up.
namespace recsys::nn {

using compute::Loss;

/// `scores` is one column, with a label for each row.
void pointwise_loss(Tape& tape, Loss loss, Tensor scores, std::span<const float> labels);

/// `scores` is one column, in groups of `group` rows. The first of a group should beat each of the others by 1.
void pairwise_loss(Tape& tape, Loss loss, Tensor scores, size_t group);

/// Minus the log of softmax(x[i] . table) at each row of list i, times that row's value.
///
/// Where the table is much longer than `samples`, only the listed rows and at least that many random others are scored.
/// The others are weighted to stand for all that were left out, so the softmax's denominator is right on average.
void softmax_loss(Tape& tape, Tensor x, const Parameter& table, const Lists& targets, size_t samples);

}  // namespace recsys::nn
