#include "models/time/timeline.hpp"

#include <array>

#include "base/error.hpp"
#include "base/per_thread.hpp"
#include "data/intake.hpp"

namespace recsys::models {
namespace {

struct Reading {
  std::vector<Rating> ratings;
  /// By item: its place in `ratings`. It is never cleared, so an entry counts only if that place holds the item.
  std::vector<uint32_t> places;
};

}  // namespace

Period Period::of(const Training& training) {
  const data::Snapshot& data = training.data;
  if (data.rating_count() == 0) return {};  // Reading them gives the better message.
  training.need_memory(sizeof(double) * data.rating_count(), "raise the limit");
  std::vector<double> times;
  times.reserve(data.rating_count());
  for (data::EventIndex i = 0; i < data.event_count(); ++i) {
    const data::Event& event = data.event(i);
    if (event.has(data::Event::kHasRating) && event.time != data::kUntimed) times.push_back(event.time);
  }
  const auto [first, last] = times.empty() ? std::ranges::minmax_result{0.0, 0.0} : std::ranges::minmax(times);
  if (first == last) {
    fail(RECSYS_UNSUITABLE_DATA, "time", R"({} learns from the order of ratings in time, and {}; try "svd++")",
         training.model, times.empty() ? "no rating has a time" : "all of them have the same time");
  }
  // A few wrong clocks, in 1970 or in 2099, must not stretch the period.
  const size_t strays = times.size() / 500;
  std::ranges::nth_element(times, times.begin() + strays);
  const Period trimmed{times[strays], std::min(last, data.newest_time())};
  return trimmed.length() > 0 ? trimmed : Period{first, last};
}

Period Period::from(const Weights& weights) {
  const std::span<const double> ends = weights.values<double>("period", 2);
  for (const double end : ends) data::check_time(end, RECSYS_CORRUPT);
  if (ends[0] >= ends[1]) fail(RECSYS_CORRUPT, "period", "the model is damaged: its period ends before it starts");
  return {ends[0], ends[1]};
}

void Period::put(Weights& weights) const { weights.put_values("period", std::array{start, end}); }

std::span<const Rating> RatingReader::read(data::History& history, double until, size_t most) const {
  auto& [ratings, places] = per_thread<Reading>();
  ratings.clear();
  if (places.size() < items.size()) places.resize(items.size());
  const data::Snapshot& data = history.snapshot();
  const std::span<const data::EventIndex> events = history.events_by_time();
  for (auto index = events.rbegin(); index != events.rend() && ratings.size() < most; ++index) {
    const data::Event& event = data.event(*index);
    const Row item = items.row(event.item);
    if (!event.has(data::Event::kHasRating) || event.time > until || item == data::kNoRow) continue;
    if (places[item] < ratings.size() && ratings[places[item]].other == item) continue;
    places[item] = ratings.size();
    ratings.push_back({event.time, item, static_cast<float>((data.rating(*index) - mean) / unit)});
  }
  std::ranges::reverse(ratings);
  return ratings;
}

Timelines Timelines::of(const Training& training, const RatingProblem& problem) {
  const data::Interactions& all = problem.ratings;
  const RatingReader reader{all.items, problem.biases.mean, problem.biases.unit};
  Timelines timelines{all.matrix.starts, std::vector<Rating>(all.matrix.size())};
  training.in_steps("reading times", all.visitors.size(), [&](size_t begin, size_t end) {
    auto& history = per_thread<data::History>();
    for (size_t row = begin; row < end; ++row) {
      history.load(training.data, all.visitors[row]);
      std::ranges::copy(reader.read(history, INFINITY, all.matrix.size(row)),
                        &timelines.ratings[all.matrix.starts[row]]);
    }
  });
  return timelines;
}

data::Sparse Timelines::matrix(size_t cols) const {
  data::Sparse matrix{.cols = cols, .starts = starts};
  for (const Rating& rating : ratings) matrix.add(rating.other, rating.value);
  return matrix;
}

}  // namespace recsys::models
