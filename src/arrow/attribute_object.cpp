#include "arrow/attribute_object.hpp"

#include <fmt/chrono.h>

#include <chrono>
#include <cmath>

#include "arrow/array.hpp"
#include "arrow/cells.hpp"
#include "base/error.hpp"
#include "base/strings.hpp"
#include "conventions/text.hpp"
#include "data/intake.hpp"

namespace recsys::arrow {
namespace {

/// ISO 8601 in UTC, which filters compare in the order of time.
std::string iso_text(Moment moment) {
  namespace chrono = std::chrono;
  const auto [whole, fraction] = moment.since_1970;
  data::check_time(static_cast<double>(whole), RECSYS_INVALID_DATA);
  const auto time = chrono::seconds(whole) + chrono::microseconds(std::llround(fraction * 1e6));
  const auto seconds = chrono::floor<chrono::seconds>(time);
  const std::tm parts = fmt::gmtime(static_cast<std::time_t>(seconds.count()));
  if (moment.is_date) return fmt::format("{:%F}", parts);
  return time == seconds ? fmt::format("{:%FT%T}", parts)
                         : fmt::format("{:%FT%T}.{:06}", parts, (time - seconds).count());
}

/// A whole number loses its ".0", which pandas gives to any column of integers with a gap.
Json json_number(double number) {
  if (!std::isfinite(number)) fail(RECSYS_INVALID_DATA, "", "an attribute cannot be {}", number);
  constexpr double kMostExact = 0x1p53;
  return number == std::trunc(number) && std::abs(number) < kMostExact ? Json(static_cast<int64_t>(number))
                                                                       : Json(number);
}

[[noreturn]] void refuse_attribute() {
  fail(RECSYS_INVALID_DATA, "", "an attribute must be a string, a number, a boolean, a time or a list of strings");
}

}  // namespace

bool suits_attribute(const Type& type) {
  const Type& values = type.decoded();
  if (!values.is_list())
    return values.kind != Kind::kStruct && values.kind != Kind::kMap && values.kind != Kind::kOpaque;
  const Kind element = values.children[0].decoded().kind;
  return element == Kind::kString || element == Kind::kStringView || element == Kind::kNull;
}

void AttributeObject::set(std::string_view name, const Value& cell) {
  if (std::holds_alternative<Missing>(cell)) return;
  check_id(name, "the name of an attribute", RECSYS_INVALID_DATA);
  spend(name.size());
  object_[std::string(name)] = convert(cell);
}

void AttributeObject::set_list(std::string_view name, const Value& cell) {
  set(name, cell);
  const auto* const text = std::get_if<std::string_view>(&cell);
  if (text == nullptr) return;
  std::vector<std::string> elements = split(*text, kListSeparator);
  std::erase(elements, "");
  object_[std::string(name)] = elements;
}

void AttributeObject::set_all(const Record& record) {
  for (const Array& field : record.array->children()) {
    try {
      set(field.type().name, field.at(record.row));
    } catch (const Error& error) {
      fail(error.status, error.key, "its field {} ({}): {}", cite(field.type().name), field.type().label, error.what());
    }
  }
}

void AttributeObject::set_all(const Map& map) {
  const auto& [entries, begin, end] = map.entries;
  spend(end - begin);
  for (int64_t row = begin; row < end; ++row) {
    const Value entry = entries->at(row);
    const auto* const pair = std::get_if<Record>(&entry);
    const Value key = pair != nullptr ? entries->children()[0].at(pair->row) : Value();
    const auto* const name = std::get_if<std::string_view>(&key);
    if (name == nullptr) fail(RECSYS_INVALID_DATA, "", "the keys of a map must be strings that are not empty");
    set(*name, entries->children()[1].at(pair->row));
  }
}

Json AttributeObject::convert(const Value& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) return convert(*text);
  if (const auto* list = std::get_if<List>(&cell)) return convert(*list);
  if (const auto* flag = std::get_if<bool>(&cell)) return *flag;
  if (const auto* integer = std::get_if<int64_t>(&cell)) return *integer;
  if (const auto* natural = std::get_if<uint64_t>(&cell)) return *natural;
  if (const auto* moment = std::get_if<Moment>(&cell)) return iso_text(*moment);
  if (const auto number = as_number(cell)) return json_number(*number);
  refuse_attribute();
}

Json AttributeObject::convert(const List& list) {
  spend(list.end - list.begin);
  Json elements = Json::array();
  for (int64_t row = list.begin; row < list.end; ++row) {
    const Value element = list.elements->at(row);
    if (const auto* text = std::get_if<std::string_view>(&element)) {
      elements.push_back(convert(*text));
    } else if (!std::holds_alternative<Missing>(element)) {
      refuse_attribute();
    }
  }
  return elements;
}

Json AttributeObject::convert(std::string_view text) {
  spend(text.size());
  check_text(text, "the value", RECSYS_INVALID_DATA);
  return text;
}

void AttributeObject::spend(uint64_t bytes) {
  if (bytes > RECSYS_MAX_TEXT_BYTES - bytes_) {
    fail(RECSYS_TOO_LARGE, "", "the row's attributes are longer than the limit of {} bytes", RECSYS_MAX_TEXT_BYTES);
  }
  bytes_ += bytes;
}

}  // namespace recsys::arrow
