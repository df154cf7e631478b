#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "cli/files/json_row.hpp"
#include "cli/json.hpp"

namespace recsys::cli {

// Writes rows as CSV or JSON Lines that "recsys import" reads back exactly.
class ExportWriter {
 public:
  // With no path, to standard output. A file is new and private, and is removed again unless it is finished.
  explicit ExportWriter(std::optional<std::string> path);
  ExportWriter(const ExportWriter&) = delete;
  ~ExportWriter();

  // Makes it CSV. The columns from `first_untyped` on may hold any type, so a string there must not look like another.
  void write_header(std::vector<std::string> columns, std::size_t first_untyped);

  // `row` is a flat object, but for a note under kExportColumn. The first row has one.
  void write(const Json& row);
  // The same for an event with no note, as the text that recsys_scan gives.
  void write_event(std::string_view row);
  void finish();

  // What to call an attribute in a row whose id is under `id_key`.
  static std::string key_for(const std::string& attribute, std::string_view id_key);

 private:
  void append_event_cell(const Cell& cell);
  void append_cell(const Json& value, bool is_untyped);
  void append_string(std::string_view text, bool is_untyped);
  void append_quoted(std::string_view text);
  void end_line();
  [[noreturn]] void fail() const;

  std::optional<std::string> path_;
  std::FILE* file_ = stdout;
  bool is_terminal_ = false;
  std::vector<std::string> columns_;
  std::size_t first_untyped_ = 0;
  std::string line_;
  std::optional<JsonRowParser> events_;
  std::vector<Cell> cells_;  // of the event being written
};

}  // namespace recsys::cli
