#pragma once

#include "nn/packing.hpp"
#include "nn/tape.hpp"

/// Causal attention over packed sequences: each step gets a mean of the values of its sequence up to itself, weighted
/// by a softmax of scores. All the operands are variables. For one new step of a live sequence, the packing holds that
/// step alone, the keys and the values also have a row for each earlier step, and there is no backward pass.
namespace recsys::nn {

struct Attended {
  Tensor queries;
  Tensor keys;
  Tensor values;
};

/// A score is query . key / sqrt(width) - ln(1 + the steps between them).
Tensor attend_by_dots(Tape& tape, Packing packing, const Attended& all);

/// A score is weights . sigmoid(query + key). `weights` is one row, which fills whole registers.
Tensor attend_by_sums(Tape& tape, Packing packing, const Attended& all, Tensor weights);

}  // namespace recsys::nn
