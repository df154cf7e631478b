#include "compute/dispatch.hpp"
// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/layers.cpp"
#include <hwy/foreach_target.h>

#include "compute/lanes-inl.hpp"
#include "compute/layers.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {

/// Yields `count` rows, each of a matrix's rows standing for an equal run of them.
template <class T>
class Repeating {
 public:
  Repeating(View<T> matrix, size_t count) : row_(matrix.data), stride_(matrix.stride), run_(count / matrix.rows) {}

  HWY_INLINE T* next() {
    T* const row = row_;
    if (++used_ == run_) {
      used_ = 0;
      row_ += stride_;
    }
    return row;
  }

 private:
  T* row_;
  size_t stride_;
  size_t run_;
  size_t used_ = 0;
};

template <class Function>
HWY_INLINE void activate_with(View<const float> x, View<const float> bias, View<float> out, Function f) {
  const bool has_bias = bias.rows != 0;
  Repeating biases(has_bias ? bias : x, x.rows);
  for (size_t r = 0; r < x.rows; ++r) {
    const float* const from = x[r].data();
    const float* const shift = biases.next();
    float* const to = out[r].data();
    for_lanes(x.cols, [=](auto d, size_t i) HWY_ATTR {
      const auto value = hn::LoadU(d, from + i);
      hn::StoreU(f(d, has_bias ? hn::Add(value, hn::LoadU(d, shift + i)) : value), d, to + i);
    });
  }
}

void activate_kernel(Activation f, View<const float> x, View<const float> bias, View<float> out) {
  if (f == Activation::kIdentity) activate_with(x, bias, out, [](auto, auto v) HWY_ATTR { return v; });
  if (f == Activation::kSigmoid) activate_with(x, bias, out, [](auto d, auto v) HWY_ATTR { return sigmoid(d, v); });
  if (f == Activation::kTanh) activate_with(x, bias, out, [](auto d, auto v) HWY_ATTR { return hn::Tanh(d, v); });
  if (f == Activation::kRelu) activate_with(x, bias, out, [](auto, auto v) HWY_ATTR { return hn::ZeroIfNegative(v); });
}

void times_slope_kernel(Activation f, View<const float> out, View<float> gradient) {
  for (size_t r = 0; r < out.rows; ++r) {
    const float* const from = out[r].data();
    float* const to = gradient[r].data();
    for_lanes(out.cols, [&](auto d, size_t i) HWY_ATTR {
      const auto y = hn::LoadU(d, from + i);
      const auto one = hn::Set(d, 1);
      const auto slope = f == Activation::kRelu ? hn::IfThenElseZero(hn::Gt(y, hn::Zero(d)), one)
                                                : hn::NegMulAdd(y, y, f == Activation::kTanh ? one : y);
      hn::StoreU(hn::Mul(slope, hn::LoadU(d, to + i)), d, to + i);
    });
  }
}

void add_products_kernel(View<const float> a, View<const float> b, View<float> out) {
  const size_t count = std::max({a.rows, b.rows, out.rows});
  Repeating lefts(a, count);
  Repeating rights(b, count);
  Repeating sums(out, count);
  for (size_t r = 0; r < count; ++r) {
    const float* const left = lefts.next();
    const float* const right = rights.next();
    float* const sum = sums.next();
    for_lanes(out.cols, [&](auto d, size_t i) HWY_ATTR {
      hn::StoreU(hn::MulAdd(hn::LoadU(d, left + i), hn::LoadU(d, right + i), hn::LoadU(d, sum + i)), d, sum + i);
    });
  }
}

/// Adds multiples of one row to many. The row is held in registers, a strip at a time; returns the columns done.
size_t scatter_row_kernel(std::span<const float> x, const float* weights, std::span<const uint32_t> rows,
                          View<float> table) {
  constexpr hn::CappedTag<float, kLanes> kWide;
  constexpr size_t kWidth = hn::MaxLanes(kWide);
  constexpr size_t kVectors = 4;
  size_t col = 0;
  for (; col + kVectors * kWidth <= x.size(); col += kVectors * kWidth) {
    hn::Vec<decltype(kWide)> strip[kVectors];
    for (size_t v = 0; v < kVectors; ++v) strip[v] = hn::LoadU(kWide, &x[col + v * kWidth]);
    for (size_t i = 0; i < rows.size(); ++i) {
      float* const sum = table[rows[i]].data() + col;
      const auto weight = hn::Set(kWide, weights[i]);
      for (size_t v = 0; v < kVectors; ++v) {
        hn::StoreU(hn::MulAdd(weight, strip[v], hn::LoadU(kWide, sum + v * kWidth)), kWide, sum + v * kWidth);
      }
    }
  }
  return col;
}

/// With null `rows`, walks `out` by groups.
void add_scaled_kernel(View<const float> x, const float* weights, const uint32_t* rows, size_t count, View<float> out) {
  Repeating terms(x, count);
  Repeating sums(out, count);
  for (size_t r = 0; r < count; ++r) {
    const float* const term = terms.next();
    float* const sum = rows != nullptr ? out[rows[r]].data() : sums.next();
    const float weight = weights != nullptr ? weights[r] : 1;
    for_lanes(x.cols, [=](auto d, size_t i) HWY_ATTR {
      hn::StoreU(hn::MulAdd(hn::Set(d, weight), hn::LoadU(d, term + i), hn::LoadU(d, sum + i)), d, sum + i);
    });
  }
}

void dot_each_kernel(View<const float> x, View<const float> y, float* out) {
  constexpr hn::CappedTag<float, kLanes> kWide;
  Repeating rights(y, x.rows);
  for (size_t r = 0; r < x.rows; ++r) {
    const float* const left = x[r].data();
    const float* const right = rights.next();
    auto sums = hn::Zero(kWide);
    size_t i = 0;
    for (; i + hn::MaxLanes(kWide) <= x.cols; i += hn::MaxLanes(kWide)) {
      sums = hn::MulAdd(hn::LoadU(kWide, left + i), hn::LoadU(kWide, right + i), sums);
    }
    float sum = hn::GetLane(hn::SumOfLanes(kWide, sums));
    for (; i < x.cols; ++i) sum += left[i] * right[i];
    out[r] = sum;
  }
}

template <class T>
HWY_INLINE void gather_as(View<const float> table, const uint32_t* rows, View<T> out) {
  const size_t ahead = out.cols <= 2 * kLanes ? 6 * kAhead : kAhead;  // Short rows go by sooner than memory answers.
  for (size_t r = 0; r < out.rows; ++r) {
    const float* const from = table[rows != nullptr ? rows[r] : r].data();
    if (rows != nullptr && r + ahead < out.rows) prefetch(table[rows[r + ahead]]);
    T* const to = out[r].data();
    for_lanes(out.cols, [=](auto d, size_t i) HWY_ATTR {
      if constexpr (std::is_same_v<T, float>) {
        hn::StoreU(hn::LoadU(d, from + i), d, to + i);
      } else {
        const hn::RebindToUnsigned<decltype(d)> words;
        const hn::Rebind<uint16_t, decltype(d)> halves;
        const auto rounded = hn::Add(hn::BitCast(words, hn::LoadU(d, from + i)), hn::Set(words, 0x8000));
        hn::StoreU(hn::TruncateTo(halves, hn::ShiftRight<16>(rounded)), halves, reinterpret_cast<uint16_t*>(to + i));
      }
    });
  }
}

void gather_kernel(View<const float> table, const uint32_t* rows, View<float> out) { gather_as(table, rows, out); }
void gather_bf16_kernel(View<const float> table, const uint32_t* rows, View<Bf16> out) { gather_as(table, rows, out); }

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(activate_kernel);
HWY_EXPORT(times_slope_kernel);
HWY_EXPORT(add_products_kernel);
HWY_EXPORT(scatter_row_kernel);
HWY_EXPORT(add_scaled_kernel);
HWY_EXPORT(dot_each_kernel);
HWY_EXPORT(gather_kernel);
HWY_EXPORT(gather_bf16_kernel);

namespace {

/// Where `all` are of one shape and have no gaps, each becomes one row, which the kernels take a register at a time.
void lay_flat(auto&... all) {
  const size_t rows = std::max({all.rows...});
  const size_t cols = std::max({all.cols...});
  if (((all.rows == 0 || (all.rows == rows && all.cols == cols && all.stride == cols)) && ...)) {
    ((all = {all.data, std::min<size_t>(all.rows, 1), all.rows * all.cols}), ...);
  }
}

}  // namespace

void activate(Activation f, View<const float> x, View<const float> bias, View<float> out) {
  lay_flat(x, bias, out);
  RECSYS_DISPATCH(activate_kernel)(f, x, bias, out);
}

void times_slope(Activation f, View<const float> out, View<float> gradient) {
  lay_flat(out, gradient);
  if (f != Activation::kIdentity) RECSYS_DISPATCH(times_slope_kernel)(f, out, gradient);
}

void add_products(View<const float> a, View<const float> b, View<float> out) {
  lay_flat(a, b, out);
  RECSYS_DISPATCH(add_products_kernel)(a, b, out);
}

void add_scaled(View<const float> x, const float* weights, View<float> out) {
  if (weights == nullptr) lay_flat(x, out);
  RECSYS_DISPATCH(add_scaled_kernel)(x, weights, nullptr, std::max(x.rows, out.rows), out);
}

void scatter_add(View<const float> x, const float* weights, std::span<const uint32_t> rows, View<float> table) {
  // Strips would cut a wide row's stream into pieces that the prefetcher cannot follow.
  const bool by_strips = x.rows == 1 && weights != nullptr && x.cols <= 8 * kLanes;
  const size_t done = by_strips ? RECSYS_DISPATCH(scatter_row_kernel)(x[0], weights, rows, table) : 0;
  if (done == x.cols) return;
  const auto rest = [&](auto matrix) { return matrix.block(0, done, matrix.rows, x.cols - done); };
  RECSYS_DISPATCH(add_scaled_kernel)(rest(x), weights, rows.data(), rows.size(), rest(table));
}

void dot_each(View<const float> x, View<const float> y, float* out) { RECSYS_DISPATCH(dot_each_kernel)(x, y, out); }

void gather(View<const float> table, const uint32_t* rows, View<float> out) {
  if (rows == nullptr) lay_flat(table, out);
  RECSYS_DISPATCH(gather_kernel)(table, rows, out);
}

void gather(View<const float> table, const uint32_t* rows, View<Bf16> out) {
  if (rows == nullptr) lay_flat(table, out);
  RECSYS_DISPATCH(gather_bf16_kernel)(table, rows, out);
}

}  // namespace recsys::compute
#endif
