#pragma once

#include <span>
#include <vector>

#include "arrow/type.hpp"
#include "arrow/value.hpp"

namespace recsys::arrow {

/// A view of an ArrowArray that never reads past what the array says of itself. Its shape is checked at once, and each
/// offset, view and index as it is read, so a large dictionary that comes with every batch costs nothing.
class Array {
 public:
  /// Both must outlive this.
  Array(const Type& type, const ArrowArray* array);

  const Type& type() const { return *type_; }
  int64_t length() const { return length_; }
  /// Those of an array that is not empty.
  std::span<const Array> children() const { return children_; }

  /// `row` must lie below the length.
  Value at(int64_t row) const;

 private:
  void take_buffers(const ArrowArray& array);
  void take_children(const ArrowArray& array);

  int64_t integer_at(int64_t slot) const;
  Value float_at(int64_t slot) const;
  Duration duration_at(int64_t slot) const;
  std::string_view view_at(int64_t slot) const;
  /// Where a string or a list begins and ends.
  std::pair<int64_t, int64_t> range_at(int64_t slot) const;

  const Type* type_;
  int64_t length_ = 0;
  int64_t offset_ = 0;
  const char* validity_ = nullptr;
  const char* values_ = nullptr;       ///< Or offsets, views or indexes.
  std::span<const void* const> rest_;  ///< The buffers after those two.
  int64_t extent_ = 0;                 ///< The bytes or the elements that offsets may span.
  std::vector<Array> children_;
};

}  // namespace recsys::arrow
