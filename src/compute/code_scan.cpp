#include "compute/dispatch.hpp"
// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/code_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <bit>
#include <cstring>
#include <iterator>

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

HWY_INLINE Sums in_every_lane(const int8_t* codes) {
  int32_t quad = 0;
  std::memcpy(&quad, codes, sizeof quad);
  return hn::Set(kInts, quad);
}

HWY_INLINE Sums load_quads(const uint8_t* codes) { return hn::Load(kInts, reinterpret_cast<const int32_t*>(codes)); }

size_t scan_codes_kernel(const CodeScan& scan, size_t& begin, size_t end, float threshold, size_t enough,
                         uint32_t* positions) {
  // A step takes enough registers to hide the instructions' latency, and few enough to spill none.
  constexpr size_t kRegisters = std::min<size_t>(8, kBlockVectors / kWidth);
  constexpr size_t kCacheLine = 64;
  constexpr size_t kAhead = 8192;
  const size_t dims = scan.dims;
  const uint8_t* const last = scan.codes + end * dims;
  size_t found = 0;
  size_t first = begin;
  for (; first % kBlockVectors != 0 || (first < end && found < enough); first += kRegisters * kWidth) {
    const uint8_t* const codes = scan.codes + code_offset(first, 0, dims);
    // What lies past the end may never be wanted.
    const size_t ahead = last - codes > static_cast<ptrdiff_t>(kAhead) ? kAhead : 0;
    Sums sums[kRegisters];
    for (Sums& sum : sums) sum = hn::Set(kInts, scan.offset);
    for (size_t dim = 0; dim < dims; dim += kCodeGroup) {
      const Sums query = in_every_lane(scan.query + dim);
      for (size_t r = 0; r < kRegisters; ++r) {
        const uint8_t* const part = codes + dim * kBlockVectors + r * kWidth * kCodeGroup;
        if (r * kWidth * kCodeGroup % kCacheLine == 0) __builtin_prefetch(part + ahead);
        sums[r] = add_quads(sums[r], load_quads(part), query);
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
  begin = first;
  return found;
}

void nearest_centres_kernel(const uint8_t* block, const CodedCentres& centres, uint32_t* nearest) {
  // The sums of so many registers of vectors with a group of centres stay in registers.
  constexpr size_t kRegisters = kWidth == 16 ? 4 : 2;
  const size_t dims = centres.dims;
  for (size_t first = 0; first < kBlockVectors; first += kRegisters * kWidth) {
    Sums greatest[kRegisters];
    Sums winners[kRegisters];
    for (Sums& sum : greatest) sum = hn::Set(kInts, INT32_MIN);
    for (Sums& winner : winners) winner = hn::Zero(kInts);
    for (size_t centre = 0; centre < centres.count; centre += kCentreGroup) {
      Sums sums[kCentreGroup * kRegisters];
#pragma GCC unroll 16
      for (size_t i = 0; i < std::size(sums); ++i) sums[i] = hn::Set(kInts, centres.offsets[centre + i / kRegisters]);
      for (size_t dim = 0; dim < dims; dim += kCodeGroup) {
        const uint8_t* const codes = block + dim * kBlockVectors + first * kCodeGroup;
#pragma GCC unroll 16
        for (size_t i = 0; i < std::size(sums); ++i) {
          sums[i] = add_quads(sums[i], load_quads(codes + i % kRegisters * kWidth * kCodeGroup),
                              in_every_lane(centres.codes + (centre + i / kRegisters) * dims + dim));
        }
      }
#pragma GCC unroll 16
      for (size_t i = 0; i < std::size(sums); ++i) {
        const size_t r = i % kRegisters;
        const Sums number = hn::Set(kInts, static_cast<int32_t>(centre + i / kRegisters));
        winners[r] = hn::IfThenElse(hn::Gt(sums[i], greatest[r]), number, winners[r]);
        greatest[r] = hn::Max(greatest[r], sums[i]);
      }
    }
    for (size_t r = 0; r < kRegisters; ++r) {
      hn::StoreU(winners[r], kInts, reinterpret_cast<int32_t*>(nearest + first + r * kWidth));
    }
  }
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(max_query_code_kernel);
HWY_EXPORT(scan_codes_kernel);
HWY_EXPORT(nearest_centres_kernel);

int max_query_code() { return RECSYS_DISPATCH(max_query_code_kernel)(); }

size_t scan_codes(const CodeScan& scan, size_t& begin, size_t end, float threshold, size_t enough,
                  uint32_t* positions) {
  return RECSYS_DISPATCH(scan_codes_kernel)(scan, begin, end, threshold, enough, positions);
}

void nearest_centres(const uint8_t* block, const CodedCentres& centres, uint32_t* nearest) {
  RECSYS_DISPATCH(nearest_centres_kernel)(block, centres, nearest);
}

}  // namespace recsys::compute
#endif
