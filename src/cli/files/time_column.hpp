#pragma once

#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "cli/files/file_options.hpp"
#include "cli/files/row.hpp"
#include "conventions/dates.hpp"
#include "conventions/time_units.hpp"

namespace recsys::cli {

// Times as dates or as counts since 1970, in the order and the unit that the column's own values prove. See IdColumn
// for the three steps.
class TimeColumn {
 public:
  // Throws UsageError if --date-format makes no sense.
  explicit TimeColumn(const FileOptions& options);

  void observe(const Cell& cell, std::uint64_t line);
  std::string settle();
  // Unix seconds.
  double read(const Cell& cell);

 private:
  struct Extreme {
    double size;
    std::uint64_t line;
  };

  void observe_date(std::string_view text, std::uint64_t line);
  const TimeUnit& infer_unit() const;
  DayOrder infer_day_order() const;

  std::string pattern_;
  const TimeUnit* unit_ = nullptr;
  std::optional<DayOrder> day_order_;

  Extreme smallest_{std::numeric_limits<double>::infinity(), 0};  // of the numbers, zero aside
  Extreme largest_{0, 0};
  bool has_dates_ = false;
  Example needs_day_first_;    // 25/03/2011
  Example needs_month_first_;  // 03/25/2011
  Example either_first_;       // 03/04/2011

  // Neighbouring rows often share a date, and parsing one is slow.
  std::string last_date_;
  std::optional<double> last_seconds_;
};

}  // namespace recsys::cli
