#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/clock.hpp"
#include "data/event.hpp"
#include "data/shared_array.hpp"

namespace recsys::data {

/// For each item, the weights of its liking events, halved for every 14 days of their age. Old scores never need to
/// fall, since new events count for more instead.
class Trend {
 public:
  using Scores = SharedArray<float, 2048>;

  /// Takes note of a time that is not in the future.
  void advance_to(double time, uint32_t item_count) {
    newest_ = std::max(newest_, time);
    if (newest_ >= rebase_at_) [[unlikely]] {
      rebase(item_count);
    }
  }

  /// An untimed event, or one from the future, is taken to have happened at the newest time so far.
  double time_taken(double time) const { return std::min(time == kUntimed ? newest_ : time, newest_); }

  /// What a weight of 1 counts for at a time that was taken so.
  float gain(double time) const {
    if (newest_ == kUntimed) return 1;
    const double when = time == kUntimed ? first_time_ : time;
    return kGains[static_cast<int>(std::max((when - first_day_) * (1 / kSecondsPerDay), 0.0))];
  }

  void add(ItemId item, float weight, double time) { scores_.edit(number(item)) += weight * gain(time); }

  /// Takes back an `add`, up to rounding, of which the item's last leaves no trace.
  void remove(ItemId item, float weight, double time, bool is_last) {
    float& score = scores_.edit(number(item));
    score = is_last ? 0 : std::max(score - weight * gain(time), std::numeric_limits<float>::min());
  }

  const Scores& scores() const { return scores_; }
  double newest() const { return newest_; }
  void seal() { scores_.seal(); }

 private:
  static constexpr int kHalfLifeDays = 14;
  /// The window of days that have a gain of their own, around a base day whose gain is 1. Older events count as on its
  /// first day, so that they still break ties. Its end keeps sums far from overflow.
  static constexpr int kDaysBefore = 64 * kHalfLifeDays;
  static constexpr int kDaysAfter = 16 * kHalfLifeDays;
  static const std::array<float, kDaysBefore + kDaysAfter + 1> kGains;

  /// Moves the base to the newest day.
  void rebase(uint32_t item_count);

  Scores scores_;
  double newest_ = kUntimed;
  double first_time_ = kUntimed;
  double first_day_ = 0;  ///< Of the window, in Unix seconds.
  double rebase_at_ = std::numeric_limits<double>::lowest();
};

}  // namespace recsys::data
