#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "arrow/abi.hpp"

namespace recsys::arrow {

enum class Kind {
  kNull,
  kBoolean,
  kInteger,
  kFloat,
  kDecimal,
  kDate,
  kTimestamp,
  kDuration,
  kString,
  kStringView,
  kList,
  kListView,
  kFixedList,
  kStruct,
  kMap,
  kDictionary,
  kOpaque,  ///< Its buffers and children are never read.
};

/// What a checked ArrowSchema says.
struct Type {
  /// That of the values, whether or not a dictionary encodes them.
  const Type& decoded() const { return kind == Kind::kDictionary ? children[0].decoded() : *this; }
  bool is_list() const { return kind == Kind::kList || kind == Kind::kListView || kind == Kind::kFixedList; }

  std::string name;   ///< Of the column or the field.
  std::string label;  ///< For a message: "list of int64".
  Kind kind = Kind::kOpaque;
  int width = 0;               ///< The bytes of a value, an offset or an index.
  bool is_signed = true;       ///< Of an integer or an index.
  int64_t scale = 0;           ///< A decimal's places, the ticks in a second (0 for days), or the size of a fixed list.
  std::vector<Type> children;  ///< For a dictionary, its values.
};

/// A format that we do not know is opaque, since Arrow grows and some producers have formats of their own.
Type parse_schema(const ArrowSchema& schema);

}  // namespace recsys::arrow
