#include "models/time/item_courses.hpp"

#include "base/error.hpp"
#include "base/per_thread.hpp"
#include "compute/layers.hpp"
#include "compute/vectors.hpp"
#include "models/time/seasons.hpp"

namespace recsys::models {
namespace {

/// The seconds between two forecasts.
double spacing(Period period) { return (has_seasons(period) ? kYear : period.length() / 4) / ItemCourses::kForecasts; }

}  // namespace

void ItemCourses::put(Weights& weights, const Training& training, const RrnNetwork& network,
                      const RrnProblem& problem) {
  const Encoding& encoding = problem.items.encoding;
  const Timelines& items = problem.items.timelines;
  const Steps& steps = problem.items.steps;
  const size_t width = network.output_bias.value.cols;
  const size_t rows = items.size() + 1;
  compute::Matrix<double> ends(steps.size());
  compute::Matrix<float> past(steps.size(), width);
  compute::Matrix<float> forecasts(kForecasts * rows, width);
  std::array<double, kForecasts> times;
  for (size_t k = 0; k < kForecasts; ++k)
    times[k] = encoding.period.end + (static_cast<double>(k) + 0.5) * spacing(encoding.period);

  training.in_steps("forecasting", rows, [&](size_t begin, size_t end) {
    for (Row item = begin; item < end; ++item) {
      const auto ratings = item < items.size() ? items[item] : std::span<const Rating>();
      const RrnNetwork::Replay replay = network.replay(encoding, ratings, times);
      for (size_t i = 0, step = steps.starts[item]; i < replay.buckets.size(); ++i, ++step) {
        ends.data()[step] = (bucket_of(ratings[replay.buckets[i].first].time, encoding.bucket) + 1) * encoding.bucket;
        std::ranges::copy(replay.past[i], past[step].begin());
      }
      for (size_t k = 0; k < kForecasts; ++k) std::ranges::copy(replay.later[k], forecasts[k * rows + item].begin());
    }
  });
  weights.put_values("item.steps", steps.starts);
  weights.put("item.step_ends", std::move(ends));
  weights.put("item.past", std::move(past));
  weights.put("item.forecasts", std::move(forecasts));
  compute::Matrix<float> waves(items.size(), problem.waves.cols());
  std::ranges::copy(problem.waves.flat(), waves.data());
  weights.put("item.waves", std::move(waves));
}

ItemCourses::ItemCourses(const Weights& weights, size_t items, size_t width)
    : period_(Period::from(weights)),
      starts_(weights.values<uint32_t>("item.steps", items + 1)),
      ends_(weights.values<double>("item.step_ends", starts_.back())),
      past_(weights.matrix("item.past", starts_.back(), width)),
      forecasts_(weights.matrix("item.forecasts", kForecasts * (items + 1), width)),
      waves_(weights.matrix("item.waves", items, std::tuple_size_v<Wave>)) {
  if (!std::ranges::is_sorted(starts_)) fail(RECSYS_CORRUPT, "", "the model is damaged: its steps are out of order");
}

float ItemCourses::score(std::span<const float> vector, Row item, double time) const {
  if (item == data::kNoRow) return compute::dot(vector, forecasts_at(time)[waves_.rows]);
  return compute::dot(vector, vector_at(item, time)) + height_of(waves_[item], time_of_year(time));
}

void ItemCourses::add_scores(std::span<const float> vector, double time, std::span<float> scores) const {
  struct Products : std::vector<float> {};
  auto& products = per_thread<Products>();
  products.resize(scores.size());
  if (time < period_.end) {
    for (Row item = 0; item < scores.size(); ++item) products[item] = compute::dot(vector, vector_at(item, time));
  } else {
    compute::dot_each(forecasts_at(time).slice(0, scores.size()), {vector.data(), 1, vector.size()}, products.data());
  }
  const Wave season = time_of_year(time);
  for (Row item = 0; item < scores.size(); ++item) scores[item] += products[item] + height_of(waves_[item], season);
}

std::span<const float> ItemCourses::vector_at(Row item, double time) const {
  if (time < period_.end) {
    // Between two of its buckets, the later one's step has read just the ratings so far.
    const double* const last = ends_.data() + starts_[item + 1];
    const double* const found = std::upper_bound(ends_.data() + starts_[item], last, time);
    if (found != last) return past_[found - ends_.data()];
  }
  return forecasts_at(time)[item];
}

compute::View<const float> ItemCourses::forecasts_at(double time) const {
  const double ahead = std::max(0.0, time - period_.end) / spacing(period_);
  const double k = has_seasons(period_) ? std::fmod(ahead, kForecasts) : std::min(ahead, kForecasts - 1.0);
  return forecasts_.slice(static_cast<size_t>(k) * starts_.size(), starts_.size());
}

}  // namespace recsys::models
