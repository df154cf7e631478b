#pragma once

#include "compute/memory.hpp"
#include "data/sparse.hpp"
#include "models/bayesian/draws.hpp"

namespace recsys::models {

/// What is expected of one side's vectors before their ratings are looked at. Each column of a row is a Gaussian around
/// the row's anchor: a weighted sum of the inputs of the row's features, plus a mean for the last column, the bias.
class Prior {
 public:
  /// `holders` has a row for each feature. The first `used` of `width` columns are sampled.
  Prior(data::Sparse holders, size_t used, size_t width);

  Belief of(size_t row, size_t col) const { return Belief::around(anchors_[row][col], precisions_[col]); }
  std::span<const float> precisions() const { return precisions_; }
  float mean_bias() const { return mean_bias_; }
  compute::View<const float> inputs() const { return inputs_.view(); }

  /// Draws all of these, given the vectors.
  void sample(compute::View<const float> vectors, Random random);

 private:
  /// Each takes what the anchors leave of the vectors, and keeps it so.
  void sample_inputs(compute::View<float> rest, Random& random);
  void sample_mean_bias(compute::View<float> rest, Random& random);

  data::Sparse holders_;
  compute::Matrix<float> anchors_;
  compute::Matrix<float> inputs_;
  float mean_bias_ = 0;
  std::vector<float> precisions_;
  std::vector<float> input_precisions_;
};

}  // namespace recsys::models
