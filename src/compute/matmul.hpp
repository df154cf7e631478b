#pragma once

#include "compute/memory.hpp"
#include "compute/workers.hpp"

namespace recsys::compute {

/// One side of a product: a matrix, or its transpose.
struct Operand {
  Operand(View<const float> matrix, bool transposed = false) : matrix(matrix), transposed(transposed) {}
  Operand(View<float> matrix) : matrix(matrix) {}

  View<const float> matrix;
  bool transposed = false;
};

inline Operand transpose(View<const float> matrix) { return {matrix, true}; }

enum class Into { kOverwrite, kAdd };

/// out = a b, or out += a b, on the calling thread. The first product of each shape costs about a millisecond more, so
/// callers keep to a few shapes.
void matmul(Operand a, Operand b, View<float> out, Into into = Into::kOverwrite);

/// The transpose of `table` times `table`.
Matrix<float> gram(View<const float> table, Workers& workers);

}  // namespace recsys::compute
