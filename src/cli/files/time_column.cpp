#include "cli/files/time_column.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cli/errors.hpp"
#include "cli/files/number_column.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {

namespace {

std::optional<double> parse_count(std::string_view text) {
  // Spares dates the number parser's slow path.
  if (std::ranges::any_of(text.substr(1), [](char c) { return c == '-' || c == '/'; })) return {};
  const auto count = parse_number(text, Decimal::kPoint);
  return count ? count : parse_number(text, Decimal::kComma);
}

}  // namespace

TimeColumn::TimeColumn(const FileOptions& options) {
  const std::string& format = options.date_format;
  if (const auto* unit = std::ranges::find(kEpochUnits, format, &TimeUnit::name); unit != kEpochUnits.end()) {
    unit_ = unit;
  } else if (format == kSpreadsheetDays.name) {
    unit_ = &kSpreadsheetDays;
  } else if (format == "dmy" || format == "mdy") {
    day_order_ = format == "dmy" ? DayOrder::kDayFirst : DayOrder::kMonthFirst;
  } else if (format.find("%s") != std::string::npos || format.find("%Z") != std::string::npos) {
    throw UsageError("--date-format: %s and %Z depend on the machine's time zone; use \"seconds\" and %z");
  } else if (format.find('%') != std::string::npos) {
    pattern_ = format;
  } else if (!format.empty()) {
    throw UsageError(
        fmt::format("--date-format: {} is none of dmy, mdy, seconds, milliseconds, microseconds, "
                    "nanoseconds and spreadsheet, nor a pattern such as %d.%m.%y",
                    cite(format)));
  }
}

void TimeColumn::observe(const Cell& cell, std::uint64_t line) {
  if (!pattern_.empty() || cell.is_exact) return;
  const std::string_view text = trim(cell.text);
  const auto count = parse_count(text);
  if (!count) {
    observe_date(text, line);
  } else if (const double size = std::abs(*count); size > 0) {
    if (size < smallest_.size) smallest_ = {size, line};
    if (size > largest_.size) largest_ = {size, line};
  }
}

void TimeColumn::observe_date(std::string_view text, std::uint64_t line) {
  has_dates_ = true;
  const bool year_first = text.size() > 2 && is_digit(text[1]) && is_digit(text[2]);
  if (year_first || day_order_ || text == last_date_) return;
  last_date_ = text;
  const auto day_first = parse_date(last_date_, DayOrder::kDayFirst);
  const auto month_first = parse_date(last_date_, DayOrder::kMonthFirst);
  if (day_first == month_first) return;
  (!month_first ? needs_day_first_ : !day_first ? needs_month_first_ : either_first_).keep_first(text, line);
}

const TimeUnit& TimeColumn::infer_unit() const {
  const TimeUnit& unit = unit_for(largest_.size);
  if (largest_.line == 0) return unit;
  if (const TimeUnit& other = unit_for(smallest_.size); &other != &unit) {
    throw BadText(
        fmt::format("{} looks like {}, but {} on line {} like {}; if they share a unit, name it with --date-format",
                    largest_.size, unit.name, smallest_.size, smallest_.line, other.name),
        largest_.line);
  }
  if (const auto date_format = date_lookalike(smallest_.size, largest_.size)) {
    throw BadText(
        fmt::format("{} could be a date (--date-format {}) or a count since 1970 (--date-format {}); pass the "
                    "one that is meant",
                    largest_.size, *date_format, unit.name),
        largest_.line);
  }
  return unit;
}

DayOrder TimeColumn::infer_day_order() const {
  if (needs_day_first_ && needs_month_first_) {
    throw BadText(
        fmt::format("{} has the month first, but {} on line {} has the day first; a column must keep to one order",
                    cite(needs_month_first_.text), cite(needs_day_first_.text), needs_day_first_.line),
        needs_month_first_.line);
  }
  if (either_first_ && !needs_day_first_ && !needs_month_first_) {
    throw BadText(fmt::format("{} could have the day or the month first; pass --date-format dmy or --date-format mdy",
                              cite(either_first_.text)),
                  either_first_.line);
  }
  return needs_month_first_ ? DayOrder::kMonthFirst : DayOrder::kDayFirst;
}

std::string TimeColumn::settle() {
  last_date_.clear();
  if (!pattern_.empty()) return "dates as " + pattern_;
  const bool order_matters = day_order_ || needs_day_first_ || needs_month_first_;
  if (unit_ == nullptr) unit_ = &infer_unit();
  if (!day_order_) day_order_ = infer_day_order();

  std::vector<std::string> forms;
  if (has_dates_) {
    const char* order = !order_matters ? "" : day_order_ == DayOrder::kDayFirst ? ", day first" : ", month first";
    forms.push_back(fmt::format("dates{} (UTC unless they have an offset)", order));
  }
  if (largest_.line != 0 || !has_dates_) {
    forms.push_back(unit_ == &kSpreadsheetDays ? "spreadsheet days" : fmt::format("{} since 1970", unit_->name));
  }
  return fmt::format("{}", fmt::join(forms, " and "));
}

double TimeColumn::read(const Cell& cell) {
  const std::string_view text = trim(cell.text);
  if (const auto seconds = cell.is_exact ? parse_number(text, Decimal::kPoint) : std::nullopt) return *seconds;
  if (text != last_date_) {
    if (const auto count = pattern_.empty() ? parse_count(text) : std::nullopt) {
      const double seconds = (*count - unit_->at_unix_epoch) / unit_->per_second;
      // A fraction of a day seldom lands on the millisecond that it stands for.
      return unit_ == &kSpreadsheetDays ? std::round(seconds * 1e3) / 1e3 : seconds;
    }
    last_date_ = text;
    last_seconds_ = pattern_.empty() ? parse_date(last_date_, day_order_) : parse_date(last_date_, pattern_);
  }
  if (last_seconds_) return *last_seconds_;
  if (!pattern_.empty()) throw BadText(fmt::format("{} is not a date of the form {}", cite(text), pattern_));
  throw BadText(
      fmt::format("{} is not a real date in a known form; --date-format takes a pattern such as '%d.%m.%y %H:%M', "
                  "and --null a word for missing values",
                  cite(text)));
}

}  // namespace recsys::cli
