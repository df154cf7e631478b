#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace recsys {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// The trimmed parts of `text`, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);

// A name without its case and spacing: "User ID", "user_id" and "userId" all give "userid".
std::string fold_name(std::string_view name);

// A value as a message cites it: in quotes, and cut short if it is long.
std::string cite(std::string_view value);

// "1 row", "2 rows".
std::string count_of(std::uint64_t count, std::string_view noun);

}  // namespace recsys
