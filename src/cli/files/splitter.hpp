#pragma once

#include <csv.h>

#include <string>
#include <string_view>
#include <vector>

#include "cli/files/row.hpp"

namespace recsys::cli {

struct Dialect {
  std::string delimiter = ",";
  bool quotes = true;   // as in RFC 4180; a delimiter longer than a byte goes without
  bool padded = false;  // spaces around cells are layout, as in "a, b, c"
};

// Splits lines of delimited text into cells. Lines with a quoted cell go to libcsv. The others are cut in place, which
// is several times faster and works for "::".
class Splitter {
 public:
  explicit Splitter(Dialect dialect);
  ~Splitter();
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;

  // Returns false if a quoted cell runs on into the next line. Otherwise `cells` holds the row, valid while `line` is
  // and until the next call. Throws BadText for a misplaced quote.
  bool feed(std::string_view line, std::vector<Cell>& cells);

  bool inside_quotes() const { return inside_quotes_; }

 private:
  bool cut_unquoted(std::string_view line, std::vector<Cell>& cells) const;
  bool parse_quoted(std::string_view line, std::vector<Cell>& cells);

  Dialect dialect_;
  csv_parser parser_{};
  bool inside_quotes_ = false;
  std::size_t row_bytes_ = 0;
  std::string unquoted_;           // the cells that libcsv has finished, end to end
  std::vector<std::size_t> ends_;  // of each, in unquoted_
};

}  // namespace recsys::cli
