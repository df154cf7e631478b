#pragma once

#include <vector>

#include "index/sums.hpp"
#include "models/model.hpp"
#include "models/training.hpp"

namespace recsys::models {

/// What a member offers for a query, best first.
using Shortlist = std::span<const index::Scored>;

/// What the ranker needs to know of items and cannot read from the events at a query.
class ItemFacts {
 public:
  static Weights of(const data::Snapshot& data, compute::Workers& workers);
  /// Adds the items' paces as they are now, for an engine that will not have the events to read them from.
  static void freeze_paces(Weights& facts, const data::Snapshot& data);
  ItemFacts(const Weights& weights, const data::Snapshot& data);

  /// The log of its likings for each visitor who liked it, and the mean log of how many items those liked. NaNs for an
  /// item that no one had.
  std::array<float, 2> operator[](ItemId item) const;

  /// Writes the ages at `now` of a few of its latest likings, and returns the end.
  float* paces(const data::Snapshot& data, ItemId item, double now, float* out) const;

 private:
  index::ItemRows items_;
  compute::View<const float> facts_;
  compute::View<const float> frozen_paces_;
};

/// The candidates of one query, and their features: all that the ranker sees but for embeddings. The features are part
/// of the file format; docs/models/ensemble.md lists them. It keeps its memory.
class Slate {
 public:
  static constexpr size_t kFeaturesOfMember = 4;

  /// The members' features come first. A NaN is a missing one.
  static size_t width(size_t members);

  /// The best `count` by reciprocal rank, out of the members' lists, the trend, and the eligible items of the history.
  /// The query and the lists must outlive the use of this.
  std::span<const ItemId> gather(const Query& query, const index::Eligibility& eligibility,
                                 std::span<const Shortlist> lists, size_t count);

  /// Writes a row for each of `items`, which are distinct, and some of those gathered. Any that is not among the
  /// `established`, if they are given, is described as if it had no events.
  void describe(std::span<const ItemId> items, const ItemFacts& facts, compute::View<float> features,
                const index::Selection* established = nullptr);

 private:
  void tally_history();
  void describe_member(Shortlist list, compute::View<float> features) const;
  /// Both take none for an item with no events.
  float* describe_item(ItemId item, const ItemFacts& facts, float* out) const;
  float* describe_past_with(ItemId item, float* out) const;

  const Query* query_ = nullptr;
  std::span<const Shortlist> lists_;
  std::vector<ItemId> items_;
  index::Sums votes_, rows_;
  index::Best best_;
  index::TopK top_;
  float top_trend_ = 0;

  // From the history. The sums are by item.
  index::Sums likings_, recent_likings_, impressions_;
  float occasions_ = 0;
  std::array<float, 5> of_query_{};
  std::vector<float> likeness_;
};

}  // namespace recsys::models
