#pragma once

#include <span>

#include "data/history.hpp"
#include "index/top_k.hpp"

namespace recsys::models {

/// Recommends by attributes as they stand, with nothing trained, so an item or a user that was put a moment ago already
/// counts. Two are alike by the rare terms that they share. Every step is bounded.
struct LookAlikes {
  /// Offers items like those of the history or, where it has none with attributes, what users like the asker liked.
  void recommend(data::History& history, index::TopK& top) const;
  void similar(const data::Snapshot& data, std::span<const data::ItemId> items, index::TopK& top) const;

  size_t recent_items;  ///< How many of the asker's latest liked items to start from.
  float decay;          ///< What an item counts for, relative to the one after it.
  float popularity;     ///< A score is multiplied by one more than the item's likings, to this power.
  size_t peers;         ///< How many like users vote.
};

/// The likeness of each item to the seeds, taken together.
void measure_likeness(const data::Snapshot& data, std::span<const data::Seed> seeds,
                      std::span<const data::ItemId> items, std::span<float> likenesses);

/// The fallback. Popularity does little more than break ties.
inline constexpr LookAlikes kLookAlikes{.recent_items = 24, .decay = 0.8F, .popularity = 0.02F, .peers = 512};

}  // namespace recsys::models
