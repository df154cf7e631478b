#include "models/time/rrn_problem.hpp"

#include <numeric>

#include "models/time/seasons.hpp"

namespace recsys::models {
namespace {

/// The length of a bucket in seconds, from an option in days. If that is 0 it is `choice`, which is written back.
double bucket_from(Options& options, std::string_view name, double choice) {
  options.chosen_real(name, choice / kSecondsPerDay);
  return options.real(name) * kSecondsPerDay;
}

std::vector<float> in_units(const std::vector<double>& biases, double unit) {
  std::vector<float> scaled(biases.size());
  std::ranges::transform(biases, scaled.begin(), [&](double bias) { return static_cast<float>(bias / unit); });
  return scaled;
}

}  // namespace

void BucketSequences::encode() {
  step_of.resize(numbers.size());
  for (Row owner = 0; owner < timelines.size(); ++owner) {
    steps.add(encoding, timelines[owner]);
    for (uint32_t step = steps.starts[owner]; step < steps.size(); ++step) {
      for (const uint32_t number : targets(owner, step)) step_of[number] = step;
    }
  }
}

RrnProblem::RrnProblem(Training& training, Period period)
    : stationary(RatingProblem::from(training, 1)),
      visitor_baselines(in_units(stationary.biases.of_visitors, stationary.biases.unit)),
      item_baselines(in_units(stationary.biases.of_items, stationary.biases.unit)),
      waves(item_baselines.size(), std::tuple_size_v<Wave>) {
  // At worst, each rating is a step on both sides.
  training.need_memory(300.0 * stationary.ratings.matrix.size(), R"(raise the limit, or try "time-svd++")");
  Options& options = training.options;
  visitors.encoding = {period, bucket_from(options, "user_days", std::max(period.sitting(), period.length() / 128)),
                       item_baselines};
  items.encoding = {period, bucket_from(options, "item_days", std::min(period.length() / 32, kYear / 12)),
                    visitor_baselines};

  visitors.timelines = Timelines::of(training, stationary.ratings, stationary.biases);
  visitors.numbers.resize(visitors.timelines.ratings.size());
  std::iota(visitors.numbers.begin(), visitors.numbers.end(), 0);
  visitors.encode();  // From the ratings as they were given, which is how a query reads them.
  items.timelines = visitors.timelines.transposed(item_baselines.size(), items.numbers);
  for (Row item = 0; has_seasons(period) && item < waves.rows(); ++item) take_out_wave(item);
  items.encode();
}

void RrnProblem::take_out_wave(Row item) {
  std::vector<Rating> errors;
  for (const Rating& rating : items.timelines[item]) {
    if (rating.is_timed())
      errors.push_back(
          {rating.time, rating.other, rating.value - visitor_baselines[rating.other] - item_baselines[item]});
  }
  const Wave wave = fit_wave(errors);
  if (wave == Wave()) return;
  std::ranges::copy(wave, waves[item].begin());
  const size_t end = items.timelines.starts[item + 1];
  for (size_t place = end - errors.size(); place < end; ++place) {
    Rating& rating = items.timelines.ratings[place];
    rating.value -= height_of(wave, time_of_year(rating.time));
    visitors.timelines.ratings[items.numbers[place]].value = rating.value;
  }
}

}  // namespace recsys::models
