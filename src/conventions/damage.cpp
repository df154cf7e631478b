#include "conventions/damage.hpp"

#include <algorithm>
#include <array>

#include "conventions/text.hpp"

namespace recsys {
namespace {

bool all_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

}  // namespace

bool is_whole_float(std::string_view text) {
  if (!text.ends_with(".0")) return false;
  text.remove_suffix(2);
  if (text.starts_with('-')) text.remove_prefix(1);
  return all_digits(text) && (text.size() == 1 || text.front() != '0');
}

bool looks_rounded(std::string_view text) {
  constexpr std::size_t kExponent = std::string_view("E+11").size();
  if (text.size() <= kExponent + 2 || (text[1] != '.' && text[1] != ',') || !is_digit(text[0])) return false;
  const std::string_view exponent = text.substr(text.size() - kExponent);
  return (exponent.starts_with("E+") || exponent.starts_with("e+")) && all_digits(exponent.substr(2)) &&
         all_digits(text.substr(2, text.size() - 2 - kExponent));
}

bool looks_missing(std::string_view text) {
  static constexpr auto kWords =
      std::to_array<std::string_view>({"NA", "N/A", "n/a", "#N/A", "#DIV/0!", "#VALUE!", "NULL", "null", "\\N", "NaN",
                                       "nan", "None", "<NA>", "undefined", "-", "?"});
  return !text.empty() && !is_digit(text.back()) && std::ranges::count(kWords, text) > 0;
}

}  // namespace recsys
