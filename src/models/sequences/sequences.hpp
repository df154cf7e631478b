#pragma once

#include <vector>

#include "data/sparse.hpp"
#include "models/training.hpp"

/// What a sequence is, for training and for serving alike: the timed likes of one session or, for a user's events that
/// have no session, of that user. It runs oldest first, with repeats, and without items that ended up rejected.
namespace recsys::models {

/// Every sequence of two or more events, by the time of its first.
struct Sequences {
  /// Refuses data that has none.
  static Sequences from(const Training& training);

  data::RowMap<data::ItemId> items;
  data::Sparse steps;  ///< A row for each sequence and an entry for each event. It has no values.
};

/// The sequence that a query continues, and then its bare history: the session's that it names or, where that has
/// nothing yet, the one that was added to last. Only the items that `known` has are left in `rows`.
void current_sequence(data::History& history, const data::RowMap<data::ItemId>& known, std::vector<data::Row>& rows);

}  // namespace recsys::models
