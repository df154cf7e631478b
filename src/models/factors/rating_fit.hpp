#pragma once

#include "models/factors/biases.hpp"
#include "models/factors/grid.hpp"
#include "models/factors/side.hpp"
#include "models/training.hpp"

namespace recsys::models {

/// The weight of a vector's squared length beside its squared errors. What noise alone can pass off as a factor grows
/// with the root of the number of ratings, so this does too.
float rating_penalty(float ratings, float regularization);

/// Whether the model has biases: it does, unless it declares the option "biases" and that is off.
bool has_biases(const Options& options);

/// Fits b_u + b_i + z_u . q_i to ratings in standard units, by stochastic gradient descent.
class RatingFit {
 public:
  /// Reads the options "factors", "regularization" and "biases". The grid must outlive this.
  RatingFit(const Training& training, const Grid& ratings, const Biases& start);

  /// `anchors` is as in compute::rating_steps.
  void epoch(float rate, Random random, const float* anchors = nullptr);

  /// All the epochs, with no anchors.
  void run(Training& training);

  float predict(data::Row visitor, data::Row item) const;

  const Side& visitors() const { return visitors_; }
  const Side& items() const { return items_; }

 private:
  compute::Workers& workers_;
  const Grid& grid_;
  Side visitors_;
  Side items_;
};

}  // namespace recsys::models
