#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace recsys::cli {

// Keys keep their order, so reports print as the library wrote them.
using Json = nlohmann::ordered_json;

// Compact JSON. Throws UsageError if a string is not UTF-8, which only one from the command line can fail to be.
std::string to_text(const Json& value);

// Throws UsageError.
Json parse_json(std::string_view text);

// What a person typed: JSON if it is that, and otherwise a bare word.
Json parse_typed_value(std::string_view text);

// Applies KEY=VALUE to an object. Dots in the key lead into nested objects.
void apply_assignment(Json& object, std::string_view assignment);

// The parser's complaint, without its error code, and without a line number that counts from the wrong place.
std::string json_syntax_message(const std::exception& error);

}  // namespace recsys::cli
