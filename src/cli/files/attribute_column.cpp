#include "cli/files/attribute_column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "cli/json.hpp"
#include "conventions/damage.hpp"
#include "conventions/fields.hpp"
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

void append_list(std::string_view text, std::string& json) {
  json += '[';
  for (const std::string& element : split(text, kListSeparator)) {
    if (element.empty()) continue;
    if (json.back() != '[') json += ',';
    append_json_string(json, element);
  }
  json += ']';
}

}  // namespace

void AttributeColumn::observe(const Cell& cell, std::uint64_t line) {
  if (cell.kind != Cell::Kind::kText) return;
  const std::string_view text = trim(cell.text);
  ++text_count_;
  if (!is_code(text) && numbers_.observe(cell, line)) {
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
    return type_ == Type::kList ? "lists, split at |" : "strings";
  }
  if (text_count_ == 0) return "values as they are";
  if (number_count_ == text_count_) {
    type_ = Type::kNumber;
    return numbers_.settle();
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
    case Type::kNumber:
      fmt::format_to(std::back_inserter(json), "{}", numbers_.read(cell));
      break;
    case Type::kBoolean:
      json += parse_boolean(trim(cell.text)) == true ? "true" : "false";
      break;
    case Type::kList:
      append_list(cell.text, json);
      break;
  }
}

}  // namespace recsys::cli
