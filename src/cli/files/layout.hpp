#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "cli/files/fields.hpp"
#include "cli/files/file_options.hpp"
#include "cli/files/splitter.hpp"

namespace recsys::cli {

// Where a file's table starts and how it is cut up. The first lines suggest it, and then every row is held to it.
struct Layout {
  bool json_lines = false;
  bool is_export = false;  // "recsys export" wrote it
  Dialect dialect;
  std::vector<std::string> header;   // empty if the file has none
  std::vector<std::string> columns;  // their names, empty for a column without one
  std::uint64_t title_lines = 0;     // above the header, or else above the data
  std::uint64_t first_data_line = 1;
};

// `lines` are the first of the file after those that --skip leaves out. Throws BadText.
Layout detect_layout(std::span<const std::string> lines, const FileOptions& options, const ColumnNames& names);

// "comma-separated text, header on line 3".
std::string describe(const Layout& layout);

}  // namespace recsys::cli
