#include "base/json.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace recsys {
namespace {

/// Parsing needs no stack, but copying and printing do.
bool fits_depth(const Json& value, int depth) {
  const auto fits = [&](const Json& child) { return fits_depth(child, depth - 1); };
  return !value.is_structured() || (depth > 0 && std::ranges::all_of(value, fits));
}

}  // namespace

Json parse_object(std::string_view text, std::string_view what, recsys_status status) {
  check_text(text, what, status);
  Json parsed;
  try {
    parsed = Json::parse(text);
  } catch (const Json::exception& error) {
    // Leave out the parser's error code, and its echo of the input, which may end in the middle of a character.
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);
    fail(status, what, "{} is not valid JSON: {}", what, cause.substr(0, cause.find("; last read")));
  }
  if (!fits_depth(parsed, RECSYS_MAX_JSON_DEPTH)) {
    fail(RECSYS_TOO_LARGE, what, "{} is nested deeper than the limit of {}", what, RECSYS_MAX_JSON_DEPTH);
  }
  if (!parsed.is_object()) refuse_value(parsed, what, "a JSON object", status);
  return parsed;
}

void check_keys(const Json& object, std::string_view noun, const std::vector<std::string_view>& known) {
  if (!object.is_object()) refuse_value(object, fmt::format("{}s", noun), "a JSON object");
  for (const auto& [key, value] : object.items()) {
    if (std::ranges::find(known, key) == known.end()) {
      fail(RECSYS_INVALID_ARGUMENT, key, "unknown {} \"{}\"; {}", noun, key, suggest(key, known));
    }
  }
}

size_t choose(const Json& value, std::string_view key, const std::vector<std::string_view>& choices) {
  const std::string name = name_from(value, key);
  const auto found = std::ranges::find(choices, name);
  if (found == choices.end()) {
    fail(RECSYS_INVALID_ARGUMENT, key, "{} cannot be \"{}\"; {}", key, name, suggest(name, choices));
  }
  return found - choices.begin();
}

void refuse_value(const Json& value, std::string_view key, std::string_view expected, recsys_status status) {
  constexpr size_t kLongestEcho = 60;
  const std::string echo = value.dump();
  fail(status, key, "{} must be {}, not {}", key, expected,
       echo.size() <= kLongestEcho ? echo : fmt::format("this {}", value.type_name()));
}

double number_within(const Json& value, std::string_view key, double least, double most) {
  if (!value.is_number() || value < least || value > most) {
    refuse_value(value, key, fmt::format("a number from {} to {}", least, most));
  }
  return value;
}

size_t whole_number(const Json& value, std::string_view key, double least, double most) {
  const double number = number_within(value, key, least, most);
  if (number != std::floor(number)) refuse_value(value, key, "a whole number");
  return static_cast<size_t>(number);
}

bool flag_from(const Json& value, std::string_view key) {
  if (!value.is_boolean()) refuse_value(value, key, "true or false");
  return value;
}

bool flag_in(const Json& object, const char* key) { return object.contains(key) && flag_from(object[key], key); }

std::string name_from(const Json& value, std::string_view key) {
  if (!value.is_string()) refuse_value(value, key, "a string");
  std::string name = value;
  check_id(name, key, RECSYS_INVALID_ARGUMENT);
  return name;
}

}  // namespace recsys
