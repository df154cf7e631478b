#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace recsys::cli {

// What the user said about a file, each as its flag gave it. Empty means that the file itself must tell.
struct FileOptions {
  std::string columns;
  std::string delimiter;
  std::string encoding;
  std::string decimal;
  std::vector<std::string> nulls;
  std::optional<std::uint64_t> skip;
  bool no_quotes = false;
  bool exact_ids = false;

  // For events.
  std::string type;
  std::string negative_type;
  std::vector<std::string> dropped_types;
  std::string order_by;
  std::string date_format;

  // For attributes.
  std::vector<std::string> lists;
  std::string list_separator;
  std::vector<std::string> strings;
};

}  // namespace recsys::cli
