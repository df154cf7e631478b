#include "models/time/timeline.hpp"

#include <array>
#include <numeric>

#include "base/error.hpp"
#include "base/order.hpp"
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

Period Period::if_any(const Training& training) {
  const data::Snapshot& data = training.data;
  training.need_memory(sizeof(double) * data.rating_count(), "raise the limit");
  std::vector<double> times;
  times.reserve(data.rating_count());
  for (data::EventIndex i = 0; i < data.event_count(); ++i) {
    const data::Event& event = data.event(i);
    if (event.has(data::Event::kHasRating) && event.time != data::kUntimed) times.push_back(event.time);
  }
  const auto [first, last] = times.empty() ? std::ranges::minmax_result{0.0, 0.0} : std::ranges::minmax(times);
  if (first == last) return {};
  // A few wrong clocks, in 1970 or in 2099, must not stretch the period.
  const Period trimmed{quantile(times, 0.002), std::min(last, data.newest_time())};
  return trimmed.length() > 0 ? trimmed : Period{first, last};
}

Period Period::of(const Training& training) {
  const Period period = if_any(training);
  // With no ratings at all, reading them gives the better message.
  if (period.length() > 0 || training.data.rating_count() == 0) return period;
  fail(RECSYS_UNSUITABLE_DATA, "time",
       R"({} learns from the order of ratings in time, and no rating has a time, or all the same time; try "svd++")",
       training.model);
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

Timelines Timelines::of(const Training& training, const data::Interactions& all, const Biases& biases) {
  const RatingReader reader{all.items, biases.mean, biases.unit};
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

Timelines Timelines::transposed(size_t items, std::vector<uint32_t>& numbers) const {
  Timelines by_item{std::vector<uint32_t>(items + 1)};
  for (const Rating& rating : ratings) ++by_item.starts[rating.other + 1];
  std::partial_sum(by_item.starts.begin(), by_item.starts.end(), by_item.starts.begin());

  struct Numbered {
    Rating rating;
    uint32_t number;
  };
  std::vector<Numbered> all(ratings.size());
  std::vector<uint32_t> next = by_item.starts;
  for (uint32_t visitor = 0, number = 0; visitor < size(); ++visitor) {
    for (const Rating& rating : (*this)[visitor])
      all[next[rating.other]++] = {{rating.time, visitor, rating.value}, number++};
  }
  for (Row item = 0; item < items; ++item) {
    std::ranges::sort(all.begin() + by_item.starts[item], all.begin() + by_item.starts[item + 1], {},
                      [](const Numbered& one) { return std::pair(one.rating.time, one.number); });
  }
  numbers.clear();
  for (const auto& [rating, number] : all) {
    by_item.ratings.push_back(rating);
    numbers.push_back(number);
  }
  return by_item;
}

data::Sparse Timelines::matrix(size_t cols) const {
  data::Sparse matrix{.cols = cols, .starts = starts};
  for (const Rating& rating : ratings) matrix.add(rating.other, rating.value);
  return matrix;
}

}  // namespace recsys::models
