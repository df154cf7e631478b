#include "conventions/json_string.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace recsys {

void append_json_string(std::string& out, std::string_view text) {
  const auto needs_escape = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
  if (std::ranges::any_of(text, needs_escape)) {
    // Not nlohmann::json, which the library compiles with a patch.
    out += nlohmann::ordered_json(text).dump();
  } else {
    out += '"';
    out += text;
    out += '"';
  }
}

}  // namespace recsys
