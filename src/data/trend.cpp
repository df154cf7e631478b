#include "data/trend.hpp"

#include <cmath>

namespace recsys::data {

const std::array<float, Trend::kDaysBefore + Trend::kDaysAfter + 1> Trend::kGains = [] {
  std::array<float, kDaysBefore + kDaysAfter + 1> gains{};
  for (size_t day = 0; day < gains.size(); ++day)
    gains[day] = std::exp2((static_cast<float>(day) - kDaysBefore) / kHalfLifeDays);
  return gains;
}();

void Trend::rebase(uint32_t item_count) {
  const double first_day = (std::floor(newest_ / kSecondsPerDay) - kDaysBefore) * kSecondsPerDay;
  // What came before the first timed event counts as of that event's day.
  if (first_time_ == kUntimed) {
    first_time_ = newest_;
  } else {
    const double days_moved = std::min<double>((first_day - first_day_) / kSecondsPerDay, kDaysBefore);
    const float shrink = kGains[kDaysBefore - static_cast<int>(days_moved)];
    for (uint32_t item = 0; item < item_count; ++item) {
      if (scores_[item] > 0) scores_.edit(item) = std::max(scores_[item] * shrink, std::numeric_limits<float>::min());
    }
  }
  first_day_ = first_day;
  rebase_at_ = first_day + (kDaysBefore + kDaysAfter) * kSecondsPerDay;
}

}  // namespace recsys::data
