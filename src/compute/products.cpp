#include "compute/dispatch.hpp"
// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/products.cpp"
#include <hwy/foreach_target.h>

#include "compute/lanes-inl.hpp"
#include "compute/products.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {

constexpr bool kIsAvx512 = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL;
/// A tile of the result stays in registers, beside one row of the right side.
constexpr size_t kTileRows = 6;
constexpr size_t kNarrowTileRows = 8;  // Fewer sums would wait for one another.
constexpr size_t kTileVectors = kIsAvx512 ? 4 : 2;
/// So many words of a strip of the right side stay in the first-level cache while all rows pass by.
constexpr size_t kDepth = 96;

template <bool kPaired, class Vector>
HWY_INLINE Vector add_product(Vector a, Vector b, Vector sum) {
  if constexpr (kPaired) {
    // Highway 1.0.3 has neither this operation nor a target whose flags allow the intrinsic.
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
  } else {
    return hn::MulAdd(a, b, sum);
  }
}

/// Works out a strip of `out` that is `kVectors` wide from `row` down, and leaves the last rows to one lower tile.
template <bool kPaired, size_t kRows, size_t kVectors, class D>
HWY_NOINLINE void multiply_strip(D d, const Factor& left, const Factor& right, const View<float>& out, size_t row,
                                 Into into) {
  constexpr size_t kWidth = hn::MaxLanes(D());
  for (; row + kRows <= out.rows; row += kRows) {
    hn::Vec<D> sums[kRows * kVectors];
    const auto place = [&](size_t i) { return out[row + i / kVectors].data() + i % kVectors * kWidth; };
#pragma GCC unroll 24
    for (size_t i = 0; i < kRows * kVectors; ++i) sums[i] = into == Into::kAdd ? hn::LoadU(d, place(i)) : hn::Zero(d);
    const float* a = left.data + row * left.vector_stride;
    const float* b = right.data;
    for (size_t word = 0; word < left.depth; ++word, a += left.word_stride, b += right.word_stride) {
#pragma GCC unroll 24
      for (size_t i = 0; i < kRows * kVectors; ++i) {
        sums[i] = add_product<kPaired>(hn::Set(d, a[i / kVectors * left.vector_stride]),
                                       hn::LoadU(d, b + i % kVectors * kWidth), sums[i]);
      }
    }
#pragma GCC unroll 24
    for (size_t i = 0; i < kRows * kVectors; ++i) hn::StoreU(sums[i], d, place(i));
  }
  if constexpr (kRows > 1) {
    if (row < out.rows) multiply_strip<kPaired, kRows - 1, kVectors>(d, left, right, out, row, into);
  }
}

/// Covers the columns of `out` with strips, and leaves the last to narrower ones.
template <bool kPaired, size_t kVectors, class D>
HWY_INLINE void multiply_strips(D d, const Factor& left, Factor right, View<float> out, Into into) {
  constexpr size_t kStrip = kVectors * hn::MaxLanes(D());
  for (; out.cols >= kStrip; out = out.block(0, kStrip, out.rows, out.cols - kStrip), right.data += kStrip) {
    multiply_strip<kPaired, kVectors == 1 ? kNarrowTileRows : kTileRows, kVectors>(d, left, right, out, 0, into);
  }
  if constexpr (kVectors > 1) {
    multiply_strips<kPaired, kVectors - 1>(d, left, right, out, into);
  } else if constexpr (kStrip > 1) {
    multiply_strips<kPaired, 1>(hn::CappedTag<float, 1>(), left, right, out, into);
  }
}

void multiply_kernel(Factor left, Factor right, View<float> out, Into into) {
  constexpr hn::CappedTag<float, kLanes> kWide;
  const size_t depth = left.depth;
  for (size_t done = 0, parts = ceil_div(depth, kDepth); parts > 0; done += left.depth, --parts, into = Into::kAdd) {
    left.depth = (depth - done) / parts;
    if (left.paired) {
      multiply_strips<kIsAvx512, kTileVectors>(kWide, left, right, out, into);
    } else {
      multiply_strips<false, kTileVectors>(kWide, left, right, out, into);
    }
    left.data += left.depth * left.word_stride;
    right.data += left.depth * right.word_stride;
  }
}

void pair_rows_kernel(View<const float> table, const uint32_t* rows, size_t count, View<float> out) {
  const auto row_at = [=](size_t i) { return table[rows != nullptr ? rows[i] : i].data(); };
  for (size_t r = 0; r < count; r += 2) {
    const float* const low = row_at(r);
    const float* const high = row_at(std::min(r + 1, count - 1));
    const uint32_t high_bits = r + 1 < count ? 0xFFFF0000 : 0;
    float* const to = out[r / 2].data();
    for_lanes(out.cols, [=](auto d, size_t i) HWY_ATTR {
      const hn::RebindToUnsigned<decltype(d)> words;
      const auto rounded = [=](const float* from) HWY_ATTR {
        return hn::Add(hn::BitCast(words, hn::LoadU(d, from + i)), hn::Set(words, 0x8000));
      };
      const auto pairs = hn::OrAnd(hn::ShiftRight<16>(rounded(low)), rounded(high), hn::Set(words, high_bits));
      hn::StoreU(hn::BitCast(d, pairs), d, to + i);
    });
  }
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(multiply_kernel);
HWY_EXPORT(pair_rows_kernel);

void multiply(const Factor& left, const Factor& right, View<float> out, Into into) {
  RECSYS_DISPATCH(multiply_kernel)(left, right, out, into);
}

void pair_rows(View<const float> table, const uint32_t* rows, size_t count, View<float> out) {
  RECSYS_DISPATCH(pair_rows_kernel)(table, rows, count, out);
}

void copy_to_columns(const Factor& vectors, View<float> out) {
  // A cache line's worth of vectors at a time, so that both sides are read and written in whole lines.
  for (size_t first = 0; first < out.cols; first += kLanes) {
    const size_t end = std::min(out.cols, first + kLanes);
    const size_t filled = std::clamp(vectors.count, first, end);
    for (size_t word = 0; word < vectors.depth; ++word) {
      const float* const from = vectors.data + word * vectors.word_stride;
      float* const to = out[word].data();
      for (size_t i = first; i < filled; ++i) to[i] = from[i * vectors.vector_stride];
      std::fill(to + filled, to + end, 0.0F);
    }
  }
}

}  // namespace recsys::compute
#endif
