#pragma once

#include <span>

#include "compute/workers.hpp"
#include "nn/tape.hpp"
#include "store/weights.hpp"

namespace recsys::models {

/// Folds in a user of a network that has a free vector for each. The trained vectors are summed up as a normal
/// distribution, and a newcomer gets the vector that is likeliest given that and their history. The search runs in the
/// coordinates where the distribution is standard, so it needs no tuning, and a short history moves the vector only in
/// the ways that real users differ.
class UserPrior {
 public:
  static void put(store::Weights& weights, compute::View<const float> vectors, compute::Workers& workers);

  UserPrior(const store::Weights& weights, size_t width);

  std::span<const float> mean() const { return mean_[0]; }

  /// `add_loss(tape, vector)` adds minus the log-likelihood of the history, or an estimate of it from the tape's random
  /// numbers. It is called a fixed number of times, with the same numbers for every query.
  void fold_in(std::span<float> vector, FunctionRef<void(nn::Tape&, nn::Tensor)> add_loss) const;

 private:
  compute::View<const float> mean_;
  compute::View<const float> root_;  ///< R, where R'R is the covariance.
};

}  // namespace recsys::models
