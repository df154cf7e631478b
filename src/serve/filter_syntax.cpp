// From a filter's JSON to a Condition. Only the keys of a filter are ever taken for operators: values are data.

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "serve/filter.hpp"

namespace recsys::serve {
namespace {

using Is = Condition::Is;

struct Comparison {
  std::string_view name;
  Is is;
  bool negated = false;
  bool takes_list = false;
};

constexpr auto kComparisons = std::to_array<Comparison>({
    {"$eq", Is::kAmong},
    {"$ne", Is::kAmong, true},
    {"$in", Is::kAmong, false, true},
    {"$nin", Is::kAmong, true, true},
    {"$gt", Is::kAbove},
    {"$gte", Is::kAtLeast},
    {"$lt", Is::kBelow},
    {"$lte", Is::kAtMost},
    {"$exists", Is::kPresent},
});

Condition negate(Condition condition) {
  condition.negated = !condition.negated;
  return condition;
}

[[noreturn]] void refuse_operator(const std::string& name, const std::string& place,
                                  std::span<const std::string_view> known) {
  fail(RECSYS_INVALID_ARGUMENT, place, "unknown operator \"{}\" in {}; {}", name, place, suggest(name, known));
}

void add_value(Condition& condition, const Json& value, const std::string& place) {
  if (value.is_null()) {
    condition.matches_missing = true;
  } else if (value.is_boolean()) {
    condition.booleans.push_back(value);
  } else if (value.is_number()) {
    condition.numbers.push_back(data::number_of(value));
  } else if (value.is_string()) {
    condition.strings.push_back(value);
  } else if (value.is_array() && std::ranges::all_of(value, &Json::is_string)) {
    condition.lists.push_back(value);
  } else {
    refuse_value(value, place, "a string, a number, a boolean, a list of strings or null");
  }
}

Condition compare(const std::string& attribute, const Comparison& how, const Json& operand, const std::string& place) {
  Condition condition{.is = how.is, .negated = how.negated, .place = place, .attribute = attribute};
  if (how.is == Is::kPresent) {
    condition.negated = !flag_from(operand, place);
  } else if (how.takes_list) {
    if (!operand.is_array()) refuse_value(operand, place, "a list");
    for (size_t i = 0; i < operand.size(); ++i) add_value(condition, operand[i], fmt::format("{}[{}]", place, i));
  } else {
    const bool has_order = operand.is_number() || operand.is_string();
    if (how.is != Is::kAmong && !has_order) refuse_value(operand, place, "a number or a string");
    add_value(condition, operand, place);
  }
  std::ranges::sort(condition.numbers);
  std::ranges::sort(condition.strings);
  std::ranges::sort(condition.lists);
  return condition;
}

Condition parse_operators(const std::string& attribute, const Json& operators, const std::string& place) {
  if (!operators.is_object() || operators.empty()) refuse_value(operators, place, R"(operators, such as {"$gt": 5})");
  std::vector<Condition> parts;
  for (const auto& [name, operand] : operators.items()) {
    const std::string inner = fmt::format("{}.{}", place, name);
    if (const auto* how = std::ranges::find(kComparisons, name, &Comparison::name); how != kComparisons.end()) {
      parts.push_back(compare(attribute, *how, operand, inner));
    } else if (name == "$not") {
      parts.push_back(negate(parse_operators(attribute, operand, inner)));
    } else {
      std::vector<std::string_view> known{"$not"};
      std::ranges::transform(kComparisons, std::back_inserter(known), &Comparison::name);
      refuse_operator(name, place, known);
    }
  }
  return Condition::all_of(std::move(parts));
}

std::vector<Condition> parse_each(const Json& filters, const std::string& place) {
  if (!filters.is_array() || filters.empty()) refuse_value(filters, place, "a list of at least one filter");
  std::vector<Condition> parts;
  for (const Json& filter : filters)
    parts.push_back(Condition::parse(filter, fmt::format("{}[{}]", place, parts.size())));
  return parts;
}

}  // namespace

Condition Condition::all_of(std::vector<Condition> parts) {
  if (parts.size() == 1) return std::move(parts[0]);
  for (Condition& part : parts) part.negated = !part.negated;
  return {.negated = true, .parts = std::move(parts)};
}

Condition Condition::none_of(const std::string& attribute, const Json& values) {
  return parse_operators(attribute, {{"$nin", values}}, attribute);
}

Condition Condition::parse(const Json& filter, const std::string& place) {
  if (!filter.is_object()) refuse_value(filter, place, "a JSON object");
  std::vector<Condition> parts;
  for (const auto& [key, value] : filter.items()) {
    check_id(key, fmt::format("the name of an attribute in {}", place), RECSYS_INVALID_ARGUMENT);
    const std::string inner = fmt::format("{}.{}", place, key);
    if (key == "$and") {
      parts.push_back(all_of(parse_each(value, inner)));
    } else if (key == "$or") {
      parts.push_back({.parts = parse_each(value, inner)});
    } else if (key == "$not") {
      parts.push_back(negate(parse(value, inner)));
    } else if (key.starts_with('$')) {
      refuse_operator(key, place, std::to_array<std::string_view>({"$and", "$or", "$not"}));
    } else {
      parts.push_back(value.is_object() ? parse_operators(key, value, inner)
                                        : compare(key, kComparisons[0], value, inner));
    }
  }
  return all_of(std::move(parts));
}

}  // namespace recsys::serve
