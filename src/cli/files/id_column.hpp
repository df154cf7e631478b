#pragma once

#include <string>
#include <string_view>

#include "cli/files/fields.hpp"
#include "cli/files/file_options.hpp"
#include "cli/files/row.hpp"

namespace recsys::cli {

// Ids are kept byte for byte, unless the column shows that another program took them for numbers.
//
// Like the other kinds of column, it is shown every cell that is not null (`observe`), then decides how the whole
// column is written (`settle`, which says how), and then converts (`read`). The last two throw BadText.
class IdColumn {
 public:
  IdColumn(const FileOptions& options, Field field);

  void observe(const Cell& cell, std::uint64_t line);
  std::string settle();

  std::string_view read(const Cell& cell) const {
    return drop_fraction_ ? cell.text.substr(0, cell.text.find('.')) : cell.text;
  }

 private:
  bool exact_;
  bool names_people_;
  bool all_whole_floats_ = true;
  bool drop_fraction_ = false;
  Example whole_float_;  // 17850.0
  Example rounded_;      // 1.23457E+11
  Example null_word_;    // NULL
  Example padded_;       // with a space at an end
  Example not_an_id_;    // a JSON boolean, array or object
};

}  // namespace recsys::cli
