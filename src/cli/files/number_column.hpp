#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/files/file_options.hpp"
#include "cli/files/layout.hpp"
#include "cli/files/row.hpp"

namespace recsys::cli {

enum class Decimal : char { kPoint = '.', kComma = ',' };

// A finite number. The other mark, or a space, may part its whole digits in threes.
std::optional<double> parse_number(std::string_view text, Decimal decimal);

// Numbers, with the decimal mark that the column's own values prove. See IdColumn for the three steps.
class NumberColumn {
 public:
  NumberColumn(const FileOptions& options, const Layout& layout);

  // Returns whether the cell is a number in either notation.
  bool observe(const Cell& cell, std::uint64_t line);
  // For amounts of money, where 1.299 is seldom meant as a fraction.
  void doubt_points() { comma_is_likely_ = true; }
  std::string settle();
  double read(const Cell& cell) const;

 private:
  std::optional<Decimal> decimal_;
  bool comma_is_likely_;  // semicolons delimit where the comma is taken by numbers
  Example needs_point_;   // 4.5
  Example needs_comma_;   // 4,5
  Example either_point_;  // 1.234
  Example either_comma_;  // 1,234
};

}  // namespace recsys::cli
