#pragma once

#include <optional>
#include <string>

namespace recsys {

// How to read a date such as 03/04/2011.
enum class DayOrder { kDayFirst, kMonthFirst };

// Each gives Unix seconds, or nothing if the text is not a real date. A time without an offset is in UTC.

// A date with a four-digit year (2011-03-04, 2011/03/04, 4 Mar 2011, March 4, 2011, 04.03.2011), perhaps followed by a
// time of day (T10:20, 10:20:30.5, 10:20 PM) and an offset (Z, UTC, +01:00).
// With no `order`, the forms that need one are no dates.
std::optional<double> parse_date(const std::string& text, std::optional<DayOrder> order);

// A date as the strptime `pattern` has it.
std::optional<double> parse_date(const std::string& text, const std::string& pattern);

}  // namespace recsys
