#pragma once

#include "models/rater.hpp"
#include "models/vector_model.hpp"

namespace recsys::models {

/// Serves the weights of a RatingProblem. An item's vector is [q, b_i, 0] and a visitor's [z, 1, b_u], so that their
/// product orders a list by predicted rating, and the visitor's bias is kept and cached with the rest.
class RatingModel : public VectorModel, public Rater {
 public:
  /// Only so many of a history's latest ratings are folded in.
  static constexpr size_t kMostRatings = 2048;

  explicit RatingModel(const Loading& loading);

  void rate(const Query& query, std::span<const ItemId> items, std::span<float> ratings) const override;

 protected:
  /// Adds what the history suggests for z before any rating is looked at. Returns false where that is nothing.
  virtual bool add_anchor(data::History& /*history*/, std::span<float> /*vector*/) const { return false; }

  bool fold_in(data::History& history, std::span<float> vector) const override;

  /// Replaces each rating of the history's `rated_basket` by what the mean and its item's bias leave of it.
  virtual void to_residuals(data::History& history, Basket& basket) const;

  /// The weight of the squared distance of z from its anchor, beside the squared errors of so many ratings.
  virtual float penalty(float ratings) const;

  /// As `rate`, for the visitor with this vector, which may be empty.
  void rate_by(std::span<const float> vector, std::span<const ItemId> items, std::span<float> ratings) const;

  size_t factors() const { return factors_; }
  double mean() const { return mean_; }
  double unit() const { return unit_; }

 private:
  /// Ridge regression of the residuals on their items' [q, 1]. `x` is [z, b_u]: it starts as the anchor, and that is
  /// what the penalty draws it towards.
  void regress(std::span<const Row> rows, std::span<const float> residuals, bool with_bias, std::span<float> x) const;

  size_t factors_;
  float regularization_;
  bool has_biases_;
  double mean_;
  double unit_;
};

}  // namespace recsys::models
