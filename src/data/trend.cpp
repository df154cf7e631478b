#include "data/trend.hpp"

#include <algorithm>
#include <cmath>

#include "base/clock.hpp"
#include "data/event.hpp"

namespace recsys::data {
namespace {

constexpr float kHalfLifeDays = 14;
/// Keeps sums far from overflow, and the oldest events above zero, so that they still break ties.
constexpr float kMostDoublings = 16;
constexpr float kMostHalvings = 64;

float gain_of(double days) { return std::exp2(std::max(static_cast<float>(days) / kHalfLifeDays, -kMostHalvings)); }

}  // namespace

void Trend::set_time(double time, double newest, uint32_t item_count) {
  if (newest == kUntimed) return;
  const auto day =
      static_cast<double>(static_cast<int64_t>((time == kUntimed ? newest : std::min(time, newest)) / kSecondsPerDay));
  if (day == day_) return;
  if (std::isnan(base_day_)) base_day_ = day;
  if (day - base_day_ > kMostDoublings * kHalfLifeDays) {
    const float shrink = gain_of(base_day_ - day);
    for (uint32_t item = 0; item < item_count; ++item) {
      if (scores_[item] > 0) scores_.edit(item) = std::max(scores_[item] * shrink, std::exp2(-kMostHalvings));
    }
    base_day_ = day;
  }
  day_ = day;
  gain_ = gain_of(day - base_day_);
}

}  // namespace recsys::data
