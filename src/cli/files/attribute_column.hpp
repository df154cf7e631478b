#pragma once

#include <string>

#include "cli/files/number_column.hpp"
#include "cli/files/row.hpp"

namespace recsys::cli {

// An attribute, with the one type that fits the whole column. JSON values keep the types that they have. See IdColumn
// for the three steps.
class AttributeColumn {
 public:
  enum class Type { kString, kNumber, kBoolean, kList };

  AttributeColumn(const FileOptions& options, const Layout& layout);

  void observe(const Cell& cell, std::uint64_t line);
  // `declared` overrides what the cells suggest.
  std::string settle(std::optional<Type> declared);
  // Appends the value as JSON.
  void read(const Cell& cell, std::string& json) const;

 private:
  bool observe_number(const Cell& cell, std::uint64_t line);
  char other_separator() const;
  std::string describe_lists() const;

  NumberColumn numbers_;
  std::string_view currency_;  // the sign that the numbers have, if any do
  char separator_;
  bool has_separator_ = false;
  Example with_other_separator_;
  std::uint64_t text_count_ = 0;
  std::uint64_t number_count_ = 0;
  std::uint64_t boolean_count_ = 0;
  std::uint64_t missing_count_ = 0;  // cells that look it, but are not named by --null
  Example not_a_number_;
  Example missing_;
  Type type_ = Type::kString;
};

}  // namespace recsys::cli
