#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/files/fields.hpp"
#include "cli/files/file_options.hpp"
#include "cli/files/layout.hpp"
#include "cli/files/row.hpp"
#include "cli/files/source.hpp"

namespace recsys::cli {

class LineReader;

// Told now and then how far a pass has come, from 0 to 1. It may throw to stop the pass.
using OnProgress = std::function<void(std::string_view stage, double fraction)>;

// How a file was read, for its user to check.
struct Reading {
  struct Column {
    std::string label;
    std::string read_as;  // a field or an attribute; empty if the column was dropped
    std::string how;
  };

  std::string format;
  std::uint64_t rows = 0;
  std::vector<Column> columns;
  std::vector<std::string> notes;  // those of an export, as JSON
  std::string assumed_type;        // of every event, where neither the file nor a flag gives one
  std::uint64_t dropped_rows = 0;  // by --drop-type; known after the second pass
};

// Delimited text or JSON Lines as rows under named columns, in as many passes as are needed.
class DataFile {
 public:
  DataFile(const std::string& path, const FileOptions& options, const ColumnNames& names, OnProgress on_progress);

  // Gives `visit` each row that is not blank, with a cell for each column. Throws DataError for a malformed row, and
  // where a later pass does not find what the first did.
  void scan(std::string_view stage, const std::function<void(const Row&)>& visit);

  const Layout& layout() const { return layout_; }
  // In JSON Lines they grow during the first pass.
  const std::vector<std::string>& columns() const { return layout_.columns; }

  // After the first pass: a hash of the content, and a reading in which every column is still dropped.
  const std::string& digest() const { return digest_; }
  Reading blank_reading() const;

  DataError error(const BadText& fault) const;
  DataError error(std::uint64_t line, std::size_t column, std::string_view message) const;

  // Runs `work` on a column, and adds the place to any BadText that it throws.
  decltype(auto) at(std::uint64_t line, std::size_t column, auto&& work) const {
    try {
      return work();
    } catch (const BadText& fault) {
      throw error(fault.line != 0 ? fault.line : line, column, fault.what());
    }
  }

 private:
  void scan_json(LineReader& lines, Row& row, auto&& visit);
  void scan_delimited(LineReader& lines, Row& row, auto&& visit) const;
  void fit_to_columns(Row& row, std::size_t first_row_width) const;
  void restore_export(Row& row);
  std::string label(std::size_t column) const;

  Source source_;
  std::string encoding_;
  OnProgress on_progress_;
  Layout layout_;
  std::string digest_;
  std::uint64_t rows_ = 0;
  std::vector<std::string> notes_;
  std::vector<std::string> restored_;  // the text of the row's cells that were escaped
};

}  // namespace recsys::cli
