#pragma once

#include <span>

#include "data/history.hpp"
#include "index/top_k.hpp"

namespace recsys::models {

/// Recommends from the events as they stand, with nothing trained: finds the visits that share items with the asker,
/// and lets them vote for their other items. Every step is bounded, so the cost does not grow with the data.
struct NeighbourWalk {
  void recommend(data::History& history, index::TopK& top) const;
  void similar(const data::History& history, std::span<const data::ItemId> items, index::TopK& top) const;

  /// Of an event that has both a user and a session, which is the visit. Any other has only one to give.
  bool visits_are_users;
  size_t recent_items;  ///< How many of the asker's latest liked items to start from.
  size_t sample;        ///< How many of each such item's latest likings to follow.
  size_t neighbours;    ///< How many of the visits found get to vote.
  size_t depth;         ///< How many of a neighbour's latest likings it votes for.
  float decay;          ///< What an item counts for, relative to the one after it.
};

/// The fallback for whatever the model cannot answer. It has to serve long histories as well as short sessions.
inline constexpr NeighbourWalk kLiveNeighbours{
    .visits_are_users = true, .recent_items = 24, .sample = 64, .neighbours = 64, .depth = 128, .decay = 0.9F};

}  // namespace recsys::models
