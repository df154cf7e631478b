#pragma once

#include "models/factors/rating_model.hpp"
#include "models/factors/rating_problem.hpp"

/// SVD++ (Koren 2008): what a visitor chose to look at tells of their taste, whatever they made of it. Their vector is
///
///     z_u = p_u + anchor_u,      anchor_u = n^-1/2 (sum over their n items of y_j)
///
/// The usual descent touches every y of a visitor at each rating, so no two visitors can go at once. This takes turns
/// instead: an epoch of mf on z and q, in which z decays towards its anchor; then, with z fixed so that no prediction
/// changes, a sweep over y that leaves as little as it can to p. Both descend on the one loss.
namespace recsys::models {

/// Those of mf, and "choice_regularization" with this default.
std::vector<Option> svdpp_options(double choice_regularization);

/// For each visitor: the rows of the items that they rated or liked, each with its weight in the anchor.
data::Sparse choices_of(const data::Snapshot& data, const data::Interactions& ratings);

/// Minimises, over y, the sum of the penalties of every p and every y.
class AnchorFit {
 public:
  AnchorFit(const Training& training, const data::Interactions& ratings, size_t width);

  /// Solves for each y in turn. Factors do not bear on each other here, so threads take a strip of them each.
  void sweep(compute::View<const float> visitors);

  compute::View<const float> anchors() const { return anchors_.view(); }

  compute::Matrix<float> inputs() && { return std::move(inputs_); }

 private:
  void solve(Row item, std::span<float> input, compute::Matrix<float>& own) const;

  compute::Workers& workers_;
  data::Sparse choosers_;          ///< By item.
  std::vector<float> pulls_;       ///< By entry of `choosers_`: how far that visitor's p moves the item's y.
  std::vector<float> decays_;      ///< By item: how far its y moves towards zero.
  compute::Matrix<float> inputs_;  ///< y
  compute::Matrix<float> anchors_;
};

class SvdppFit {
 public:
  /// The grid must outlive this. Between epochs, it may be replaced by one of the same cells with other values.
  SvdppFit(const Training& training, const data::Interactions& ratings, const Grid& grid, const Biases& start)
      : factors_(training, grid, start), anchors_(training, ratings, factors_.items().vectors().cols) {}

  void epoch(float rate, Random random);

  /// All the epochs.
  void run(Training& training);

  const RatingFit& factors() const { return factors_; }
  compute::View<const float> anchors() const { return anchors_.anchors(); }

  /// What Svdpp loads.
  Weights weights(const Training& training, const RatingProblem& problem) &&;

 private:
  RatingFit factors_;
  AnchorFit anchors_;
};

class Svdpp : public RatingModel {
 public:
  /// With `anchors_bias`, each y has one more column, for the visitor's bias.
  explicit Svdpp(const Loading& loading, bool anchors_bias = false);

 protected:
  bool add_anchor(data::History& history, std::span<float> vector) const override;

 private:
  compute::View<const float> inputs_;
};

}  // namespace recsys::models
