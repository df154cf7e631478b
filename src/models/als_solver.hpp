#pragma once

#include <span>

#include "base/options.hpp"
#include "base/random.hpp"
#include "compute/workers.hpp"
#include "data/sparse.hpp"
#include "models/model.hpp"

/// The arithmetic of als, which one engine runs on all its likes, and many run on a block each.
namespace recsys::models::ials {

/// Of a whole training's likes.
struct Totals {
  /// Confidences are divided by it, so that the options mean the same whatever the event types weigh.
  float mean_confidence() const { return static_cast<float>(confidence / likes); }

  double visitors;
  double items;
  double likes;
  double confidence;
};

/// Fills in the options that were left at 0.
void choose_options(const Totals& totals, Options& options);

/// The columns of a table of vectors. Those past "factors" start as zeros, and so stay zeros.
size_t width_for(const Options& options);

/// The items' vectors before the first epoch.
compute::Matrix<float> draw_items(size_t count, const Options& options, Random& random);

/// Adds all that the model needs besides its ids.
void put_items(Weights& weights, compute::Matrix<float> vectors, const Totals& totals);

/// The side that is held fixed while vectors of the other are solved.
class FixedSide {
 public:
  FixedSide(compute::View<const float> all, const Options& options, compute::Workers& workers);

  /// For `some` vectors of a side that has `count`, whose Gram matrix is `gram`.
  FixedSide(compute::View<const float> some, size_t count, compute::Matrix<float> gram, const Options& options);

  /// One epoch for `vectors`, each of which has a row of `likes`.
  void improve(const data::Sparse& likes, compute::View<float> vectors, compute::Workers& workers) const;

  /// Solves from nothing for a `vector` of zeros, whose likes are `rows` of this side.
  void fold_in(std::span<const Row> rows, std::span<const float> confidences, std::span<float> vector) const;

 private:
  void solve(std::span<const Row> rows, std::span<const float> confidences, int steps, std::span<float> vector,
             std::span<const Row> upcoming) const;
  void fetch_some(std::span<const Row>& rows) const;

  compute::View<const float> vectors_;
  size_t count_;
  compute::Matrix<float> unobserved_;  ///< a V'V: what every pair contributes, liked or not.
  float unobserved_weight_;
  float regularization_;
};

}  // namespace recsys::models::ials
