#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

namespace recsys {

/// A counter-based generator (SplitMix64). Each task forks a stream of its own by number, so results do not depend on
/// which thread ran it. The distributions are ours because the standard library's differ between versions.
class Random {
 public:
  explicit Random(uint64_t seed) : counter_(mix(seed + kStep)) {}

  /// An independent stream. This one does not advance.
  Random fork(uint64_t stream) const { return Random(counter_ ^ mix(stream + kStep)); }

  uint64_t bits() { return mix(counter_ += kStep); }

  /// Uniform in [0, bound).
  uint32_t below(uint32_t bound) { return static_cast<uint32_t>(((bits() >> 32) * bound) >> 32); }

  /// Uniform in [0, 1).
  float uniform() { return static_cast<float>(bits() >> 40) * 0x1p-24F; }

  float normal() {
    const float radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi_v<float> * uniform());
  }

  template <class Range>
  void shuffle(Range& range) {
    for (size_t i = range.size(); i > 1; --i) std::swap(range[i - 1], range[below(i)]);
  }

 private:
  static constexpr uint64_t kStep = 0x9E3779B97F4A7C15;

  static constexpr uint64_t mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return x ^ (x >> 31);
  }

  uint64_t counter_;
};

/// A hash for tables that keep only its low bits, where `std::hash` would leave patterned keys to pile up.
struct MixBits {
  size_t operator()(uint64_t key) const { return Random(key).bits(); }
};

}  // namespace recsys
