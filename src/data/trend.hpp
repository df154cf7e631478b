#pragma once

#include <limits>

#include "data/ids.hpp"
#include "data/shared_array.hpp"

namespace recsys::data {

/// For each item, the weights of its liking events, halved for every 14 days of their age. Old scores never need to
/// fall, since new events count for more instead.
class Trend {
 public:
  using Scores = SharedArray<float, 2048>;

  /// Dates the events that follow. `newest` is the newest time so far; an untimed event, or one from the future, is
  /// taken to have happened then.
  void set_time(double time, double newest, uint32_t item_count);

  void add(ItemId item, float weight) { scores_.edit(number(item)) += weight * gain_; }

  const Scores& scores() const { return scores_; }
  void seal() { scores_.seal(); }

 private:
  Scores scores_;
  double base_day_ = std::numeric_limits<double>::quiet_NaN();  ///< The day on which an event counts as it is.
  double day_ = base_day_;
  float gain_ = 1;  ///< What an event counts for on `day_`.
};

}  // namespace recsys::data
