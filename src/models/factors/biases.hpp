#pragma once

#include <vector>

#include "data/row_map.hpp"
#include "data/sparse.hpp"

namespace recsys::models {

/// The baseline of ratings, mean + b_u + b_i, which factors then improve on.
struct Biases {
  /// A bias is the mean of its errors and of so many zeros.
  static constexpr float kVisitorZeros = 5;
  static constexpr float kItemZeros = 10;

  /// With `mean_only`, every bias is 0.
  Biases(const data::Sparse& ratings, bool mean_only);

  /// Replaces each rating by its distance from the mean, in units.
  void standardise(data::Sparse& ratings) const;

  double mean = 0;
  /// The spread of what the baseline leaves. Factors work in this unit, so options mean the same on any rating scale.
  double unit = 1;
  std::vector<double> of_visitors;
  std::vector<double> of_items;

 private:
  void fit(const data::Sparse& ratings);
};

}  // namespace recsys::models
