#include "cli/files/attribute_column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "cli/json.hpp"
#include "conventions/damage.hpp"
#include "conventions/fields.hpp"
#include "conventions/json_string.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

std::optional<bool> parse_boolean(std::string_view text) {
  if (text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "false" || text == "False" || text == "FALSE") return false;
  return {};
}

// Digits that would not survive as a number.
bool is_code(std::string_view text) {
  constexpr std::size_t kExactDigits = 15;
  const auto has = [&](char c) { return text.find(c) != std::string_view::npos; };
  if (text.starts_with('+') || (text.size() > 1 && text[0] == '0' && is_digit(text[1]))) return true;  // +4930, 01067
  if (has(',')) return false;
  if (has('.')) return std::ranges::count(text, '.') > 1;                       // 192.168.100.200
  const bool bare_exponent = (has('e') || has('E')) && !has('-') && !has('+');  // 12E3
  return bare_exponent || has(' ') || text.size() > kExactDigits;               // 555 123 456, and bar codes
}

// Takes the sign off an amount of money, such as "$5" or "5,20 €", and returns it.
std::string_view take_currency(std::string_view& text) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  text = trim(text);
  for (const std::string_view sign : {"$", "€", "£", "¥", "₹"}) {
    if (text.starts_with(sign)) {
      text.remove_prefix(sign.size());
      if (text.starts_with(kNoBreakSpace)) text.remove_prefix(kNoBreakSpace.size());
    } else if (text.ends_with(sign)) {
      text.remove_suffix(sign.size());
      if (text.ends_with(kNoBreakSpace)) text.remove_suffix(kNoBreakSpace.size());
    } else {
      continue;
    }
    text = trim(text);
    return sign;
  }
  return {};
}

void append_list(std::string_view text, char separator, std::string& json) {
  json += '[';
  for (const std::string& element : split(text, separator)) {
    if (element.empty()) continue;
    if (json.back() != '[') json += ',';
    append_json_string(json, element);
  }
  json += ']';
}

}  // namespace

AttributeColumn::AttributeColumn(const FileOptions& options, const Layout& layout)
    : numbers_(options, layout),
      separator_(options.list_separator.empty() ? kListSeparator : options.list_separator[0]) {}

// Amounts in a second currency are not numbers, since they would not compare with the others.
bool AttributeColumn::observe_number(const Cell& cell, std::uint64_t line) {
  Cell amount = cell;
  const std::string_view currency = take_currency(amount.text);
  if (currency_.empty()) currency_ = currency;
  return (currency.empty() || currency == currency_) && !is_code(amount.text) && numbers_.observe(amount, line);
}

char AttributeColumn::other_separator() const { return separator_ == kListSeparator ? ',' : kListSeparator; }

std::string AttributeColumn::describe_lists() const {
  if (has_separator_ || !with_other_separator_) return fmt::format("lists, split at {}", separator_);
  return fmt::format("lists, split at {}; to split {} on line {}, pass --list-separator '{}'", separator_,
                     cite(with_other_separator_.text), with_other_separator_.line, other_separator());
}

void AttributeColumn::observe(const Cell& cell, std::uint64_t line) {
  if (cell.kind != Cell::Kind::kText) return;
  const std::string_view text = trim(cell.text);
  ++text_count_;
  has_separator_ |= text.find(separator_) != std::string_view::npos;
  if (!text.starts_with('[') && text.find(other_separator()) != std::string_view::npos) {
    with_other_separator_.keep_first(text, line);
  }
  if (observe_number(cell, line)) {
    ++number_count_;
  } else if (looks_missing(text)) {
    ++missing_count_;
    missing_.keep_first(text, line);
  } else {
    not_a_number_.keep_first(text, line);
    boolean_count_ += parse_boolean(text).has_value();
  }
}

std::string AttributeColumn::settle(std::optional<Type> declared) {
  if (declared) {
    type_ = *declared;
    return type_ == Type::kList ? describe_lists() : "strings";
  }
  if (text_count_ == 0) return "values as they are";
  if (number_count_ == text_count_) {
    type_ = Type::kNumber;
    if (!currency_.empty()) numbers_.doubt_points();
    return numbers_.settle() + (currency_.empty() ? "" : fmt::format(", without their {}", currency_));
  }
  if (boolean_count_ == text_count_) {
    type_ = Type::kBoolean;
    return "booleans";
  }
  const std::uint64_t others = text_count_ - missing_count_;
  if (others > 0 && (number_count_ == others || boolean_count_ == others)) {
    throw BadText(fmt::format("{} would turn the whole column into strings; pass --null '{}' if it is a missing value, "
                              "or else name the column with --string",
                              cite(missing_.text), missing_.text),
                  missing_.line);
  }
  if (2 * number_count_ < text_count_) return "strings";
  return fmt::format("strings, not numbers, because of {} on line {}", cite(not_a_number_.text), not_a_number_.line);
}

void AttributeColumn::read(const Cell& cell, std::string& json) const {
  if (cell.kind == Cell::Kind::kJson) {
    json += cell.text;
    return;
  }
  switch (cell.is_exact ? Type::kString : type_) {
    case Type::kString:
      append_json_string(json, cell.text);
      break;
    case Type::kNumber: {
      Cell amount = cell;
      take_currency(amount.text);
      fmt::format_to(std::back_inserter(json), "{}", numbers_.read(amount));
      break;
    }
    case Type::kBoolean:
      json += parse_boolean(trim(cell.text)) == true ? "true" : "false";
      break;
    case Type::kList:
      append_list(cell.text, separator_, json);
      break;
  }
}

}  // namespace recsys::cli
