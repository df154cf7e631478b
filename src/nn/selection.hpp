#pragma once

#include <span>

#include "nn/tape.hpp"

/// Operations that choose among the rows or the columns of a variable. What they are given must last until the backward
/// pass.
namespace recsys::nn {

/// out[i] = x[rows[i]]
Tensor take_rows(Tape& tape, Tensor x, std::span<const uint32_t> rows);

/// The softmax of the first `counts[i]` columns of row i, and zeros after them. A single count serves every row. Rows
/// fill whole registers.
Tensor softmax(Tape& tape, Tensor scores, std::span<const uint32_t> counts);

/// `values` has a group of rows for each of `counts`, a whole number of registers long, and `scores` is a column beside
/// it. Each result is the mean of the first rows of a group, weighted by the softmax of their scores.
Tensor pool(Tape& tape, Tensor values, Tensor scores, std::span<const uint32_t> counts);

}  // namespace recsys::nn
