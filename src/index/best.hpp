#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "compute/vectors.hpp"

namespace recsys::index {

/// A score and the number of what has it, packed so that one comparison orders two: the higher score is the greater,
/// and of equal scores the lower number.
class Scored {
 public:
  Scored(uint32_t number, float score) {
    const auto bits = std::bit_cast<uint32_t>(score + 0.0F);  // The addition turns -0 into 0.
    key_ = uint64_t{(bits & kSign) != 0 ? ~bits : bits | kSign} << 32 | ~number;
  }

  uint32_t number() const { return ~static_cast<uint32_t>(key_); }
  float score() const {
    const auto bits = static_cast<uint32_t>(key_ >> 32);
    return std::bit_cast<float>((bits & kSign) != 0 ? bits & ~kSign : ~bits);
  }

  bool operator==(const Scored&) const = default;
  std::strong_ordering operator<=>(const Scored&) const = default;
  /// Spelled out, since compilers turn this one into a conditional move.
  bool operator<(const Scored& other) const { return key_ < other.key_; }

 private:
  static constexpr uint32_t kSign = 0x80000000;

  uint64_t key_;
};

/// The k greatest of what it is offered.
class Best {
 public:
  /// `k` is at least 1.
  void reset(size_t k) {
    k_ = k;
    kept_.clear();
    threshold_ = -INFINITY;
  }

  size_t capacity() const { return k_; }

  /// No score below this can get in. It may lag behind the k-th best so far.
  float threshold() const { return threshold_; }

  /// A NaN is ignored.
  void offer(uint32_t number, float score) {
    if (score >= threshold_) keep({number, score});
  }

  /// Calls `visit(i)` for each score that is at least `floor` and can get in. `visit` makes the offer.
  template <class Visit>
  void offer_each(std::span<const float> scores, float floor, Visit visit) const {
    for (size_t i = 0; (i += compute::find_at_least(scores.subspan(i), std::max(floor, threshold_))) < scores.size();
         ++i) {
      visit(i);
    }
  }

  /// Best first.
  std::span<const Scored> finish() {
    if (k_ > kMostSorted) {
      if (kept_.size() > k_) prune();
      std::ranges::sort(kept_, std::greater());
    }
    return kept_;
  }

 private:
  /// A short list is kept in order. A long one gathers twice its size and is cut back, at O(1) for each offer.
  static constexpr size_t kMostSorted = 32;

  void keep(Scored entry) {
    if (k_ > kMostSorted) {
      kept_.push_back(entry);
      if (kept_.size() / 2 == k_) prune();
      return;
    }
    // The entry sinks to its place and pushes the rest down, with no branch to mispredict.
    for (Scored& place : kept_) {
      const Scored greater = std::max(place, entry);
      entry = std::min(place, entry);
      place = greater;
    }
    if (kept_.size() < k_) kept_.push_back(entry);
    if (kept_.size() == k_) threshold_ = kept_.back().score();
  }

  void prune() {
    std::ranges::nth_element(kept_, kept_.begin() + k_ - 1, std::greater());
    kept_.erase(kept_.begin() + k_, kept_.end());
    threshold_ = kept_.back().score();
  }

  size_t k_ = 1;
  float threshold_ = -INFINITY;
  std::vector<Scored> kept_;
};

}  // namespace recsys::index
