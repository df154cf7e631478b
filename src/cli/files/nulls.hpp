#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "cli/files/file_options.hpp"
#include "cli/files/row.hpp"
#include "cli/strings.hpp"

namespace recsys::cli {

// Whether databases, data frames or spreadsheets write `text` for a missing value. That is a reason to ask, not to
// guess.
inline bool looks_missing(std::string_view text) {
  static constexpr auto kWords =
      std::to_array<std::string_view>({"NA", "N/A", "n/a", "#N/A", "#DIV/0!", "#VALUE!", "NULL", "null", "\\N", "NaN",
                                       "nan", "None", "undefined", "-", "?"});
  return !text.empty() && !is_digit(text.back()) && std::ranges::count(kWords, text) > 0;
}

// Which cells of a column hold no value: empty ones, and the words of --null.
class Nulls {
 public:
  // Without --null, NA is null among users alone: elsewhere it may be Namibia, or sodium.
  Nulls(const FileOptions& options, bool holds_users) : words_(options.nulls) {
    if (words_.empty() && holds_users && !options.exact_ids) words_.emplace_back("NA");
  }

  bool contains(const Cell& cell) const {
    if (cell.is_exact) return false;
    const std::string_view text = trim(cell.text);
    return text.empty() || std::ranges::any_of(words_, [&](const std::string& word) { return word == text; });
  }

 private:
  std::vector<std::string> words_;
};

}  // namespace recsys::cli
