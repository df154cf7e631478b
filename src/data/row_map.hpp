#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "data/ids.hpp"

namespace recsys::data {

/// A model's own number for an item or a user.
using Row = uint32_t;
inline constexpr Row kNoRow = UINT32_MAX;

/// Between a model's rows and the engine's ids. Either side may have what the other lacks.
template <class Id>
class RowMap {
 public:
  RowMap() = default;

  /// `ids` has the id of each row, or none.
  explicit RowMap(std::vector<Id> ids) : ids_(std::move(ids)) {
    for (Row row = 0; row < ids_.size(); ++row) {
      if (ids_[row] == Id::kNone) continue;
      if (number(ids_[row]) >= rows_.size()) rows_.resize(number(ids_[row]) + 1, kNoRow);
      rows_[number(ids_[row])] = row;
    }
  }

  size_t size() const { return ids_.size(); }
  std::span<const Id> ids() const { return ids_; }
  Id id(Row row) const { return ids_[row]; }
  Row row(Id id) const { return number(id) < rows_.size() ? rows_[number(id)] : kNoRow; }

 private:
  std::vector<Id> ids_;
  std::vector<Row> rows_;
};

}  // namespace recsys::data
