#include "cli/files/data_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/files/export_cells.hpp"
#include "cli/files/json_row.hpp"
#include "cli/files/line_reader.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

constexpr std::size_t kLinesSearchedForHeader = 50;
constexpr std::uint64_t kRowsPerProgressReport = 1 << 12;

std::string_view trimmed_text(const Cell& cell) { return trim(cell.text); }
bool is_empty(const Cell& cell) { return trimmed_text(cell).empty(); }

}  // namespace

DataFile::DataFile(const std::string& path, const FileOptions& options, const ColumnNames& names,
                   OnProgress on_progress)
    : source_(path), encoding_(options.encoding), on_progress_(std::move(on_progress)) {
  std::vector<std::string> first_lines;
  LineReader lines(source_, encoding_);
  for (std::string_view line; first_lines.size() < kLinesSearchedForHeader && lines.next(line);) {
    if (lines.line_number() > options.skip.value_or(0)) first_lines.emplace_back(line);
  }
  try {
    layout_ = detect_layout(first_lines, options, names);
  } catch (const BadText& fault) {
    throw error(fault);
  }
}

void DataFile::scan_json(LineReader& lines, Row& row, auto&& visit) {
  JsonRowParser parser(layout_.columns);
  for (std::string_view line; lines.next(line);) {
    if (trim(line).empty()) continue;
    row.line = lines.line_number();
    parser.parse(line, row.cells);
    visit();
  }
}

void DataFile::scan_delimited(LineReader& lines, Row& row, auto&& visit) const {
  Splitter splitter(layout_.dialect);
  std::size_t width = 0;
  for (std::string_view line; lines.next(line);) {
    if (!splitter.inside_quotes()) row.line = lines.line_number();
    if (!splitter.feed(line, row.cells) || std::ranges::all_of(row.cells, is_empty)) continue;
    // Files that were joined end to end repeat their header.
    if (std::ranges::equal(row.cells, layout_.header, {}, trimmed_text)) continue;
    if (width == 0) width = row.cells.size();
    if (row.cells.size() != width || width != columns().size()) fit_to_columns(row, width);
    visit();
  }
  if (splitter.inside_quotes()) {
    throw BadText(
        "a quote opens here and never closes; pass --no-quotes if quotes are ordinary characters in this file");
  }
}

void DataFile::scan(std::string_view stage, const std::function<void(const Row&)>& visit) {
  LineReader lines(source_, encoding_);
  for (std::string_view above; lines.line_number() + 1 < layout_.first_data_line && lines.next(above);) {
  }
  Row row;
  std::uint64_t rows = 0;
  const auto count_and_visit = [&] {
    if (rows++ % kRowsPerProgressReport == 0) on_progress_(stage, lines.fraction_read());
    if (layout_.is_export) restore_export(row);
    visit(row);
  };
  try {
    if (layout_.json_lines) {
      scan_json(lines, row, count_and_visit);
    } else {
      scan_delimited(lines, row, count_and_visit);
    }
  } catch (const BadText& fault) {
    throw source_.error(row.line, fault.what());
  }
  if (!digest_.empty() && digest_ != lines.digest()) throw source_.error("the file changed while it was being read");
  digest_ = lines.digest();
  rows_ = rows;
}

// Some writers end the header, or else every row, with a spare delimiter. Any other difference in width may have put
// values under the wrong name.
void DataFile::fit_to_columns(Row& row, std::size_t first_row_width) const {
  const std::size_t width = row.cells.size();
  const std::size_t shared = std::min(width, columns().size());
  const bool only_spares = std::ranges::all_of(std::span(row.cells).subspan(shared), is_empty) &&
                           std::ranges::all_of(std::span(columns()).subspan(shared), &std::string::empty);
  if (width != first_row_width || !only_spares) {
    const std::size_t expected = width != first_row_width ? first_row_width : columns().size();
    throw BadText(fmt::format("the row has {} instead of {}{}", count_of(width, "cell"), expected,
                              width > expected ? "; a cell that holds the delimiter needs quotes" : ""));
  }
  row.cells.resize(columns().size());
}

void DataFile::restore_export(Row& row) {
  restored_.resize(row.cells.size());
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    Cell& cell = row.cells[column];
    if (!layout_.json_lines) restore(cell, restored_[column]);
    cell.is_exact = cell.kind == Cell::Kind::kString || cell.kind == Cell::Kind::kJson;
    if (!cell.is_exact || columns()[column] != kExportColumn) continue;
    if (digest_.empty()) notes_.emplace_back(cell.text);
    cell = {};
  }
}

std::string DataFile::label(std::size_t column) const {
  const std::vector<std::string>& written = layout_.json_lines ? columns() : layout_.header;
  return column < written.size() && !written[column].empty() ? written[column] : fmt::format("#{}", column + 1);
}

Reading DataFile::blank_reading() const {
  Reading reading{.format = describe(layout_), .rows = rows_, .notes = notes_};
  for (std::size_t column = 0; column < columns().size(); ++column) reading.columns.push_back({label(column), "", ""});
  return reading;
}

DataError DataFile::error(const BadText& fault) const {
  return fault.line == 0 ? source_.error(fault.what()) : source_.error(fault.line, fault.what());
}

DataError DataFile::error(std::uint64_t line, std::size_t column, std::string_view message) const {
  const std::string& name = columns()[column];
  const std::string place = layout_.json_lines ? "key " + cite(name) : fmt::format("column {} ({})", column + 1, name);
  return DataError(fmt::format("{}, line {}, {}: {}", source_.name(), line, place, message));
}

}  // namespace recsys::cli
