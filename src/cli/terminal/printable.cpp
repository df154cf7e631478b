#include "cli/terminal/printable.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <cstdint>
#include <iterator>

namespace recsys::cli {
namespace {

bool is_control(std::uint32_t code) {
  const bool reorders_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || reorders_text;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string valid;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
  std::string safe;
  for (auto next = valid.begin(); next != valid.end();) {
    const auto start = next;
    const std::uint32_t code = utf8::unchecked::next(next);
    safe += is_control(code) ? fmt::format("\\u{:04x}", code) : std::string(start, next);
  }
  return safe;
}

}  // namespace recsys::cli
