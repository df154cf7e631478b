#include "cli/files/fields.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/errors.hpp"
#include "cli/files/row.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {

ColumnNames::ColumnNames(std::string_view flag, std::optional<Field> subject) : FieldFinder(subject) {
  if (flag.empty()) return;
  const auto unless_dash = [](std::string_view name) { return std::string(name == "-" ? "" : name); };
  for (const std::string_view entry : split(flag, ',')) {
    const std::size_t equals = entry.find('=');
    const std::string name = unless_dash(trim(entry.substr(0, equals)));
    if (by_name().contains(name) || (!name.empty() && std::ranges::count(by_place_, name) > 0)) {
      throw UsageError(fmt::format("--columns names {} twice", cite(name)));
    }
    if (equals == std::string_view::npos) {
      by_place_.push_back(name);
    } else if (name.empty()) {
      throw UsageError(fmt::format("--columns: {} is not of the form NAME=COLUMN", cite(entry)));
    } else {
      choose(name, unless_dash(trim(entry.substr(equals + 1))));
    }
  }
  if (!by_name().empty() && !by_place_.empty()) {
    throw UsageError("--columns goes by name (user=CustomerID,item=SKU) or by place (user,item,-), not both");
  }
}

std::optional<std::size_t> ColumnNames::find(Field field, std::span<const std::string> columns) const {
  const std::vector<std::size_t> found = best(field, columns);
  if (found.size() > 1) {
    throw BadText(fmt::format("both {0} and {1} could be the {2}; choose with --columns {2}=COLUMN",
                              cite(columns[found[0]]), cite(columns[found[1]]), name_of(field)));
  }
  if (!found.empty()) return found[0];
  if (chosen(field).empty()) return {};
  return find_column(chosen(field), columns);
}

int ColumnNames::header_score(std::span<const std::string> cells) const {
  const auto is_named = [&](Field field) {
    return subject().value_or(field) == field &&
           std::ranges::any_of(cells, [&](const std::string& cell) { return may_hold(cell, field); });
  };
  return std::ranges::count_if(std::array{Field::kUser, Field::kSession, Field::kItem}, is_named);
}

std::size_t find_column(std::string_view name, std::span<const std::string> columns) {
  auto found = std::ranges::find(columns, name);
  if (found == columns.end()) found = std::ranges::find(columns, fold_name(name), fold_name);
  if (found == columns.end())
    throw BadText(fmt::format("there is no column {}; {}", cite(name), list_columns(columns)));
  return found - columns.begin();
}

}  // namespace recsys::cli
