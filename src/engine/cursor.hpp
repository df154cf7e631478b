#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "data/history.hpp"

namespace recsys::engine {

/// Reads one snapshot back, a row at a time. recsys_scan documents the options and the rows.
class Cursor {
 public:
  Cursor(data::Snapshot data, const Json& options);

  /// The text of a JSON array.
  std::string next(uint64_t count);

 private:
  enum What : uint8_t { kEvents, kItems, kUsers, kLikes, kPopularity };

  size_t end() const;
  /// Returns false where there is nothing to tell.
  bool append_row(uint32_t number, std::string& rows);
  Json attribute_row(data::Space space, uint32_t number) const;
  Json likes_row(data::Visitor visitor);

  data::Snapshot data_;
  What what_;
  std::optional<std::vector<uint32_t>> chosen_;  ///< The rows to read, where not all are wanted.
  std::vector<data::Visitor> visitors_;          ///< For likes.
  data::History history_;
  size_t position_ = 0;
};

}  // namespace recsys::engine
