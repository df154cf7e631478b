#pragma once

#include "models/item_search.hpp"
#include "models/model.hpp"
#include "models/vector_cache.hpp"

namespace recsys::models {

/// A model whose scores are a vector from the history times the table "item.vectors". Where it stores "user.vectors", a
/// user who is unchanged since training needs only a lookup. Items are similar by the cosine of their vectors.
class VectorModel : public Model {
 public:
  explicit VectorModel(const Loading& loading);

  void recommend(const Query& query, index::TopK& top) const override;
  void similar(const Query& query, std::span<const ItemId> items, index::TopK& top) const override;
  size_t first_piece() const override { return search_.first_piece(); }

  /// Gives a VectorModel that was just trained an approximate index, where that pays, and adds it to the weights that
  /// the model was loaded from. It leaves any other model alone.
  static void index_if_large(Model& model, Weights& weights, Training& training);

 protected:
  /// Works out the vector of any other history, from that history alone. `vector` starts as zeros. Returns false where
  /// the history holds nothing that the model knows.
  virtual bool fold_in(data::History& history, std::span<float> vector) const = 0;

  /// The asker's vector, or an empty one. It lasts until this thread's next query.
  virtual std::span<const float> vector_of(const Query& query) const;

  compute::View<const float> item_vectors() const { return item_vectors_; }
  const ItemSearch& search() const { return search_; }

 private:
  std::span<float> zero_vector() const;

  compute::View<const float> item_vectors_;
  compute::View<const float> user_vectors_;
  ItemSearch search_;
  mutable VectorCache cache_;
};

}  // namespace recsys::models
