#pragma once

#include <span>

#include "compute/products.hpp"
#include "nn/layers.hpp"

/// Products whose number of rows changes from batch to batch: see compute/products.hpp.
namespace recsys::nn {

using compute::Factor;

/// The rows or the columns of a matrix, in the precision of the tape's products. With `rows`, of those rows alone.
Factor rows_of(Tape& tape, View<const float> matrix, std::span<const uint32_t> rows = {});
Factor columns_of(Tape& tape, View<const float> matrix, std::span<const uint32_t> rows = {});

/// Rows, laid out for the right side of a product. Vectors of zeros fill up the last register.
Factor as_columns(Tape& tape, const Factor& rows);

/// x weights + base. The base is one row, such as a bias, or has a row for each of x, or is left out.
Tensor linear(Tape& tape, Tensor x, Tensor weights, Tensor base = {});

inline Tensor linear(Tape& tape, Tensor x, const Layer& layer) {
  return linear(tape, x, tape.read(layer.weights), tape.read(layer.bias));
}

}  // namespace recsys::nn
