#pragma once

#include <vector>

#include "index/sums.hpp"
#include "models/ensemble/item_facts.hpp"

namespace recsys::models {

/// What a member offers for a query, best first.
using Shortlist = std::span<const index::Scored>;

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

  /// A couple of dozen of the history's, as of `gather`. Finding them costs a pass over it, so they are found once.
  std::span<const data::Seed> latest_likes() const { return latest_likes_; }

  /// Writes a row for each of `items`, which are distinct, and some of those gathered. Any that is not among the
  /// `established`, if they are given, is described as if it had no events.
  void describe(std::span<const ItemId> items, const ItemFacts& facts, compute::View<float> features,
                const index::Selection* established = nullptr);

 private:
  void tally_history();
  void describe_member(Shortlist list, compute::View<float> features) const;
  /// Both take none for an item with no events.
  float* describe_popularity(ItemId item, float* out) const;
  float* describe_past_with(ItemId item, float* out) const;

  const Query* query_ = nullptr;
  std::span<const Shortlist> lists_;
  std::vector<ItemId> items_;
  std::vector<ItemId> with_events_;  ///< The items being described, with none for each that is not established.
  index::Sums votes_, rows_;
  index::Best best_;
  index::TopK top_;
  float top_trend_ = 0;

  // From the history. The sums are by item.
  index::Sums likings_, recent_likings_, impressions_;
  std::vector<data::Seed> latest_likes_;
  float occasions_ = 0;
  std::array<float, 5> of_query_{};
  std::vector<float> likeness_;
};

}  // namespace recsys::models
