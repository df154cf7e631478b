#pragma once

#include "models/factors/rating_fit.hpp"
#include "models/model.hpp"

/// What mf and svd++ share in training. They predict
///
///     mean + unit (b_u + b_i + z_u . q_i)
///
/// Descent starts from plain biases, which on sparse ratings are hard to beat.
namespace recsys::models {

/// "factors", "epochs", "learning_rate", "decay" and "regularization".
std::vector<Option> rating_options(Option factors);

/// The ratings, ready for factors to be fitted.
struct RatingProblem {
  /// Also chooses "regularization", if that was left at 0. The caller adds `more_tables` of vectors, each as large as
  /// those of the visitors and the items together.
  static RatingProblem from(Training& training, size_t more_tables);

  /// What RatingModel loads.
  Weights weights(const Training& training, const RatingFit& fit) const;

  data::Interactions ratings;  ///< Its values are in standard units.
  Biases biases;
  Grid grid;
  bool factors_help;  ///< Unless trial runs found no more than luck between them and plain biases.
};

}  // namespace recsys::models
