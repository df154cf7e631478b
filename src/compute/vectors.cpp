#include "compute/dispatch.hpp"
// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "compute/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kLanes>;
using Vector = hn::Vec<Floats>;
constexpr Floats kFloats;
constexpr size_t kWidth = hn::MaxLanes(kFloats);

/// out[r] = rows[r] . x. A row's result does not depend on how many rows share the call.
template <size_t kRows>
HWY_INLINE void dot_block(const float* const* rows, const float* x, size_t size, float* out) {
  Vector sums[kRows];
  for (Vector& sum : sums) sum = hn::Zero(kFloats);
  size_t i = 0;
  for (; i + kWidth <= size; i += kWidth) {
    const Vector part = hn::LoadU(kFloats, x + i);
    for (size_t r = 0; r < kRows; ++r) sums[r] = hn::MulAdd(hn::LoadU(kFloats, rows[r] + i), part, sums[r]);
  }
  for (size_t r = 0; r < kRows; ++r) out[r] = hn::GetLane(hn::SumOfLanes(kFloats, sums[r]));
  for (; i < size; ++i) {
    for (size_t r = 0; r < kRows; ++r) out[r] += rows[r][i] * x[i];
  }
}

float dot_kernel(const float* a, const float* b, size_t size) {
  float sum = 0;
  dot_block<1>(&a, b, size, &sum);
  return sum;
}

void dot_rows_kernel(View<const float> table, const uint32_t* rows, size_t count, const float* x, float* out) {
  constexpr size_t kRows = 4;
  size_t i = 0;
  for (; i + kRows <= count; i += kRows) {
    const float* block[kRows];
    for (size_t r = 0; r < kRows; ++r) block[r] = table[rows[i + r]].data();
    dot_block<kRows>(block, x, table.cols, out + i);
  }
  for (; i < count; ++i) out[i] = dot_kernel(table[rows[i]].data(), x, table.cols);
}

void scale_add_kernel(float a, const float* x, float b, float* y, size_t size) {
  size_t i = 0;
  for (; i + kWidth <= size; i += kWidth) {
    const Vector scaled = hn::Mul(hn::Set(kFloats, b), hn::LoadU(kFloats, y + i));
    hn::StoreU(hn::MulAdd(hn::Set(kFloats, a), hn::LoadU(kFloats, x + i), scaled), kFloats, y + i);
  }
  for (; i < size; ++i) y[i] = a * x[i] + b * y[i];
}

/// Adds up the columns from `col` on, in strips of `kVectors` registers, and leaves the rest to narrower strips.
template <size_t kVectors, class RowAt>
HWY_INLINE void add_strips(RowAt row_at, size_t count, const float* weights, size_t col, size_t cols, float* out) {
  for (; col + kVectors * kWidth <= cols; col += kVectors * kWidth) {
    Vector sums[kVectors];
    for (size_t v = 0; v < kVectors; ++v) sums[v] = hn::LoadU(kFloats, out + col + v * kWidth);
    for (size_t i = 0; i < count; ++i) {
      const float* const row = row_at(i) + col;
      const Vector weight = hn::Set(kFloats, weights[i]);
      for (size_t v = 0; v < kVectors; ++v) sums[v] = hn::MulAdd(weight, hn::LoadU(kFloats, row + v * kWidth), sums[v]);
    }
    for (size_t v = 0; v < kVectors; ++v) hn::StoreU(sums[v], kFloats, out + col + v * kWidth);
  }
  if constexpr (kVectors > 1) {
    add_strips<kVectors / 2>(row_at, count, weights, col, cols, out);
  } else {
    for (; col < cols; ++col) {
      for (size_t i = 0; i < count; ++i) out[col] += weights[i] * row_at(i)[col];
    }
  }
}

/// With null `rows`, takes every row in order.
void add_rows_kernel(View<const float> table, const uint32_t* rows, size_t count, const float* weights, float* out) {
  // Wide rows are taken a few at a time, so that each is a stream that the prefetcher can follow.
  const size_t group = table.cols > 32 * kLanes ? 8 : count;
  for (size_t first = 0; first < count; first += group) {
    const auto row_at = [&](size_t i) { return table[rows != nullptr ? rows[first + i] : first + i].data(); };
    add_strips<8>(row_at, std::min(group, count - first), weights + first, 0, table.cols, out);
  }
}

void add_errors_kernel(View<const float> table, const uint32_t* rows, size_t count, const float* weights,
                       const float* x, float target, float* out) {
  // Each run of rows is still in the first-level cache when it is read the second time.
  constexpr size_t kRun = 32;
  float errors[kRun];
  for (size_t first = 0; first < count; first += kRun) {
    const size_t size = std::min(kRun, count - first);
    dot_rows_kernel(table, rows + first, size, x, errors);
    for (size_t i = 0; i < size; ++i) errors[i] = weights[first + i] * (errors[i] - target);
    add_rows_kernel(table, rows + first, size, errors, out);
  }
}

size_t find_at_least_kernel(const float* values, size_t size, float threshold) {
  size_t i = 0;
  for (; i + kWidth <= size; i += kWidth) {
    const auto passing = hn::Ge(hn::LoadU(kFloats, values + i), hn::Set(kFloats, threshold));
    if (!hn::AllFalse(kFloats, passing)) return i + hn::FindFirstTrue(kFloats, passing);
  }
  for (; i < size; ++i) {
    if (values[i] >= threshold) break;
  }
  return i;
}

bool all_finite_kernel(const float* values, size_t size) {
  // Zero times a finite number is zero, and times any other is NaN.
  Vector poison = hn::Zero(kFloats);
  size_t i = 0;
  for (; i + kWidth <= size; i += kWidth)
    poison = hn::MulAdd(hn::LoadU(kFloats, values + i), hn::Zero(kFloats), poison);
  float sum = hn::GetLane(hn::SumOfLanes(kFloats, poison));
  for (; i < size; ++i) sum += values[i] * 0;
  return sum == 0;
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(dot_kernel);
HWY_EXPORT(dot_rows_kernel);
HWY_EXPORT(scale_add_kernel);
HWY_EXPORT(add_rows_kernel);
HWY_EXPORT(add_errors_kernel);
HWY_EXPORT(find_at_least_kernel);
HWY_EXPORT(all_finite_kernel);

float dot(std::span<const float> a, std::span<const float> b) {
  return RECSYS_DISPATCH(dot_kernel)(a.data(), b.data(), a.size());
}

void scale_add(float a, std::span<const float> x, float b, std::span<float> y) {
  RECSYS_DISPATCH(scale_add_kernel)(a, x.data(), b, y.data(), x.size());
}

void add_rows(View<const float> table, std::span<const uint32_t> rows, const float* weights, float* out) {
  RECSYS_DISPATCH(add_rows_kernel)(table, rows.data(), rows.size(), weights, out);
}

void add_all_rows(View<const float> table, const float* weights, float* out) {
  RECSYS_DISPATCH(add_rows_kernel)(table, nullptr, table.rows, weights, out);
}

void dot_rows(View<const float> table, std::span<const uint32_t> rows, const float* x, float* out) {
  RECSYS_DISPATCH(dot_rows_kernel)(table, rows.data(), rows.size(), x, out);
}

void add_errors_times_rows(View<const float> table, std::span<const uint32_t> rows, const float* weights,
                           const float* x, float target, float* out) {
  RECSYS_DISPATCH(add_errors_kernel)(table, rows.data(), rows.size(), weights, x, target, out);
}

size_t find_at_least(std::span<const float> values, float threshold) {
  return RECSYS_DISPATCH(find_at_least_kernel)(values.data(), values.size(), threshold);
}

bool all_finite(std::span<const float> values) {
  return RECSYS_DISPATCH(all_finite_kernel)(values.data(), values.size());
}

}  // namespace recsys::compute
#endif
