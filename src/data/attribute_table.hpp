#pragma once

#include <memory>
#include <string_view>

#include "base/json.hpp"
#include "base/stamp.hpp"
#include "data/descriptions.hpp"
#include "data/shared_array.hpp"

namespace recsys::data {

struct Column;

/// The attributes of all items, or of all users: as they were put, as terms, and by columns. A copy is a snapshot, as
/// of a SharedArray.
class AttributeTable {
 public:
  /// Columns are cut into pages of this many, so that a put spoils only a little of them.
  static constexpr size_t kPageSize = 256;

  /// Null for one that was never put.
  const Json* operator[](uint32_t number) const { return objects_[number].get(); }
  uint32_t put_count() const { return put_count_; }

  const Descriptions& descriptions() const { return descriptions_; }

  /// One attribute of one page. It is made when it is first asked for, and lasts no longer than this.
  std::shared_ptr<const Column> column(size_t page, std::string_view name) const;

  /// Each changes with every put, to the table or to the page, and is 0 before the first.
  Stamp stamp() const { return stamp_; }
  Stamp stamp(size_t page) const { return pages_[page].stamp; }

  /// For the writer: merges `changes` in.
  void put(uint32_t number, const Json& changes);
  void erase(uint32_t number);
  void seal();

 private:
  struct Columns;
  struct Page {
    Stamp stamp = 0;
    std::shared_ptr<Columns> columns;
  };

  SharedArray<std::shared_ptr<const Json>, 512> objects_;
  SharedArray<Page, 64> pages_;
  Descriptions descriptions_;
  Stamp stamp_ = 0;
  uint32_t put_count_ = 0;
};

}  // namespace recsys::data
