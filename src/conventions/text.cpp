#include "conventions/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace recsys {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::string fold_name(std::string_view name) {
  constexpr std::string_view kSpacing = " \t\n_-.";
  std::string folded;
  for (const char c : name) {
    // Not std::tolower, which follows the locale of the library's host.
    if (kSpacing.find(c) == std::string_view::npos) folded += c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
  }
  return folded;
}

std::string cite(std::string_view value) {
  constexpr std::size_t kLongest = 60;
  if (value.size() <= kLongest) return fmt::format("\"{}\"", value);
  std::size_t end = kLongest;
  while (end > 0 && (value[end] & 0xC0) == 0x80) --end;  // Cuts between characters.
  return fmt::format("\"{}...\"", value.substr(0, end));
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace recsys
