#include "conventions/dates.hpp"

#include <array>
#include <chrono>
#include <cstring>
#include <ctime>
#include <span>

#include "conventions/text.hpp"

namespace recsys {
namespace {

constexpr int kTmBaseYear = 1900;

constexpr std::array kPlainDates = {"%Y-%m-%d", "%Y/%m/%d",  "%Y.%m.%d", "%d %b %Y",
                                    "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"};
constexpr std::array kDayFirstDates = {"%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"};
constexpr std::array kMonthFirstDates = {"%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y"};
constexpr std::array kClocks = {"%H:%M:%S", "%H:%M"};
constexpr std::array kTwelveHourClocks = {"%I:%M:%S %p", "%I:%M %p"};
constexpr std::array kZones = {" UTC%z", " GMT%z", " %z", " UTC", " GMT"};

// Takes a date from the front of a text, part by part.
class Scanner {
 public:
  explicit Scanner(const std::string& text) : rest_(text.c_str()) {
    parts_.tm_year = 1970 - kTmBaseYear;
    parts_.tm_mday = 1;
  }

  // Takes what the first fitting pattern matches.
  bool take(std::span<const char* const> patterns) {
    for (const char* pattern : patterns) {
      std::tm parts = parts_;
      const char* end = strptime(rest_, pattern, &parts);
      // %Y would take the 03 of 03/04/2011 for a year.
      if (end == nullptr || parts.tm_year + kTmBaseYear < 1000) continue;
      parts_ = parts;
      rest_ = end;
      return true;
    }
    return false;
  }

  bool take_time_of_day() {
    if (*rest_ != 'T' && *rest_ != ' ' && *rest_ != ',') return false;
    ++rest_;
    const bool twelve_hours = std::strpbrk(rest_, "AaPp") != nullptr;
    if (!take(twelve_hours ? kTwelveHourClocks : kClocks)) return false;
    if ((*rest_ == '.' || *rest_ == ',') && is_digit(rest_[1])) take_fraction();
    return done() || take(kZones);
  }

  bool done() const { return *rest_ == '\0'; }

  std::optional<double> unix_seconds() const {
    namespace chrono = std::chrono;
    const auto date = chrono::year(parts_.tm_year + kTmBaseYear) / (parts_.tm_mon + 1) / parts_.tm_mday;
    if (!done() || !date.ok()) return {};
    const auto time = chrono::sys_days(date) + chrono::hours(parts_.tm_hour) + chrono::minutes(parts_.tm_min) +
                      chrono::seconds(parts_.tm_sec - parts_.tm_gmtoff);
    return static_cast<double>(time.time_since_epoch().count()) + fraction_;
  }

 private:
  void take_fraction() {
    double place = 1;
    for (++rest_; is_digit(*rest_); ++rest_) fraction_ += (*rest_ - '0') / (place *= 10);
  }

  const char* rest_;
  std::tm parts_{};
  double fraction_ = 0;
};

}  // namespace

std::optional<double> parse_date(const std::string& text, std::optional<DayOrder> order) {
  Scanner scanner(text);
  const auto& ordered_dates = order == DayOrder::kDayFirst ? kDayFirstDates : kMonthFirstDates;
  if (!scanner.take(kPlainDates) && !(order && scanner.take(ordered_dates))) return {};
  if (!scanner.done() && !scanner.take_time_of_day()) return {};
  return scanner.unix_seconds();
}

std::optional<double> parse_date(const std::string& text, const std::string& pattern) {
  Scanner scanner(text);
  return scanner.take(std::array{pattern.c_str()}) ? scanner.unix_seconds() : std::nullopt;
}

}  // namespace recsys
