#include "cli/files/id_column.hpp"

#include <fmt/core.h>

#include "conventions/damage.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {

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
  if (looks_rounded(text)) rounded_.keep_first(text, line);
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
