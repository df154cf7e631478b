#include "compute/dispatch.hpp"
// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/code_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <bit>
#include <cstring>

#include "compute/code_scan.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Ints = hn::CappedTag<int32_t, 16>;
using Sums = hn::Vec<Ints>;
constexpr Ints kInts;
constexpr hn::Rebind<float, Ints> kFloats;
constexpr size_t kWidth = hn::MaxLanes(kInts);

/// Adds to each lane the dot product of its four unsigned `codes` with its four signed `query` bytes. Highway 1.0.3 has
/// no such operation.
HWY_INLINE Sums add_quads(Sums sums, Sums codes, Sums query) {
#if HWY_TARGET == HWY_AVX3_DL
  // That version also leaves VNNI out of this target's compiler flags, so the intrinsic would not compile.
  asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(codes.raw), "v"(query.raw));
  return sums;
#elif HWY_TARGET == HWY_AVX3
  return hn::Add(sums, Sums{_mm512_madd_epi16(_mm512_maddubs_epi16(codes.raw, query.raw), _mm512_set1_epi16(1))});
#elif HWY_TARGET == HWY_AVX2
  return hn::Add(sums, Sums{_mm256_madd_epi16(_mm256_maddubs_epi16(codes.raw, query.raw), _mm256_set1_epi16(1))});
#elif HWY_TARGET == HWY_SSE4
  return hn::Add(sums, Sums{_mm_madd_epi16(_mm_maddubs_epi16(codes.raw, query.raw), _mm_set1_epi16(1))});
#else
  for (int shift = 0; shift < 32; shift += 8) {
    const Sums code = hn::And(hn::ShiftRightSame(codes, shift), hn::Set(kInts, 0xFF));
    sums = hn::Add(sums, hn::Mul(code, hn::ShiftRight<24>(hn::ShiftLeftSame(query, 24 - shift))));
  }
  return sums;
#endif
}

int max_query_code_kernel() { return HWY_TARGET == HWY_AVX3_DL ? kMaxCode : kMaxCode / 2; }

size_t scan_codes_kernel(const CodeScan& scan, size_t begin, size_t end, float threshold, uint32_t* positions) {
  // A step takes enough registers to hide the instructions' latency, and few enough to spill none.
  constexpr size_t kRegisters = std::min<size_t>(8, kBlockVectors / kWidth);
  constexpr size_t kCacheLine = 64;
  constexpr size_t kAhead = 8192;
  const size_t dims = scan.dims;
  size_t found = 0;
  for (size_t first = begin; first < end; first += kRegisters * kWidth) {
    const uint8_t* const codes = scan.codes + code_offset(first, 0, dims);
    Sums sums[kRegisters];
    for (Sums& sum : sums) sum = hn::Set(kInts, scan.offset);
    for (size_t dim = 0; dim < dims; dim += kCodeGroup) {
      int32_t quad = 0;
      std::memcpy(&quad, scan.query + dim, sizeof quad);
      const Sums query = hn::Set(kInts, quad);
      for (size_t r = 0; r < kRegisters; ++r) {
        const uint8_t* const part = codes + dim * kBlockVectors + r * kWidth * kCodeGroup;
        if (r * kWidth * kCodeGroup % kCacheLine == 0) __builtin_prefetch(part + kAhead);
        sums[r] = add_quads(sums[r], hn::Load(kInts, reinterpret_cast<const int32_t*>(part)), query);
      }
    }
    uint64_t passing = 0;
    for (size_t r = 0; r < kRegisters; ++r) {
      const auto bound = hn::Mul(hn::ConvertTo(kFloats, sums[r]), hn::Load(kFloats, scan.scales + first + r * kWidth));
      uint64_t bits = 0;
      hn::StoreMaskBits(kFloats, hn::Ge(bound, hn::Set(kFloats, threshold)), reinterpret_cast<uint8_t*>(&bits));
      passing |= bits << (r * kWidth);
    }
    for (; passing != 0; passing &= passing - 1) positions[found++] = first + std::countr_zero(passing);
  }
  return found;
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(max_query_code_kernel);
HWY_EXPORT(scan_codes_kernel);

int max_query_code() { return RECSYS_DISPATCH(max_query_code_kernel)(); }

size_t scan_codes(const CodeScan& scan, size_t begin, size_t end, float threshold, uint32_t* positions) {
  return RECSYS_DISPATCH(scan_codes_kernel)(scan, begin, end, threshold, positions);
}

}  // namespace recsys::compute
#endif
