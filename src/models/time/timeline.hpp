#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "models/factors/rating_problem.hpp"

/// Ratings with their times, as time-svd++ and rrn read them in training and in serving.
namespace recsys::models {

/// The stretch of time that a model was trained on. Lengths of time follow from it, so that no option needs a unit.
struct Period {
  /// Of no length where the ratings have no order.
  static Period if_any(const Training& training);
  /// Refuses such ratings.
  static Period of(const Training& training);
  static Period from(const Weights& weights);
  void put(Weights& weights) const;

  double length() const { return end - start; }

  /// From 0 at the start to 1 at the end. Time stands still outside the period: nothing is known of its pace there.
  float place(double time) const { return static_cast<float>(std::clamp((time - start) / length(), 0.0, 1.0)); }

  /// How long a visitor's ratings count as given in one mood: a day, or less where the whole period is short.
  double sitting() const { return std::min(kSecondsPerDay, length() / 64); }

  double start = 0;
  double end = 0;
};

/// The number of the bucket that holds `time`, where all time is cut into buckets of `length`.
inline double bucket_of(double time, double length) { return std::floor(time / length); }

struct Rating {
  bool is_timed() const { return time != data::kUntimed; }

  double time;
  Row other;    ///< The item of a visitor's rating, or the visitor of an item's.
  float value;  ///< In standard units.
};

/// Reads the ratings of the items that a model knows.
struct RatingReader {
  /// Each item's latest rating as of `until`, oldest first and untimed ones leading; of more than `most`, the latest.
  /// They last until this thread's next call.
  std::span<const Rating> read(data::History& history, double until, size_t most) const;

  const index::ItemRows& items;
  double mean;
  double unit;
};

/// The ratings of every visitor, or of every item, each one's oldest first.
struct Timelines {
  /// By visitor.
  static Timelines of(const Training& training, const data::Interactions& all, const Biases& biases);

  size_t size() const { return starts.size() - 1; }
  std::span<const Rating> operator[](size_t row) const {
    return {ratings.data() + starts[row], ratings.data() + starts[row + 1]};
  }

  /// By item, of those by visitor. `numbers` receives the place here of each rating there.
  Timelines transposed(size_t items, std::vector<uint32_t>& numbers) const;

  /// The values, without their times.
  data::Sparse matrix(size_t cols) const;

  std::vector<uint32_t> starts{0};
  std::vector<Rating> ratings;
};

/// Calls `visit(first, count)` for each run of ratings that share a bucket of `length`. Untimed ones are in none.
template <class Visit>
void for_each_bucket(std::span<const Rating> ratings, double length, Visit visit) {
  for (size_t first = std::ranges::find_if(ratings, &Rating::is_timed) - ratings.begin(); first < ratings.size();) {
    const double bucket = bucket_of(ratings[first].time, length);
    size_t count = 1;
    while (first + count < ratings.size() && bucket_of(ratings[first + count].time, length) == bucket) ++count;
    visit(first, count);
    first += count;
  }
}

}  // namespace recsys::models
