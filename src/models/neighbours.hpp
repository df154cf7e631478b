#pragma once

#include <span>
#include <vector>

#include "data/history.hpp"
#include "index/sums.hpp"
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

/// For what shares an order or a visit with some items.
inline constexpr NeighbourWalk kTogether{
    .visits_are_users = false, .recent_items = 24, .sample = 256, .neighbours = 256, .depth = 128, .decay = 1};

/// Votes for items, in this thread's memory. Only one may exist at a time.
class Ballot {
 public:
  /// Each voter votes for its latest `depth` likings: once for an item, however often it came back to it, and not at
  /// all for one that it also rejected or rated badly.
  Ballot(const data::Snapshot& data, size_t depth);

  /// Adds a user or a session to the voters.
  void admit(data::Visitor visitor, float weight) { voters_.push_back({visitor, weight}); }

  /// Calls `visit(item, votes)` for each item that gets any.
  template <class Visit>
  void count(Visit visit) {
    hear_all();
    votes_.drain([&](uint32_t item, float votes) { visit(data::ItemId{item}, votes); });
  }

 private:
  struct Voter {
    data::Visitor visitor;
    float weight;
  };

  void hear_all();
  void hear(const Voter& voter);

  const data::Snapshot& data_;
  size_t depth_;
  std::vector<Voter>& voters_;
  index::Sums& own_items_;
  index::Sums& votes_;
};

}  // namespace recsys::models
