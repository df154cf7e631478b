#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "arrow/value.hpp"
#include "conventions/fields.hpp"
#include "conventions/time_units.hpp"

/// What cells mean as ids, text, numbers and times. A type is refused only at a cell that holds something, since data
/// frames give an empty column any type. Missing text is empty, and a missing number is NaN.
namespace recsys::arrow {

/// Refuses a cell's type. `wanted` is as in "numbers".
[[noreturn]] void refuse_type(std::string_view wanted);

/// Nothing unless the cell is a number, a boolean or a duration.
std::optional<double> as_number(const Value& cell);

double number_in(const Value& cell);
std::string_view text_in(const Value& cell, std::string_view key, std::string_view wanted = "strings");

/// Gives the ids that the command line's importer would give for the same data as a file.
class IdColumn {
 public:
  /// With `is_exact`, strings are not searched for the damage that other programs do.
  IdColumn(Field field, bool is_exact) : field_(field), is_exact_(is_exact) {}

  void append(const Value& cell, std::string& out);

 private:
  std::string_view undamaged(std::string_view id);

  Field field_;
  bool is_exact_;
  std::optional<bool> has_whole_floats_;  ///< As its first string says.
};

/// A stream is read only once. So bare numbers take the unit of the first, which the others must share.
class TimeColumn {
 public:
  /// Unix seconds.
  double read(const Value& cell);

  /// Returns the unit of the bare numbers, if there were any. Refuses them if they all look like dates.
  std::optional<std::string_view> finish() const;

 private:
  double from_count(double count);
  double from_text(std::string_view text);

  const TimeUnit* unit_ = nullptr;
  double smallest_ = INFINITY;  ///< Of their sizes, zero aside.
  double largest_ = 0;

  // Neighbouring rows often share a date, and parsing one is slow.
  std::string last_date_;
  double last_seconds_ = 0;
};

}  // namespace recsys::arrow
