#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace recsys::index {

/// Positive sums over a few of many keys. Its cost follows the keys that are touched, not their range.
class Sums {
 public:
  /// Starts again, for keys below `bound`.
  void reset(size_t bound) {
    drain([](uint32_t, float) {});
    if (sums_.size() < bound) {
      touched_.resize(bound + 1);
      sums_.resize(bound);
    }
  }

  /// `amount` is positive.
  void add(uint32_t key, float amount) {
    touched_[count_] = key;
    count_ += sums_[key] == 0 && amount > 0 ? 1 : 0;
    sums_[key] += amount;
  }

  float operator[](uint32_t key) const { return sums_[key]; }

  /// Calls `visit(key, sum)` in order of first touch, and empties this.
  template <class Visit>
  void drain(Visit&& visit) {
    for (size_t i = 0; i < count_; ++i) {
      visit(touched_[i], sums_[touched_[i]]);
      sums_[touched_[i]] = 0;
    }
    count_ = 0;
  }

 private:
  std::vector<float> sums_;
  std::vector<uint32_t> touched_;
  size_t count_ = 0;
};

}  // namespace recsys::index
