#pragma once

#include <vector>

#include "compute/workers.hpp"
#include "data/history.hpp"
#include "data/row_map.hpp"
#include "data/sparse.hpp"

namespace recsys::data {

/// A snapshot as the matrix that models learn from. A row is a user, or a session that has no user; a column is an
/// item. No row or column is empty, and a row's items come in order of first contact.
struct Interactions {
  enum class Of {
    kLikes,    ///< The liked items, with their confidence.
    kRatings,  ///< The rated items, with their latest rating.
  };

  static Interactions from(const Snapshot& snapshot, Of what, compute::Workers& workers);

  /// Keeps the `count` items with the most visitors. Rows may then be empty.
  void keep_most_popular(size_t count);

  /// Keeps the last `count` items of each row. Columns may then be empty.
  void keep_latest(size_t count);

  /// For each item, how many visitors have it.
  std::vector<uint32_t> item_counts() const;

  std::vector<Visitor> visitors;  ///< The users, and then the sessions.
  RowMap<UserId> users;           ///< The first rows.
  RowMap<ItemId> items;           ///< The columns.
  Sparse matrix;
};

}  // namespace recsys::data
