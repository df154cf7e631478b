#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "cli/files/file_options.hpp"
#include "cli/files/row.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {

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
