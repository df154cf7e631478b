#pragma once

#include <string>
#include <vector>

#include "cli/json.hpp"

namespace recsys::cli {

// Aligned columns on standard output. Cells may hold anything: they are made printable.
class Table {
 public:
  void add(const std::vector<std::string>& cells);

  // A row for each value within `object`, under its dotted key.
  void add_flattened(const Json& object, const std::string& prefix = "");

  void print() const;

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<std::size_t> widths_;
};

// A string without its quotes, and anything else as JSON.
std::string cell_text(const Json& value);

}  // namespace recsys::cli
