#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "conventions/fields.hpp"

namespace recsys::cli {

// Decides which column holds which field, from --columns and from the usual spellings of headers.
class ColumnNames : public FieldFinder {
 public:
  // `flag` is as in "user=CustomerID,value=-" or "user,item,-".
  explicit ColumnNames(std::string_view flag, std::optional<Field> subject = {});

  // From "user,item,-": a name for each column of a file with no header, empty for one to drop.
  const std::vector<std::string>& by_place() const { return by_place_; }

  // The column that holds `field`, if any. Throws BadText if two fit equally well, or one that was asked for is
  // missing.
  std::optional<std::size_t> find(Field field, std::span<const std::string> columns) const;

  // How many kinds of id `cells` would name if they were the header.
  int header_score(std::span<const std::string> cells) const;

 private:
  std::vector<std::string> by_place_;
};

// The column that a flag names, whatever its case and spacing. Throws BadText if there is none.
std::size_t find_column(std::string_view name, std::span<const std::string> columns);

}  // namespace recsys::cli
