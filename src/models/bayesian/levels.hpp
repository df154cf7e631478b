#pragma once

#include "models/bayesian/draws.hpp"
#include "models/time/timeline.hpp"

namespace recsys::models {

/// How far the biases of one side lay from their present values, at each rating. Time is cut into buckets. Between two
/// of a row's buckets its bias takes a step of a random walk, and within each it has a mood that passes. The moods of
/// first buckets have a mean of their own, since newcomers and new items are rated differently.
class Levels {
 public:
  /// Without a period, every offset stays 0.
  Levels(const Timelines& timelines, const Period& period, double bucket_length);

  /// By rating.
  std::span<const float> offsets() const { return offsets_; }

  /// Draws the row's offsets and its present bias, which it returns. `errors` are what all, those included, leaves of
  /// the row's ratings, and stay so. Rows may be sampled at the same time.
  float sample_row(Row row, float bias, Belief prior, std::span<float> errors, float noise_precision, Random& random);

  void sample_priors(Random& random);

 private:
  struct Bucket {
    uint32_t first;  ///< Among the row's ratings.
    uint32_t count;
    float until_next;  ///< As a share of the period. 0 for a row's last, which takes no step.
    float mood = 0;
    float step = 0;   ///< From the next bucket back to this.
    Belief evidence;  ///< Of its own ratings.
    Belief level;     ///< Of those so far.
  };

  std::span<Bucket> buckets_of(Row row) { return {buckets_.data() + starts_[row], buckets_.data() + starts_[row + 1]}; }

  const Timelines& timelines_;
  std::vector<uint32_t> starts_{0};
  std::vector<Bucket> buckets_;
  std::vector<float> offsets_;
  float first_mood_ = 0;
  float mood_precision_ = 20;
  float step_precision_ = 1;  ///< Of a step over the whole period.
};

}  // namespace recsys::models
