#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "data/tables.hpp"
#include "engine/staging.hpp"
#include "engine/writes.hpp"

namespace recsys::engine {

/// A load of any size. Its blocks are staged with numbers of their own, so other writes may come between,
/// and committing is one small record.
class Import {
 public:
  /// recsys_import_begin documents the options.
  Import(Writer& writer, const Json& options);

  /// Whether its key was committed before it began, so that whatever is appended is ignored.
  bool is_repeated() const { return !staging_; }

  void append(Rows<data::NewEvent> events);

  /// Returns the report. Only destruction may follow.
  Json commit();

 private:
  /// It can be run again after a failure.
  void learn_staged_names();
  /// Forgetting has erased these names from the staged parts, so their numbers may not be used again.
  void retire_forgotten(const Tombstones& tombstones);

  /// The scale that the ratings call for, where they may set it and fall outside it.
  std::optional<data::RatingScale> new_scale(const data::Snapshot& data) const;

  Writer& writer_;
  std::string key_;
  std::optional<Staging> staging_;  ///< None for a repeated load.
  data::Names names_;
  std::vector<std::string> staged_names_;  ///< Of each block of the last append: those that `names_` may lack.
  uint64_t event_count_ = 0;
  uint64_t skipped_ = 0;
  int64_t last_tombstone_ = 0;
  data::RatingScale ratings_{INFINITY, -INFINITY};  ///< Their range.
};

}  // namespace recsys::engine
