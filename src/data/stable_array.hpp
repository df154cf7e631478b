#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "compute/memory.hpp"

namespace recsys::data {

/// An array whose elements never move, so that readers need no lock while one writer adds to it. It grows by segments
/// that double in size. Elements start as zero bytes, and segments that are never written are never allocated.
template <class T>
class StableArray {
 public:
  /// No aligned run of this many elements straddles two segments.
  static constexpr size_t kRun = 1024;

  /// For an element that has been made.
  const T& operator[](size_t i) const { return at(i); }
  T& operator[](size_t i) { return at(i); }

  T& make(size_t i) {
    const size_t segment = segment_of(i);
    if (segments_[segment].data() == nullptr) [[unlikely]] {
      segments_[segment] = compute::Memory(sizeof(std::array<T, kRun>) << segment);
    }
    return at(i);
  }

  /// Makes up to `count` elements from `i` on: as many as lie in the same run.
  std::span<T> make_run(size_t i, size_t count) { return {&make(i), std::min(count, kRun - i % kRun)}; }

 private:
  /// The logarithm of (i + kRun) / kRun, read from a double's exponent: baseline x86's bit scan is slow on AMD.
  static size_t segment_of(size_t i) {
    constexpr auto exponent = [](size_t x) {
      return std::bit_cast<uint64_t>(static_cast<double>(static_cast<int64_t>(x))) >> 52;
    };
    return exponent(i + kRun) - exponent(kRun);
  }

  T& at(size_t i) const {
    const size_t segment = segment_of(i);
    return static_cast<T*>(segments_[segment].data())[i + kRun - (kRun << segment)];
  }

  std::array<compute::Memory, 26> segments_;
};

}  // namespace recsys::data
