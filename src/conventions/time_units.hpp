#pragma once

#include <array>
#include <optional>
#include <string_view>

// What a bare number in a column of times stands for.
namespace recsys {

struct TimeUnit {
  std::string_view name;  // in --date-format
  double per_second;
  double at_unix_epoch = 0;
};

inline constexpr std::array<TimeUnit, 4> kEpochUnits = {
    {{"seconds", 1}, {"milliseconds", 1e3}, {"microseconds", 1e6}, {"nanoseconds", 1e9}}};
inline constexpr TimeUnit kSpreadsheetDays = {"spreadsheet", 1.0 / 86400, 25569};

// The unit of a count since 1970. The year 5138 in seconds is 1973 in milliseconds, so its size tells.
inline const TimeUnit& unit_for(double size) {
  constexpr double kMostSeconds = 1e11;
  for (const TimeUnit& unit : kEpochUnits) {
    if (size < kMostSeconds * unit.per_second) return unit;
  }
  return kEpochUnits.back();
}

// The form of the dates that a column is more likely to hold than counts since 1970, given the range of its sizes.
inline std::optional<std::string_view> date_lookalike(double smallest, double largest) {
  struct Lookalike {
    double low;
    double high;
    std::string_view form;
  };
  constexpr std::array<Lookalike, 4> kLookalikes = {{{2e4, 8e4, kSpreadsheetDays.name},
                                                     {19e6, 21e6, "%Y%m%d"},
                                                     {19e10, 21e10, "%Y%m%d%H%M"},
                                                     {19e12, 21e12, "%Y%m%d%H%M%S"}}};
  for (const auto& [low, high, form] : kLookalikes) {
    if (smallest >= low && largest < high) return form;
  }
  return {};
}

}  // namespace recsys
