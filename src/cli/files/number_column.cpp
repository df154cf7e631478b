#include "cli/files/number_column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "cli/errors.hpp"
#include "conventions/damage.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

// Most numbers in event files are of this kind, and it needs no floating-point parser.
std::optional<double> parse_short_integer(std::string_view text) {
  constexpr std::size_t kExactDigits = 15;
  if (text.empty() || text.size() > kExactDigits) return {};
  std::int64_t number = 0;
  for (const char c : text) {
    if (!is_digit(c)) return {};
    number = number * 10 + (c - '0');
  }
  return static_cast<double>(number);
}

std::optional<double> parse_plain(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return {};
  return number;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

bool take_thousands_mark(std::string_view& text, Decimal decimal) {
  for (const std::string_view mark : {decimal == Decimal::kPoint ? "," : ".", " ", "\u00a0", "\u202f"}) {
    if (!text.starts_with(mark)) continue;
    text.remove_prefix(mark.size());
    return true;
  }
  return false;
}

}  // namespace

std::optional<double> parse_number(std::string_view text, Decimal decimal) {
  if (const auto integer = parse_short_integer(text)) return integer;
  text = trim(text);
  if (decimal == Decimal::kPoint) {
    if (const auto number = parse_plain(text)) return number;
  }

  std::string plain = text.starts_with('-') ? "-" : "";
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view leading = take_digits(text);
  if (leading.empty() && !text.starts_with(static_cast<char>(decimal))) return {};
  plain += leading;
  while (take_thousands_mark(text, decimal)) {
    const std::string_view group = take_digits(text);
    if (leading.size() > 3 || leading.starts_with('0') || group.size() != 3) return {};
    plain += group;
  }
  if (text.starts_with(static_cast<char>(decimal))) {
    plain += '.';
    text.remove_prefix(1);
  }
  return parse_plain(plain += text);
}

NumberColumn::NumberColumn(const FileOptions& options, const Layout& layout)
    : comma_is_likely_(layout.dialect.delimiter == ";") {
  if (options.decimal == "point" || options.decimal == ".") decimal_ = Decimal::kPoint;
  if (options.decimal == "comma" || options.decimal == ",") decimal_ = Decimal::kComma;
  if (!decimal_ && !options.decimal.empty()) throw UsageError(R"(--decimal takes "point" or "comma")");
}

bool NumberColumn::observe(const Cell& cell, std::uint64_t line) {
  const std::string_view text = cell.text;
  const auto with_point = parse_number(text, Decimal::kPoint);
  const auto* const mark = std::ranges::find_if(text, [](char c) { return c == '.' || c == ','; });
  if (mark == text.end() || cell.kind == Cell::Kind::kJson || (with_point && needs_point_))
    return with_point.has_value();

  const auto with_comma = parse_number(text, Decimal::kComma);
  if (with_point && with_comma) {
    (*mark == '.' ? either_point_ : either_comma_).keep_first(text, line);
  } else if (with_point || with_comma) {
    (with_point ? needs_point_ : needs_comma_).keep_first(text, line);
  }
  return with_point || with_comma;
}

std::string NumberColumn::settle() {
  if (!decimal_) {
    if (needs_point_ && needs_comma_) {
      throw BadText(
          fmt::format("{} has a decimal comma, but {} on line {} has a decimal point; a column must keep to one",
                      cite(needs_comma_.text), cite(needs_point_.text), needs_point_.line),
          needs_comma_.line);
    }
    const Example& doubtful = either_comma_ || !comma_is_likely_ ? either_comma_ : either_point_;
    if (doubtful && !needs_point_ && !needs_comma_) {
      throw BadText(
          fmt::format("{} is {} with --decimal point, and {} with --decimal comma; pass the one that is meant",
                      cite(doubtful.text), *parse_number(doubtful.text, Decimal::kPoint),
                      *parse_number(doubtful.text, Decimal::kComma)),
          doubtful.line);
    }
    decimal_ = needs_comma_ ? Decimal::kComma : Decimal::kPoint;
  }
  return decimal_ == Decimal::kComma ? "numbers with a decimal comma" : "numbers";
}

double NumberColumn::read(const Cell& cell) const {
  if (const auto number = parse_number(cell.text, cell.kind == Cell::Kind::kJson ? Decimal::kPoint : *decimal_)) {
    return *number;
  }
  const bool may_be_missing = looks_missing(trim(cell.text)) || std::ranges::none_of(cell.text, is_digit);
  throw BadText(fmt::format("{} is not a number{}", cite(cell.text),
                            may_be_missing                ? "; if it stands for a missing value, name it with --null"
                            : decimal_ == Decimal::kComma ? " with a decimal comma"
                                                          : ""));
}

}  // namespace recsys::cli
