#pragma once

#include <cstdint>
#include <type_traits>

#include "compute/memory.hpp"
#include "compute/workers.hpp"

namespace recsys::compute {

/// The upper half of a float: the same range, with 8 bits of precision.
enum class Bf16 : uint16_t {};

/// Whether the CPU path in use multiplies Bf16 in hardware, at about twice the rate of floats.
bool has_bf16();

/// One side of a product: a matrix, or its transpose. Both sides are floats or, where `has_bf16`, both are Bf16.
struct Operand {
  template <class T>
  Operand(View<T> matrix, bool transposed = false)
      : data(matrix.data),
        rows(matrix.rows),
        cols(matrix.cols),
        stride(matrix.stride),
        is_bf16(std::is_same_v<const T, const Bf16>),
        transposed(transposed) {
    static_assert(std::is_same_v<const T, const float> || std::is_same_v<const T, const Bf16>);
  }

  const void* data;
  size_t rows;  ///< As stored, whether or not it is transposed.
  size_t cols;
  size_t stride;
  bool is_bf16;
  bool transposed;
};

inline Operand transpose(Operand operand) {
  operand.transposed = !operand.transposed;
  return operand;
}

enum class Into { kOverwrite, kAdd };

/// out = a b, or out += a b, on the calling thread. The first product of each shape costs about a millisecond more, so
/// callers keep to a few shapes.
void matmul(Operand a, Operand b, View<float> out, Into into = Into::kOverwrite);

/// The transpose of `table` times `table`.
Matrix<float> gram(View<const float> table, Workers& workers);

}  // namespace recsys::compute
