#pragma once

#include <span>

#include "data/row_map.hpp"
#include "index/best.hpp"
#include "index/eligibility.hpp"

namespace recsys::index {

using ItemRows = data::RowMap<ItemId>;

/// The best eligible items of one source, for one query. Of equal scores, the item that the engine met first wins.
class TopK {
 public:
  /// `k` is at least 1, and `eligibility` must outlive the use of this.
  void reset(const Eligibility& eligibility, size_t k) {
    eligibility_ = &eligibility;
    best_.reset(k);
  }

  const Eligibility& eligibility() const { return *eligibility_; }
  size_t capacity() const { return best_.capacity(); }
  float threshold() const { return best_.threshold(); }

  /// Each item is offered at most once.
  void offer(ItemId item, float score) {
    if (score >= threshold() && eligibility_->admits(item)) best_.offer(number(item), score);
  }

  /// Offers `item_at(i)` with `scores[i]`, for every i.
  template <class ItemAt>
  void offer_each(std::span<const float> scores, ItemAt item_at) {
    best_.offer_each(scores, -INFINITY, [&](size_t i) { offer(item_at(i), scores[i]); });
  }

  /// Offers every row of a model with its score.
  void offer_rows(std::span<const float> scores, const ItemRows& items) {
    if (!eligibility_->is_restricted()) {
      offer_each(scores.first(items.size()), [&](size_t row) { return items.id(row); });
      return;
    }
    for (const ItemId item : eligibility_->candidates()) {
      if (items.row(item) != data::kNoRow) offer(item, scores[items.row(item)]);
    }
  }

  /// Best first; the numbers are those of ItemIds.
  std::span<const Scored> finish() { return best_.finish(); }

 private:
  const Eligibility* eligibility_ = nullptr;
  Best best_;
};

}  // namespace recsys::index
