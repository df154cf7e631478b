#pragma once

#include "models/neural/user_prior.hpp"
#include "models/rater.hpp"
#include "models/reviews/pair_network.hpp"
#include "models/vector_model.hpp"

namespace recsys::models {

/// Serves the weights of a PairNetwork. A vector is [learned, given, zeros], and a visitor's ends in their bias. A list
/// is in order of predicted rating, and puts every eligible item through the network.
class PairModel : public VectorModel, public Rater {
 public:
  PairModel(const Loading& loading, size_t learned, size_t given);

  void recommend(const Query& query, index::TopK& top) const override;
  void rate(const Query& query, std::span<const ItemId> items, std::span<float> ratings) const override;

 protected:
  virtual const PairHead& head() const = 0;

  /// Works out the given part of a vector. `met` are the known items that the history rated or, with none, liked.
  /// Returns whether the history has more to tell than that.
  virtual bool describe(data::History& /*history*/, std::span<const Row> /*met*/, std::span<float> /*given*/) const {
    return false;
  }

  /// Of a visitor's or an item's vector.
  Vectors parts_of(std::span<const float> vector) const;
  const VectorTable& item_table() const { return items_; }
  const UserPrior& prior() const { return prior_; }

 private:
  bool fold_in(data::History& history, std::span<float> vector) const final;

  /// Replaces each rating by what the biases leave of it, in units. Returns the visitor's bias.
  float remove_biases(Basket& basket) const;

  /// The vector may be empty.
  void rate_rows(std::span<const float> vector, std::span<const Row> rows, std::span<float> ratings) const;

  VectorTable items_;
  std::span<const float> item_biases_;
  UserPrior prior_;
  float mean_;
  float unit_;
  float trust_;
};

}  // namespace recsys::models
