#pragma once

#include <string_view>

#include "base/json.hpp"

namespace recsys::data {

/// Parses a flat JSON object of strings, numbers, booleans, lists of strings and nulls: the attributes of an item or a
/// user, or the context of an event or a query. `what` names it in errors.
Json parse_attributes(std::string_view text, std::string_view what, recsys_status status);

}  // namespace recsys::data
