#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "data/snapshot.hpp"
#include "index/selection.hpp"

namespace recsys::index {

using data::ItemId;

/// Which items one query may return. Every model and fallback goes through it. Reset it again and again: that costs
/// what the last query put in, not the size of the catalogue.
class Eligibility {
 public:
  /// Admits the whole catalogue. The snapshot must outlive the use of this.
  void reset(const data::Snapshot& snapshot) {
    snapshot_ = &snapshot;
    selection_ = nullptr;
    if (is_small()) std::ranges::fill(words_, 0);
    for (const uint32_t word : touched_) words_[word] = 0;
    touched_.clear();
    candidates_.clear();
    required_ = 0;
    const size_t needed = snapshot.count(data::kItems) / kItemsPerWord + 1;
    if (words_.size() < needed) words_.resize(needed);
  }

  void block(ItemId item) { mark(item, kBlocked); }

  /// Admits none but these.
  void restrict_to(std::span<const ItemId> items) {
    required_ = kCandidate;
    for (const ItemId item : items) {
      if ((marks(item) & kCandidate) == 0) candidates_.push_back(item);
      mark(item, kCandidate);
    }
  }

  /// Admits none but those that pass a filter, in place of any earlier one. It must outlive the use of this.
  void select(const Selection& selection) { selection_ = &selection; }
  const Selection* selection() const { return selection_; }

  bool admits(ItemId item) const {
    return item != ItemId::kNone && snapshot_->in_catalogue(item) && marks(item) == required_ &&
           (selection_ == nullptr || selection_->contains(item));
  }

  /// Whether the asker named the only items that may come back.
  bool has_named_candidates() const { return required_ != 0; }

  /// Where it is restricted, scoring the distinct `candidates` one by one beats a search. It may not admit them all.
  bool is_restricted() const {
    return required_ != 0 || (selection_ != nullptr && selection_->count() <= snapshot_->count(data::kItems) / kNarrow);
  }
  std::span<const ItemId> candidates() const { return required_ != 0 ? candidates_ : selection_->items(); }

 private:
  static constexpr uint64_t kBlocked = 1;
  static constexpr uint64_t kCandidate = 2;
  static constexpr uint32_t kItemsPerWord = 32;
  /// A selection of no more than one item in so many is narrow.
  static constexpr uint32_t kNarrow = 32;

  /// Then clearing every word is quicker than noting which were touched.
  bool is_small() const { return words_.size() <= 1024; }
  static uint32_t shift(ItemId item) { return number(item) % kItemsPerWord * 2; }
  uint64_t marks(ItemId item) const { return words_[number(item) / kItemsPerWord] >> shift(item) & 3; }
  void mark(ItemId item, uint64_t bit) {
    if (!is_small()) touched_.push_back(number(item) / kItemsPerWord);
    words_[number(item) / kItemsPerWord] |= bit << shift(item);
  }

  const data::Snapshot* snapshot_ = nullptr;
  const Selection* selection_ = nullptr;
  std::vector<uint64_t> words_;  ///< Two bits for each item.
  std::vector<uint32_t> touched_;
  std::vector<ItemId> candidates_;
  uint64_t required_ = 0;
};

}  // namespace recsys::index
