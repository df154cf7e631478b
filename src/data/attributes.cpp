#include "data/attributes.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace recsys::data {

Json parse_attributes(std::string_view text, std::string_view what, recsys_status status) {
  Json attributes = parse_object(text, what, status);
  for (const auto& [key, value] : attributes.items()) {
    check_id(key, "the name of an attribute", status);
    const bool is_flat = value.is_primitive() || (value.is_array() && std::ranges::all_of(value, &Json::is_string));
    if (!is_flat) refuse_value(value, key, "a string, a number, a boolean or a list of strings", status);
    // No file of text could hold it, so it could not be exported and read again. A lone value iterates as itself.
    for (const Json& one : value) {
      if (one.is_string() && one.get_ref<const std::string&>().find('\0') != std::string::npos) {
        fail(status, key, "{} holds a NUL character", key);
      }
    }
  }
  return attributes;
}

}  // namespace recsys::data
