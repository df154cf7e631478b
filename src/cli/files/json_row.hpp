#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cli/files/row.hpp"

namespace recsys::cli {

// Reads lines of JSON Lines as rows: each key is a column.
class JsonRowParser {
 public:
  // Keys that are not yet in `columns` are added to it as they are met.
  explicit JsonRowParser(std::vector<std::string>& columns);

  // Gives a cell for each column, valid until the next call. Throws BadText unless `line` is one JSON object.
  void parse(std::string_view line, std::vector<Cell>& cells);

 private:
  class Handler;

  std::size_t column_of(const std::string& key);

  std::vector<std::string>& columns_;
  std::unordered_map<std::string, std::size_t> index_;
  std::vector<std::string> texts_;  // by column
};

}  // namespace recsys::cli
