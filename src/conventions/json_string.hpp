#pragma once

#include <string>
#include <string_view>

namespace recsys {

// Appends `text` as a JSON string. Most need no escapes, and then cost no more than a copy.
void append_json_string(std::string& out, std::string_view text);

}  // namespace recsys
