#include "cli/files/id_column.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/files/nulls.hpp"
#include "cli/strings.hpp"

namespace recsys::cli {
namespace {

bool all_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

// As a program prints a whole floating-point number: 17850.0, but not 007.0.
bool is_whole_float(std::string_view text) {
  if (!text.ends_with(".0")) return false;
  text.remove_suffix(2);
  if (text.starts_with('-')) text.remove_prefix(1);
  return all_digits(text) && (text.size() == 1 || text.front() != '0');
}

bool is_scientific(std::string_view text) {
  constexpr std::size_t kExponent = std::string_view("E+11").size();
  if (text.size() <= kExponent + 2 || (text[1] != '.' && text[1] != ',') || !is_digit(text[0])) return false;
  const std::string_view exponent = text.substr(text.size() - kExponent);
  return (exponent.starts_with("E+") || exponent.starts_with("e+")) && all_digits(exponent.substr(2)) &&
         all_digits(text.substr(2, text.size() - 2 - kExponent));
}

}  // namespace

IdColumn::IdColumn(const FileOptions& options, Field field)
    : exact_(options.exact_ids), names_people_(field != Field::kItem) {}

void IdColumn::observe(const Cell& cell, std::uint64_t line) {
  const std::string_view text = cell.text;
  if (cell.is_exact) return;
  if (is_whole_float(text)) {
    whole_float_.keep_first(text, line);
    return;
  }
  all_whole_floats_ = false;
  if (cell.kind == Cell::Kind::kJson && !is_digit(text.back())) not_an_id_.keep_first(text, line);
  if (is_blank(text.front()) || is_blank(text.back())) padded_.keep_first(text, line);
  if (is_scientific(text)) rounded_.keep_first(text, line);
  if (names_people_ && looks_missing(text)) null_word_.keep_first(text, line);
}

std::string IdColumn::settle() {
  if (not_an_id_)
    throw BadText(fmt::format("an id is a string or a number, not {}", cite(not_an_id_.text)), not_an_id_.line);
  if (exact_) return "ids";
  if (rounded_) {
    throw BadText(fmt::format("{} looks like a long id that was rounded as a number; export the ids as text, or pass "
                              "--exact-ids to take it as written",
                              cite(rounded_.text)),
                  rounded_.line);
  }
  if (null_word_) {
    throw BadText(fmt::format("{} could be an id or a missing value; pass --null '{}' if it is missing, or --exact-ids",
                              cite(null_word_.text), null_word_.text),
                  null_word_.line);
  }
  drop_fraction_ = whole_float_ && all_whole_floats_;
  if (drop_fraction_) return fmt::format("ids, reading {} as {}", whole_float_.text, read({whole_float_.text}));
  const Example& odd = whole_float_ ? whole_float_ : padded_;
  return odd ? fmt::format("ids as written, also {} on line {}", cite(odd.text), odd.line) : "ids";
}

}  // namespace recsys::cli
