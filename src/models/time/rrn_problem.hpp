#pragma once

#include "models/time/steps.hpp"

namespace recsys::models {

/// The ratings as one side of rrn sees them. A rating's number is its place among those of the visitors.
struct BucketSequences {
  /// Makes the steps, once the first three members are set.
  void encode();

  /// The numbers of the ratings that a step is to predict.
  std::span<const uint32_t> targets(Row owner, uint32_t step) const {
    return {&numbers[timelines.starts[owner] + steps.targets[step].first], steps.targets[step].count};
  }

  Encoding encoding;
  Timelines timelines;
  std::vector<uint32_t> numbers;  ///< By place in `timelines`.
  Steps steps;
  std::vector<uint32_t> step_of;  ///< By number, for the timed ratings.
};

/// The ratings, ready for rrn's networks to be fitted. The items' yearly waves have been taken out of the timelines:
/// left in, the items' network would follow them a bucket late, and be unable to forecast them.
struct RrnProblem {
  /// Also chooses "user_days" and "item_days", if they were left at 0.
  RrnProblem(Training& training, Period period);

  RatingProblem stationary;
  std::vector<float> visitor_baselines;
  std::vector<float> item_baselines;
  BucketSequences visitors;
  BucketSequences items;
  compute::Matrix<float> waves;  ///< By item.

 private:
  void take_out_wave(Row item);
};

}  // namespace recsys::models
