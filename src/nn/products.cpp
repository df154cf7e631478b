#include "nn/products.hpp"

#include "compute/layers.hpp"
#include "compute/vectors.hpp"

namespace recsys::nn {
namespace {

using compute::Into;

size_t count_of(View<const float> matrix, std::span<const uint32_t> rows) {
  return rows.empty() ? matrix.rows : rows.size();
}

const uint32_t* data_of(std::span<const uint32_t> rows) { return rows.empty() ? nullptr : rows.data(); }

View<const float> gathered(Tape& tape, View<const float> matrix, std::span<const uint32_t> rows) {
  if (rows.empty()) return matrix;
  const View<float> copy = tape.matrix(rows.size(), matrix.cols);
  compute::gather(matrix, rows.data(), copy);
  return copy;
}

}  // namespace

Factor rows_of(Tape& tape, View<const float> matrix, std::span<const uint32_t> rows) {
  if (!tape.rounds()) return Factor::rows(gathered(tape, matrix, rows));
  const View<float> pairs = tape.matrix(count_of(matrix, rows), compute::ceil_div(matrix.cols, 2));
  for (size_t r = 0; matrix.cols % 2 != 0 && r < pairs.rows; ++r) pairs[r].back() = 0;
  const View<compute::Bf16> halves{reinterpret_cast<compute::Bf16*>(pairs.data), pairs.rows, matrix.cols,
                                   2 * pairs.cols};
  compute::gather(matrix, data_of(rows), halves);
  return Factor::rows(pairs, true);
}

Factor columns_of(Tape& tape, View<const float> matrix, std::span<const uint32_t> rows) {
  if (!tape.rounds()) return Factor::columns(gathered(tape, matrix, rows));
  const View<float> pairs = tape.matrix(compute::ceil_div(count_of(matrix, rows), 2), matrix.cols);
  compute::pair_rows(matrix, data_of(rows), count_of(matrix, rows), pairs);
  return Factor::columns(pairs, true);
}

Factor as_columns(Tape& tape, const Factor& rows) {
  const View<float> columns = tape.matrix(rows.depth, compute::round_up(rows.count, compute::kLanes));
  compute::copy_to_columns(rows, columns);
  return Factor::columns(columns, rows.paired);
}

Tensor linear(Tape& tape, Tensor x, Tensor weights, Tensor base) {
  const View<float> value = tape.matrix(x.rows(), weights.cols());
  {
    const Tape::Scope scope(tape);
    const bool has_base = base.rows() != 0;
    if (has_base)
      compute::gather({base.value.data, x.rows(), value.cols, base.rows() == 1 ? 0 : base.value.stride}, nullptr,
                      value);
    multiply(rows_of(tape, x.value), columns_of(tape, weights.value), value, has_base ? Into::kAdd : Into::kOverwrite);
  }
  const Tensor out = tape.variable(value);
  tape.on_backward([=, &tape] {
    const Tape::Scope scope(tape);
    if (base.has_gradient()) compute::add_scaled(out.gradient, nullptr, base.gradient);
    if (x.has_gradient()) {
      multiply(rows_of(tape, out.gradient), as_columns(tape, rows_of(tape, weights.value)), x.gradient, Into::kAdd);
    }
    if (weights.has_gradient()) {
      multiply(columns_of(tape, x.value), columns_of(tape, out.gradient), weights.gradient, Into::kAdd);
    }
  });
  return out;
}

}  // namespace recsys::nn
