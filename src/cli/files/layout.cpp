#include "cli/files/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "cli/errors.hpp"
#include "cli/files/export_cells.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

struct NamedDelimiter {
  std::string_view name;
  std::string_view text;
};

constexpr std::array<NamedDelimiter, 6> kDelimiters = {
    {{"comma", ","}, {"semicolon", ";"}, {"tab", "\t"}, {"bar", "|"}, {"double-colon", "::"}, {"space", " "}}};

bool is_blank_line(std::string_view line) { return trim(line).empty(); }

// Whether a space follows every delimiter.
bool is_padded(std::string_view line, const std::string& delimiter) {
  std::size_t at = line.find(delimiter);
  if (at == std::string_view::npos) return false;
  for (; at != std::string_view::npos; at = line.find(delimiter, at + 1)) {
    if (!line.substr(at + delimiter.size()).starts_with(' ')) return false;
  }
  return true;
}

// A row of the first lines, as one dialect cuts it.
struct Trial {
  Dialect dialect;
  std::size_t start = 0;
  std::size_t end = 0;
  std::vector<std::string> cells;  // none if the quotes make no sense in this dialect
};

class Detector {
 public:
  Detector(std::span<const std::string> lines, const FileOptions& options, const ColumnNames& names)
      : lines_(lines), options_(options), names_(names), first_(next_filled_line(0)) {}

  Layout detect() const {
    if (first_ == lines_.size()) throw BadText("the file is empty");
    if (is_json()) {
      if (!names_.by_place().empty()) throw UsageError("JSON has no places; use --columns by name, as in user=KEY");
      Layout layout;
      layout.json_lines = true;
      layout.is_export = lines_[first_].find(fmt::format(R"("{}":{{)", kExportColumn)) != std::string::npos;
      layout.first_data_line = line_number(0);
      return layout;
    }
    return names_.by_place().empty() ? with_header() : with_places();
  }

 private:
  std::uint64_t line_number(std::size_t index) const { return options_.skip.value_or(0) + index + 1; }

  std::size_t next_filled_line(std::size_t from) const {
    while (from < lines_.size() && is_blank_line(lines_[from])) ++from;
    return from;
  }

  // An array counts too, so that the JSON reader can say what is wrong with it.
  bool is_json() const {
    const std::string_view line = trim(lines_[first_]);
    const bool array = line == "[" || (line.starts_with('[') && trim(line.substr(1)).starts_with('{'));
    const bool object = line == "{" || (line.starts_with('{') && trim(line.substr(1)).starts_with('"'));
    return options_.delimiter.empty() && (array || object);
  }

  std::vector<std::string> possible_delimiters() const {
    std::vector<std::string> delimiters;
    for (const auto& [name, text] : kDelimiters) {
      // Spaces are in too many titles to be tried unasked.
      if (options_.delimiter.empty() ? text != " " : options_.delimiter == name) delimiters.emplace_back(text);
    }
    if (delimiters.empty()) delimiters.push_back(options_.delimiter == "\\t" ? "\t" : options_.delimiter);
    return delimiters;
  }

  Trial try_row(std::size_t start, const std::string& delimiter) const {
    Trial trial{{delimiter, !options_.no_quotes, is_padded(lines_[start], delimiter)}, start, start, {}};
    Splitter splitter(trial.dialect);
    std::vector<Cell> cells;
    try {
      while (trial.end < lines_.size()) {
        if (!splitter.feed(lines_[trial.end++], cells)) continue;
        for (const Cell& cell : cells) trial.cells.emplace_back(trim(cell.text));
        break;
      }
    } catch (const BadText&) {
      trial.cells.clear();
    }
    return trial;
  }

  // The header is the first row that names the most ids, which settles the delimiter and passes over any title.
  Layout with_header() const {
    const auto score = [&](const Trial& row) {
      return std::pair(names_.header_score(row.cells), row.cells.size() > 1);
    };
    Trial header;
    auto best = std::pair(0, true);
    for (std::size_t start = first_; start < lines_.size(); ++start) {
      for (const std::string& delimiter : possible_delimiters()) {
        Trial row = try_row(start, delimiter);
        if (const auto row_score = score(row); row_score > best) {
          best = row_score;
          header = std::move(row);
        }
      }
    }
    if (header.cells.empty()) {
      throw BadText(
          fmt::format("no header names the ids (the file starts {}); name the columns, as in --columns "
                      "user=CustomerID,item=SKU, or where there is no header, --columns user,item,rating,-",
                      cite(lines_[first_])));
    }
    refuse_data_above(header);

    Layout layout = starting_with(header, true);
    layout.columns = header.cells;
    layout.is_export = header.cells.back() == kExportColumn;
    return layout;
  }

  void refuse_data_above(const Trial& header) const {
    for (std::size_t start = first_; start < header.start; ++start) {
      const Trial row = try_row(start, header.dialect.delimiter);
      if (row.cells.size() == header.cells.size() && std::ranges::none_of(row.cells, &std::string::empty)) {
        throw BadText(fmt::format("this looks like data, yet the header seems to be line {}; if it is, pass --skip {}, "
                                  "and if there is no header, name the columns by place with --columns",
                                  line_number(header.start), line_number(header.start) - 1),
                      line_number(start));
      }
    }
  }

  bool rows_are_as_wide_as(const Trial& first) const {
    for (std::size_t start = next_filled_line(first.end); start < lines_.size();) {
      const Trial row = try_row(start, first.dialect.delimiter);
      const bool cut_off = row.cells.empty() && row.end == lines_.size();
      if (!cut_off && row.cells.size() != first.cells.size()) return false;
      start = next_filled_line(row.end);
    }
    return true;
  }

  // One cell is too little to go by: a user may well be called "player".
  bool is_header_despite_places(const Trial& row) const {
    const auto is_a_name = [&](const std::string& cell) {
      return (!cell.empty() && std::ranges::count(names_.by_place(), fold_name(cell), fold_name) > 0) ||
             std::ranges::any_of(kFields, [&](Field field) { return names_.may_hold(cell, field); });
    };
    const std::size_t names = std::ranges::count_if(row.cells, is_a_name);
    return names > 1 || names == row.cells.size();
  }

  // Without a header, the delimiter is the one that gives every row the same width, and enough of it.
  Layout with_places() const {
    const std::size_t wanted = names_.by_place().size();
    using Fit = std::tuple<bool, bool, bool>;  // evenly wide, split at all, exactly as wide as wanted
    std::multimap<Fit, Trial, std::greater<>> fits;
    for (const std::string& delimiter : possible_delimiters()) {
      Trial row = try_row(first_, delimiter);
      const std::size_t width = row.cells.size();
      if (width >= wanted) fits.emplace(Fit(rows_are_as_wide_as(row), width > 1, width == wanted), row);
    }
    if (fits.empty()) {
      throw BadText(fmt::format("--columns names {}, but {} has fewer; --delimiter names the delimiter, and --skip "
                                "leaves out a title",
                                count_of(wanted, "column"), cite(lines_[first_])),
                    line_number(first_));
    }
    const auto& [best_fit, first] = *fits.begin();
    if (fits.count(best_fit) > 1 && first.cells.size() > 1) {
      const Trial& rival = std::next(fits.begin())->second;
      throw BadText(fmt::format("the delimiter could be {} or {}; choose with --delimiter",
                                cite(first.dialect.delimiter), cite(rival.dialect.delimiter)));
    }

    Layout layout = starting_with(first, is_header_despite_places(first));
    layout.columns = names_.by_place();
    layout.columns.resize(first.cells.size());
    return layout;
  }

  Layout starting_with(const Trial& row, bool is_header) const {
    Layout layout;
    layout.dialect = row.dialect;
    layout.title_lines = line_number(row.start) - 1;
    layout.first_data_line = line_number(is_header ? row.end : row.start);
    if (is_header) {
      layout.header = row.cells;
      const std::size_t data = next_filled_line(row.end);
      layout.dialect.padded |= data < lines_.size() && is_padded(lines_[data], row.dialect.delimiter);
    }
    return layout;
  }

  std::span<const std::string> lines_;
  const FileOptions& options_;
  const ColumnNames& names_;
  std::size_t first_;  // the first line that is not blank
};

}  // namespace

Layout detect_layout(std::span<const std::string> lines, const FileOptions& options, const ColumnNames& names) {
  return Detector(lines, options, names).detect();
}

std::string describe(const Layout& layout) {
  if (layout.json_lines) return "JSON Lines";
  const auto* known = std::ranges::find(kDelimiters, layout.dialect.delimiter, &NamedDelimiter::text);
  return fmt::format("{}-separated text, {} line {}",
                     known == kDelimiters.end() ? cite(layout.dialect.delimiter) : std::string(known->name),
                     layout.header.empty() ? "no header, data from" : "header on", layout.title_lines + 1);
}

}  // namespace recsys::cli
