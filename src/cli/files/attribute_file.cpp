#include "cli/files/attribute_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/engine.hpp"
#include "cli/files/export_cells.hpp"
#include "cli/json.hpp"
#include "cli/string_arena.hpp"
#include "conventions/json_string.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {

AttributeFile::AttributeFile(const std::string& path, Field subject, FileOptions options, OnProgress on_progress)
    : subject_(subject),
      options_(std::move(options)),
      names_(options_.columns, subject),
      id_nulls_(options_, subject == Field::kUser),
      nulls_(options_, false),
      file_(path, options_, names_, std::move(on_progress)) {
  try {
    survey();
    name_attributes();
    settle();
  } catch (const BadText& fault) {
    throw file_.error(fault);
  }
}

void AttributeFile::survey() {
  const auto meet_new_columns = [&] {
    for (const std::string& name : std::span(file_.columns()).subspan(columns_.size())) {
      columns_.push_back({{}, AttributeColumn(options_, file_.layout()), name});
      if (file_.layout().is_export) columns_.back().attribute = name == kExportColumn ? "" : unescape(name);
      if (names_.may_hold(name, subject_)) columns_.back().ids.emplace(options_, subject_);
    }
  };
  meet_new_columns();
  file_.scan("checking", [&](const Row& row) {
    meet_new_columns();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Cell& cell = row.cells[i];
      if (columns_[i].ids && !id_nulls_.contains(cell)) columns_[i].ids->observe(cell, row.line);
      if (!nulls_.contains(cell)) columns_[i].values.observe(cell, row.line);
    }
  });
}

void AttributeFile::name_attributes() {
  // An export has its ids first, whatever its attributes are called.
  const std::span<const std::string> candidates = file_.columns();
  const auto ids = names_.find(subject_, file_.layout().is_export ? candidates.first(1) : candidates);
  if (!ids) {
    throw BadText(fmt::format("no column holds the {0}; name it with --columns {0}=COLUMN ({1})", name_of(subject_),
                              list_columns(file_.columns())));
  }
  id_column_ = *ids;
  for (const auto& [name, column] : names_.by_name()) {
    const bool drop = column.empty();
    columns_[find_column(drop ? name : column, file_.columns())].attribute = drop ? "" : name;
  }
  columns_[id_column_].attribute.clear();

  std::set<std::string_view> taken;
  for (const Column& column : columns_) {
    if (!column.attribute.empty() && !taken.insert(column.attribute).second) {
      throw BadText(fmt::format("two columns are called {}; rename one, or name the columns by place with --columns",
                                cite(column.attribute)));
    }
  }
}

void AttributeFile::settle() {
  using Type = AttributeColumn::Type;
  std::vector<std::string> attributes;
  std::vector<std::optional<Type>> declared;
  for (const Column& column : columns_) {
    attributes.push_back(column.attribute);
    declared.emplace_back();
    if (names_a_list(column.attribute) && !file_.layout().is_export) declared.back() = Type::kList;
  }
  for (const std::string& name : options_.lists) declared[find_column(name, attributes)] = Type::kList;
  for (const std::string& name : options_.strings) declared[find_column(name, attributes)] = Type::kString;

  reading_ = file_.blank_reading();
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    Reading::Column& report = reading_.columns[i];
    report.read_as = i == id_column_ ? name_of(subject_) : attributes[i];
    if (report.read_as.empty()) continue;
    report.how = file_.at(
        0, i, [&] { return i == id_column_ ? columns_[i].ids->settle() : columns_[i].values.settle(declared[i]); });
  }
}

// An empty cell leaves a stored attribute as it is, and JSON's null removes it.
std::string AttributeFile::attributes_of(const Row& row) const {
  std::string json = "{";
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Cell& cell = row.cells[i];
    const bool removes = cell.kind == Cell::Kind::kNull;
    if (columns_[i].attribute.empty() || (nulls_.contains(cell) && !removes)) continue;
    if (json.size() > 1) json += ',';
    append_json_string(json, columns_[i].attribute);
    json += removes ? ":null" : ":";
    if (!removes) file_.at(row.line, i, [&] { columns_[i].values.read(cell, json); });
  }
  return json += '}';
}

void AttributeFile::read(const Sink& sink) {
  StringArena strings;
  std::vector<recsys_attributes> rows;
  std::vector<std::uint64_t> lines;
  file_.scan("reading", [&](const Row& row) {
    const Cell& id = row.cells[id_column_];
    if (id_nulls_.contains(id)) throw file_.error(row.line, id_column_, "the id is missing");
    rows.push_back({strings.keep(columns_[id_column_].ids->read(id)), strings.keep(attributes_of(row))});
    lines.push_back(row.line);
  });
  try {
    sink(rows);
  } catch (const LibraryError& error) {
    if (error.row < 0) throw;
    const std::uint64_t line = lines.at(error.row);
    const auto column = std::ranges::find(columns_, error.key, &Column::attribute);
    if (error.key.empty() || column == columns_.end()) throw file_.error(BadText(error.what(), line));
    throw file_.error(line, column - columns_.begin(), error.what());
  }
}

}  // namespace recsys::cli
