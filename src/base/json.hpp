#pragma once

#include <recsys_constants.h>

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace recsys {

using Json = nlohmann::json;

/// Parses a caller's JSON object, within the limits on size and depth. `what` names it in errors.
Json parse_object(std::string_view text, std::string_view what, recsys_status status = RECSYS_INVALID_ARGUMENT);

/// Refuses anything but an object whose keys are all `known`. `noun` says what a key is, as in "rule".
void check_keys(const Json& object, std::string_view noun, const std::vector<std::string_view>& known);

/// The place of `value` among `choices`. Anything else is refused in the name of `key`.
size_t choose(const Json& value, std::string_view key, const std::vector<std::string_view>& choices);

/// Refuses `value` in the name of `key`, saying what was `expected`, as in "a number".
[[noreturn]] void refuse_value(const Json& value, std::string_view key, std::string_view expected,
                               recsys_status status = RECSYS_INVALID_ARGUMENT);

/// Each refuses, in the name of `key`, anything but a number from `least` to `most`.
double number_within(const Json& value, std::string_view key, double least, double most);
size_t whole_number(const Json& value, std::string_view key, double least, double most);

/// Refuses, in the name of `key`, anything but true or false.
bool flag_from(const Json& value, std::string_view key);

/// The same for the member `key` of `object`, which is false where it is left out.
bool flag_in(const Json& object, const char* key);

/// `value` as an id or a name.
std::string name_from(const Json& value, std::string_view key);

}  // namespace recsys
