#pragma once

#include "compute/cells.hpp"
#include "nn/packing.hpp"
#include "nn/tape.hpp"

/// Operations that carry a state along packed sequences.
///
/// States start as zeros or, if `carried` is given, as its rows, one for each sequence; each row is then replaced by
/// the last state of its sequence. No gradient passes through it.
namespace recsys::nn {

/// The hidden state after each step. `inputs` is a variable with what each step's input adds to the cell's gates, bias
/// included, and `weights` takes a hidden state to what that adds.
Tensor recur(Tape& tape, const compute::Cell& cell, Packing packing, Tensor inputs, Tensor weights,
             View<float> carried = {});

/// One step from the states `before`, a variable that does get a gradient, of a cell whose whole state is hidden.
Tensor advance(Tape& tape, const compute::Cell& cell, Tensor inputs, Tensor weights, Tensor before);

/// out[t] = x[t] + discount out[t - 1]
Tensor discounted_sums(Tape& tape, Packing packing, Tensor x, float discount, View<float> carried = {});

}  // namespace recsys::nn
