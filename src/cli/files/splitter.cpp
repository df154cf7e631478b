#include "cli/files/splitter.hpp"

#include <fmt/core.h>

#include <utility>

#include "cli/files/line_reader.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {

Splitter::Splitter(Dialect dialect) : dialect_(std::move(dialect)) {
  dialect_.quotes &= dialect_.delimiter.size() == 1;
  csv_init(&parser_, CSV_STRICT);
  csv_set_delim(&parser_, dialect_.delimiter.front());
  csv_set_blk_size(&parser_, 1 << 20);  // libcsv grows its buffer by this much at a time.
  if (!dialect_.padded) csv_set_space_func(&parser_, [](unsigned char) { return 0; });
}

Splitter::~Splitter() { csv_free(&parser_); }

bool Splitter::feed(std::string_view line, std::vector<Cell>& cells) {
  return (!inside_quotes_ && cut_unquoted(line, cells)) || parse_quoted(line, cells);
}

// Gives up at a cell that opens with a quote. A quote further in, as in 5" nails, is an ordinary character.
bool Splitter::cut_unquoted(std::string_view line, std::vector<Cell>& cells) const {
  const std::string_view delimiter = dialect_.delimiter;
  const char first = delimiter.front();
  const auto is_delimiter = [&](std::size_t at) {
    return line[at] == first && (delimiter.size() == 1 || line.substr(at).starts_with(delimiter));
  };
  cells.clear();
  for (std::size_t start = 0, end = 0; start <= line.size(); start = end + delimiter.size()) {
    for (end = start; end < line.size() && !is_delimiter(end);) ++end;
    std::string_view text(line.data() + start, end - start);
    if (dialect_.padded) text = trim(text);
    if (dialect_.quotes && text.starts_with('"')) return false;
    cells.emplace_back().text = text;
  }
  return true;
}

bool Splitter::parse_quoted(std::string_view line, std::vector<Cell>& cells) {
  if (!inside_quotes_) {
    unquoted_.clear();
    ends_.clear();
    row_bytes_ = 0;
  }
  row_bytes_ += line.size() + 1;
  if (row_bytes_ > LineReader::kMaxLineBytes) throw BadText("a quote opens here and does not close within 64 MiB");

  const auto end_cell = [](void* text, std::size_t size, void* self) {
    auto& splitter = *static_cast<Splitter*>(self);
    splitter.unquoted_.append(static_cast<const char*>(text), size);
    splitter.ends_.push_back(splitter.unquoted_.size());
  };
  const auto end_row = [](int, void* self) { static_cast<Splitter*>(self)->inside_quotes_ = false; };
  inside_quotes_ = true;
  for (const std::string_view piece : {line, std::string_view("\n")}) {
    if (csv_parse(&parser_, piece.data(), piece.size(), end_cell, end_row, this) != piece.size()) {
      throw BadText(
          fmt::format("column {} has a misplaced quote; double the quotes within a quoted cell, or pass "
                      "--no-quotes if quotes are ordinary characters in this file",
                      ends_.size() + 1));
    }
  }
  if (inside_quotes_) return false;

  cells.clear();
  std::size_t start = 0;
  for (const std::size_t end : ends_) {
    cells.push_back({std::string_view(unquoted_).substr(start, end - start)});
    start = end;
  }
  return true;
}

}  // namespace recsys::cli
