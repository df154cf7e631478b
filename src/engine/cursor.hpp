#pragma once

#include <optional>
#include <vector>

#include "base/json.hpp"
#include "data/snapshot.hpp"

namespace recsys::engine {

/// Reads events, items or users back from one snapshot. recsys_scan documents the options and the rows.
class Cursor {
 public:
  Cursor(data::Snapshot data, const Json& options);

  Json next(uint64_t count);

 private:
  Json event_row(data::EventIndex index) const;
  Json attribute_row(uint32_t number) const;

  data::Snapshot data_;
  std::optional<data::Space> space_;             ///< None for events.
  std::optional<std::vector<uint32_t>> chosen_;  ///< The rows to read, where not all are wanted.
  size_t position_ = 0;
};

}  // namespace recsys::engine
