#pragma once

#include <string>
#include <string_view>

#include "cli/files/row.hpp"

// How "recsys export" writes cells, so that a spreadsheet runs none of them and "recsys import" need guess at none.
namespace recsys::cli {

// The last column of an export. It says that the file is one, and a few of its cells hold a note in JSON.
inline constexpr std::string_view kExportColumn = "recsys_export";

// Whether `text` would pass for a JSON number, boolean or list.
bool looks_like_value(std::string_view text);

// Whether a spreadsheet could take it for a formula, or reading it back could change it.
bool needs_escape(std::string_view text);

// After an apostrophe, with a backslash before what a reader of CSV would change.
std::string escape(std::string_view text);

// Leaves text that is not escaped as it is.
std::string unescape(std::string_view text);

// Turns a cell of delimited text into what was exported. `storage` may come to hold its text.
void restore(Cell& cell, std::string& storage);

}  // namespace recsys::cli
