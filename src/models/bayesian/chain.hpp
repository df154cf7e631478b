#pragma once

#include "models/bayesian/levels.hpp"
#include "models/bayesian/prior.hpp"

namespace recsys::models {

/// The state of a Gibbs sampler over all that explains the ratings.
class Chain {
 public:
  /// The visitors, or the items.
  struct Side {
    Side(Timelines ratings, data::Sparse holders, size_t factors, const Period& period, double bucket_length,
         Random random);
    Side(Side&&) = delete;

    Timelines timelines;
    compute::Matrix<float> vectors;  ///< The factors, and then the bias.
    Prior prior;
    Levels levels;
  };

  /// `choices` are each visitor's items, rated or not, with their weights in the anchor.
  Chain(Timelines by_visitor, const data::Sparse& choices, size_t factors, const Period& period, Random random);

  /// Draws everything once.
  void sweep(compute::Workers& workers, Random random);

  const Side& visitors() const { return visitors_; }
  const Side& items() const { return items_; }
  float noise_precision() const { return noise_precision_; }

 private:
  /// Returns the sum of the squared errors that are left.
  double sample_rows(Side& own, const Side& other, std::span<const uint32_t> twins, compute::Workers& workers,
                     Random random) const;

  size_t factors_;
  /// For each rating of that side: its place on the other.
  std::vector<uint32_t> visitors_twins_, items_twins_;
  Side visitors_;
  Side items_;
  float noise_precision_ = 1;
};

}  // namespace recsys::models
