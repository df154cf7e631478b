#pragma once

#include "models/time/rrn_network.hpp"
#include "models/time/rrn_problem.hpp"

namespace recsys::models {

/// Each item's dynamic vector over time: for the buckets in which it was rated, and forecast for a while after the
/// period. Items change only by training, so these are worked out once, and the items' network is not kept.
/// Beside them it holds each item's yearly wave.
class ItemCourses {
 public:
  /// The forecasts are evenly spaced. With seasons they cover a year, and then repeat; otherwise the last one holds.
  static constexpr size_t kForecasts = 12;

  static void put(Weights& weights, const Training& training, const RrnNetwork& network, const RrnProblem& problem);

  ItemCourses(const Weights& weights, size_t items, size_t width);

  /// What time adds to a rating by the visitor with this dynamic vector. An unknown item has the course of a new one.
  float score(std::span<const float> vector, Row item, double time) const;

  /// Adds the score of every item.
  void add_scores(std::span<const float> vector, double time, std::span<float> scores) const;

 private:
  std::span<const float> vector_at(Row item, double time) const;

  /// By item, and then a row for a new one.
  compute::View<const float> forecasts_at(double time) const;

  Period period_;
  std::span<const uint32_t> starts_;  ///< By item: its first step.
  std::span<const double> ends_;      ///< By step: when its bucket ends.
  compute::View<const float> past_;   ///< By step.
  compute::View<const float> forecasts_;
  compute::View<const float> waves_;
};

}  // namespace recsys::models
