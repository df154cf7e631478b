#include "models/bayesian/levels.hpp"

#include <numeric>

namespace recsys::models {

Levels::Levels(const Timelines& timelines, const Period& period, double bucket_length)
    : timelines_(timelines), offsets_(timelines.ratings.size()) {
  constexpr float kLeastShare = 1e-4F;
  for (Row row = 0; row < timelines.size(); ++row) {
    const std::span<const Rating> ratings = period.length() > 0 ? timelines[row] : std::span<const Rating>();
    for_each_bucket(ratings, bucket_length, [&](size_t first, size_t count) {
      const size_t next = first + count;
      const float until_next = next == ratings.size()
                                   ? 0
                                   : kLeastShare + period.place(ratings[next].time) - period.place(ratings[first].time);
      buckets_.push_back({static_cast<uint32_t>(first), static_cast<uint32_t>(count), until_next});
    });
    starts_.push_back(buckets_.size());
  }
}

// The bias, the steps and the moods can all stand in for each other, so drawn in turn they would hardly move. This
// draws them together: it filters forwards with the moods integrated out, and samples backwards.
float Levels::sample_row(Row row, float bias, Belief prior, std::span<float> errors, float noise_precision,
                         Random& random) {
  const std::span<Bucket> buckets = buckets_of(row);
  if (buckets.empty()) return bias;
  const std::span<float> offsets(&offsets_[timelines_.starts[row]], errors.size());
  for (size_t i = 0; i < errors.size(); ++i) errors[i] += bias + offsets[i];
  const auto evidence_of = [&](size_t first, size_t count) {
    return Belief{noise_precision * std::reduce(errors.begin() + first, errors.begin() + first + count),
                  noise_precision * static_cast<float>(count)};
  };

  Belief level;
  for (Bucket& bucket : buckets) {
    bucket.evidence = evidence_of(bucket.first, bucket.count);
    if (&bucket == buckets.data()) bucket.evidence = bucket.evidence.less(first_mood_);
    level = bucket.level = level + bucket.evidence.blurred(mood_precision_);
    if (bucket.until_next > 0) level = level.blurred(step_precision_ / bucket.until_next);
  }

  const Belief untimed = evidence_of(0, buckets[0].first);
  bias = (level + untimed + prior).draw(random);
  float walked = bias;
  for (auto bucket = buckets.rbegin(); bucket != buckets.rend(); ++bucket) {
    if (bucket->until_next > 0) {
      const float earlier = (bucket->level + Belief::around(walked, step_precision_ / bucket->until_next)).draw(random);
      bucket->step = earlier - walked;
      walked = earlier;
    }
    bucket->mood = (bucket->evidence.less(walked) + Belief::around(0, mood_precision_)).draw(random);
    if (&*bucket == buckets.data()) bucket->mood += first_mood_;
    std::ranges::fill(offsets.subspan(bucket->first, bucket->count), walked + bucket->mood - bias);
  }
  for (size_t i = 0; i < errors.size(); ++i) errors[i] -= bias + offsets[i];
  return bias;
}

void Levels::sample_priors(Random& random) {
  float first_moods = 0;
  float rows = 0;
  double mood_squares = 0;
  double step_squares = 0;
  for (Row row = 0; row < timelines_.size(); ++row) {
    const std::span<const Bucket> buckets = buckets_of(row);
    for (const Bucket& bucket : buckets) {
      mood_squares += std::pow(bucket.mood - (&bucket == buckets.data() ? first_mood_ : 0), 2);
      if (bucket.until_next > 0) step_squares += bucket.step * bucket.step / bucket.until_next;
    }
    if (buckets.empty()) continue;
    first_moods += buckets[0].mood;
    ++rows;
  }
  mood_precision_ = draw_precision(buckets_.size(), mood_squares, random);
  step_precision_ = draw_precision(buckets_.size() - rows, step_squares, random);
  constexpr float kPrecisionOfFirstMood = 100;
  first_mood_ = Belief{mood_precision_ * first_moods, mood_precision_ * rows + kPrecisionOfFirstMood}.draw(random);
}

}  // namespace recsys::models
