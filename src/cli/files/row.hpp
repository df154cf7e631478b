#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace recsys::cli {

struct Cell {
  enum class Kind {
    kText,    // of a delimited file, where nothing says what type it has; an absent cell is empty text
    kString,  // a JSON string
    kJson,    // a JSON number, boolean, array or object, as JSON text
    kNull,    // JSON's null; the text is empty
  };

  std::string_view text;
  Kind kind = Kind::kText;
  bool is_exact = false;  // a value that "recsys export" wrote, which is taken as it is
};

// Its cells are valid until the next row is read.
struct Row {
  std::uint64_t line = 0;  // where it starts
  std::vector<Cell> cells;
};

// A fault found by code that does not know which file or column it reads. Its caller adds that.
struct BadText : std::runtime_error {
  explicit BadText(const std::string& message, std::uint64_t at_line = 0) : runtime_error(message), line(at_line) {}

  std::uint64_t line;  // 0 for the row being read
};

// The first value of some kind in a column, kept for a message.
struct Example {
  std::uint64_t line = 0;
  std::string text;

  explicit operator bool() const { return line != 0; }

  void keep_first(std::string_view value, std::uint64_t value_line) {
    if (line == 0) *this = {value_line, std::string(value)};
  }
};

}  // namespace recsys::cli
