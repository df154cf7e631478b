#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

#include "arrow/decimal.hpp"

namespace recsys::arrow {

class Array;

/// A null, a NaN or an empty string.
struct Missing {};

struct Float {
  double value;
  int precision;  ///< The bits of its type's significand.
};

/// In two parts of one sign, since a double cannot hold today's nanoseconds.
struct Duration {
  double seconds() const { return static_cast<double>(whole) + fraction; }

  int64_t whole;
  double fraction;
};

struct Moment {
  Duration since_1970;  ///< In UTC.
  bool is_date;
};

/// Rows of another array.
struct List {
  const Array* elements;
  int64_t begin;
  int64_t end;
};

/// Each of its `entries` is a record of a key and a value.
struct Map {
  List entries;
};

/// One row of each of an array's children.
struct Record {
  const Array* array;
  int64_t row;
};

/// Of a type that we cannot read.
struct Opaque {};

/// A cell, without its encoding. It points into its batch, and its text is not yet known to be UTF-8.
using Value = std::variant<Missing, bool, int64_t, uint64_t, Float, Decimal, Moment, Duration, std::string_view, List,
                           Map, Record, Opaque>;

}  // namespace recsys::arrow
