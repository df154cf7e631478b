#include "models/time/steps.hpp"

#include "models/time/seasons.hpp"

namespace recsys::models {
namespace {

/// Who rated what tells each step from all others, so a network that leans on it learns its targets by heart.
constexpr float kWeightOfIds = 0.3F;
/// A level is the mean of some ratings and of so many zeros.
constexpr float kZeros = 2;

/// What a sequence has met so far.
class Past {
 public:
  explicit Past(const Encoding& encoding) : encoding_(encoding) {}

  void add_step(double time, Steps::Range targets, Steps& steps) const {
    const Period period = encoding_.period;
    const double bucket = bucket_of(time, encoding_.bucket);
    const double bucket_before = latest_.empty() ? bucket : bucket_of(latest_[0].time, encoding_.bucket);
    const auto middle = [&](double number) { return (number + 0.5) * encoding_.bucket; };
    const auto clock = [&](double number) { return 2 * period.place(middle(number)) - 1; };
    // Training meets no gap that is shorter than a bucket or longer than the period.
    const auto gap =
        static_cast<float>(std::max(1.0, std::min(bucket - bucket_before, period.length() / encoding_.bucket)));
    const auto count = static_cast<float>(latest_.size());

    const float scale = kWeightOfIds / std::sqrt(std::max(count, 1.0F));
    for (const Rating& rating : latest_) steps.inputs.add(rating.other, scale * surprise(rating));
    steps.inputs.end_row();
    const auto [sine, cosine] = has_seasons(period) ? time_of_year(middle(bucket)) : Wave();
    steps.summaries.push_back({1, latest_.empty() ? 1.0F : 0.0F, clock(bucket), clock(bucket_before), std::log(gap) / 3,
                               sine, cosine, latest_sum_ / (count + kZeros), sum_ / (count_ + kZeros),
                               std::log(1 + count) / 3, std::log(1 + count_) / 5});
    steps.targets.push_back(targets);
  }

  void meet(std::span<const Rating> bucket) {
    latest_ = bucket;
    latest_sum_ = 0;
    for (const Rating& rating : bucket) latest_sum_ += surprise(rating);
    sum_ += latest_sum_;
    count_ += static_cast<float>(bucket.size());
  }

 private:
  float surprise(const Rating& rating) const { return rating.value - encoding_.baselines[rating.other]; }

  const Encoding& encoding_;
  std::span<const Rating> latest_;
  float latest_sum_ = 0;
  float sum_ = 0;
  float count_ = 0;
};

}  // namespace

void Steps::clear() {
  starts.resize(1);
  inputs.starts.resize(1);
  inputs.columns.clear();
  inputs.values.clear();
  summaries.clear();
  targets.clear();
}

void Steps::add(const Encoding& encoding, std::span<const Rating> ratings, std::span<const double> later) {
  Past past(encoding);
  for_each_bucket(ratings, encoding.bucket, [&](uint32_t first, uint32_t count) {
    past.add_step(ratings[first].time, {first, count}, *this);
    past.meet(ratings.subspan(first, count));
  });
  starts.push_back(size());
  for (const double time : later) {
    past.add_step(time, {}, *this);
    starts.push_back(size());
  }
}

}  // namespace recsys::models
