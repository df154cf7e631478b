#include "cli/commands/import_report.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/files/export_cells.hpp"
#include "cli/terminal/printable.hpp"
#include "cli/terminal/table.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

std::string preview_cell(const Json& row, const std::string& key) {
  constexpr std::size_t kLongest = 60;
  const bool is_event = !row.contains("attributes");
  const Json& values = is_event ? row : row["attributes"];
  if (!values.contains(key)) return "";
  if (is_event && key == "time") {
    const auto seconds = static_cast<std::time_t>(std::floor(row[key].get<double>()));
    return fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(seconds));
  }
  // Attributes are shown as JSON, so that their types can be seen.
  const std::string text = is_event ? cell_text(row[key]) : to_text(values[key]);
  return text.size() > kLongest ? text.substr(0, kLongest) + "..." : text;
}

void print_preview(const Json& report, const std::string& what) {
  std::vector<std::string> keys;
  if (what == "event") {
    for (const Field field : kFields) {
      const auto has_field = [&](const Json& row) { return row.contains(std::string(name_of(field))); };
      if (std::any_of(report["preview"].begin(), report["preview"].end(), has_field)) keys.emplace_back(name_of(field));
    }
  } else {
    for (const Json& column : report["columns"]) keys.push_back(column["read_as"]);
  }
  Table table;
  table.add(keys);
  for (const Json& row : report["preview"]) {
    std::vector<std::string> cells;
    cells.reserve(keys.size());
    for (const std::string& key : keys) cells.push_back(key == what ? cell_text(row["id"]) : preview_cell(row, key));
    table.add(cells);
  }
  table.print();
}

}  // namespace

Json to_json(const Reading& reading) {
  Json report = {
      {"format", reading.format}, {"rows", reading.rows}, {"columns", Json::array()}, {"dropped", Json::array()}};
  for (const auto& [label, read_as, how] : reading.columns) {
    if (label == kExportColumn) continue;
    if (read_as.empty()) {
      report["dropped"].push_back(label);
    } else {
      report["columns"].push_back({{"column", label}, {"read_as", read_as}, {"how", how}});
    }
  }
  if (!reading.assumed_type.empty()) report["assumed_type"] = reading.assumed_type;
  if (reading.dropped_rows > 0) report["dropped_rows"] = reading.dropped_rows;
  return report;
}

void print_import_report(const Json& report, const std::string& what) {
  const auto rows = report["rows"].get<std::uint64_t>();
  fmt::print("Read {} of {}.\n\n", count_of(rows, "row"), printable(cell_text(report["format"])));
  Table columns;
  columns.add({"column", "read as", "how"});
  for (const Json& column : report["columns"]) columns.add({column["column"], column["read_as"], column["how"]});
  for (const Json& label : report["dropped"]) columns.add({label, "-", "dropped"});
  columns.print();
  fmt::print("\n");

  const auto dropped_rows = report.value<std::uint64_t>("dropped_rows", 0);
  if (dropped_rows > 0) fmt::print("Left out {} by --drop-type.\n", count_of(dropped_rows, "row"));
  if (report.contains("assumed_type")) {
    fmt::print("No column holds the type, so an event is a {} by default. --type names another, such as purchase.\n",
               cell_text(report["assumed_type"]));
  }
  if (report.contains("rating_scale"))
    fmt::print("The rating scale is taken to be {}.\n", to_text(report["rating_scale"]));
  if (report.contains("preview")) {
    print_preview(report, what);
    fmt::print("\nDry run: found {} and no fault. Nothing was written.\n", count_of(rows - dropped_rows, what));
  } else if (report.value("repeated", false)) {
    fmt::print(
        "This content was imported before, so nothing was added. To read it with other flags, start a new database.\n");
  } else {
    fmt::print("Imported {}.\n", count_of(report["added"], what));
    if (report.contains("skipped")) {
      fmt::print("Left out {} of forgotten users, or older than retain_days.\n", count_of(report["skipped"], what));
    }
  }
}

}  // namespace recsys::cli
