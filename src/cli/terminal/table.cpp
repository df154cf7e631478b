#include "cli/terminal/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/terminal/printable.hpp"

namespace recsys::cli {
namespace {

// fmt knows which characters are wide, and tells by how much it pads.
std::size_t display_width(const std::string& text) {
  const std::size_t padding = fmt::formatted_size("{:{}}", text, text.size()) - text.size();
  return text.size() - padding;
}

}  // namespace

void Table::add(const std::vector<std::string>& cells) {
  std::vector<std::string>& row = rows_.emplace_back();
  widths_.resize(std::max(widths_.size(), cells.size()));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    row.push_back(printable(cells[i]));
    widths_[i] = std::max(widths_[i], display_width(row[i]));
  }
}

void Table::add_flattened(const Json& object, const std::string& prefix) {
  for (const auto& [key, value] : object.items()) {
    if (value.is_object() && !value.empty()) {
      add_flattened(value, prefix + key + '.');
    } else {
      add({prefix + key, cell_text(value)});
    }
  }
}

void Table::print() const {
  for (const std::vector<std::string>& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) line += fmt::format("{:{}}", row[i], widths_[i] + 2);
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

std::string cell_text(const Json& value) { return value.is_string() ? value.get<std::string>() : to_text(value); }

}  // namespace recsys::cli
