#pragma once

#include <vector>

#include "tune/grades.hpp"

namespace recsys::tune {

/// What lies behind an exam's means: how popular the listed items are, and what a few visitors were shown. These are
/// parts of the report of recsys_evaluate.
class Breakdown {
 public:
  /// The exam must outlive it.
  Breakdown(const Exam& exam, size_t samples);

  /// What is the same for every model.
  Json describe() const;

  Json describe(const serve::Deployment& deployment, const Grades& grades) const;

 private:
  /// Splits counts by item among the bands of popularity, as shares of their sum and `of_unknown_items`.
  std::vector<double> shares_by_band(std::span<const uint32_t> counts, size_t of_unknown_items) const;
  Json describe_bands() const;
  Json describe_sample(const Paper& paper) const;

  const Exam& exam_;
  std::vector<data::ItemId> by_popularity_;  ///< The catalogue, most liked first.
  std::vector<size_t> band_ends_;            ///< Places in that order.
  std::vector<const Paper*> samples_;
};

}  // namespace recsys::tune
