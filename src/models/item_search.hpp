#pragma once

#include <memory>
#include <span>

#include "index/measure.hpp"
#include "models/model.hpp"

namespace recsys::models {

struct Training;

/// The option by which a model's owner sets the recall of its index, or does without one.
Option recall_option();

/// The search of a model's "item.vectors": through the approximate index in its tensors "index.*" where it has one, and
/// otherwise exact.
class ItemSearch {
 public:
  /// The weights must outlive this.
  ItemSearch(const Weights& weights, compute::View<const float> table, compute::Workers& workers);
  ~ItemSearch();

  void search(std::span<const float> query, index::Measure measure, const index::ItemRows& items,
              index::TopK& top) const;

  float inverse_length(Row row) const;

  /// As Model::first_piece.
  size_t first_piece() const;

  /// For a large table, builds an index and checks it on what `owner` asks for a sample of visitors. One that passes is
  /// added to `weights` and used from then on. No other thread may know `owner` yet.
  void add_index(const Model& owner, Weights& weights, Training& training);

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace recsys::models
