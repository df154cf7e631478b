#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "models/neural/negatives.hpp"
#include "models/training.hpp"

namespace recsys::models {

/// With fewer held out, stopping would follow chance.
inline constexpr size_t kLeastHeld = 50;

/// How many of one visitor's examples to hold out: a tenth, but few enough that no visitor sways the result.
inline size_t held_of(size_t examples) { return std::min<size_t>(8, compute::ceil_div(examples, 10)); }

/// A few entries of a matrix, set aside for judging a network while it learns from the rest.
class Holdout {
 public:
  /// Writes a score for each of some columns of one row. It is called on several threads at once.
  using Scorer = std::function<void(data::Row row, std::span<const data::Row> columns, std::span<float> scores)>;
  /// For nn::Objective. It refers to this, and is empty where too little is held out to judge by.
  using Validation = std::function<double()>;

  /// Follows the option "validation". Every row keeps an entry.
  Holdout(Training& training, const data::Sparse& matrix);

  const data::Sparse& kept() const { return kept_; }

  /// The mean NDCG of the held-out likes, each ranked among a sample of the items that its visitor has not liked.
  Validation by_rank(const Negatives& negatives, Scorer scorer) const;

  /// Minus the mean squared error of the held-out values.
  Validation by_error(Scorer scorer) const;

 private:
  /// The mean over the held-out entries, given their sum for each row of `held_`.
  Validation mean_over_entries(std::function<double(size_t)> sum_of_row) const;

  compute::Workers& workers_;
  Random random_;
  data::Sparse kept_;
  data::Sparse held_;
  std::vector<data::Row> held_rows_;  ///< Which row of the matrix each row of `held_` is.
};

}  // namespace recsys::models
