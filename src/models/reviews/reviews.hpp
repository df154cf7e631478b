#pragma once

#include <vector>

#include "models/training.hpp"
#include "text/corpus.hpp"

namespace recsys::models {

inline constexpr data::EventIndex kNoReview = UINT32_MAX;

struct ItemReview {
  data::ItemId item;
  data::EventIndex event;
};

/// For each item, the latest text of the history's events with it, in order of the items' numbers. The text of a search
/// is no review.
void gather_reviews(data::History& history, std::vector<ItemReview>& reviews);
/// kNoReview for an item that has none.
data::EventIndex review_of(data::ItemId item, std::span<const ItemReview> gathered);

struct PairRating {
  data::Row visitor;
  data::Row item;
  float residual;           ///< What plain biases that never saw it leave of it, in their unit.
  data::EventIndex review;  ///< The visitor's of that item, or none.
};

/// The ratings and their reviews, of which the option "validation" holds some out. Nothing but `ratings` has been near
/// those.
struct RatedReviews {
  explicit RatedReviews(Training& training);

  bool has_text() const;

  /// Of the kept reviews, in their order, with rows for authors and subjects. Follows the option "min_count", and
  /// refuses too little text.
  text::Corpus read_corpus(Training& training, size_t most_words) const;

  data::Interactions ratings;
  std::vector<PairRating> kept;  ///< By visitor.
  std::vector<PairRating> held;
  double unit = 1;
};

Option min_count_option();

/// Refuses a corpus that is too small to learn from; `lack` says how.
[[noreturn]] void refuse_text(const Training& training, std::string_view lack);

}  // namespace recsys::models
