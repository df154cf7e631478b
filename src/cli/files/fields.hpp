#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace recsys::cli {

// What a column can be to an event. The names are those of recsys_event.
enum class Field { kUser, kSession, kItem, kType, kValue, kRating, kTime, kText, kContext };

inline constexpr std::array kFields = {Field::kUser,   Field::kSession, Field::kItem, Field::kType,   Field::kValue,
                                       Field::kRating, Field::kTime,    Field::kText, Field::kContext};

std::string_view name_of(Field field);
std::optional<Field> field_named(std::string_view name);

// Decides which column holds which field, from --columns and from the usual spellings of headers.
class ColumnNames {
 public:
  // In a file of attributes, `subject` is the field that the rows describe, and "id" is a spelling of it too.
  explicit ColumnNames(std::string_view flag, std::optional<Field> subject = {});

  // From "user,item,-": a name for each column of a file with no header, empty for one to drop.
  const std::vector<std::string>& by_place() const { return by_place_; }
  // From "user=CustomerID,value=-": the column for each name, empty for none.
  const std::map<std::string, std::string, std::less<>>& by_name() const { return by_name_; }

  // Whether `column` could hold `field`. The answer does not depend on the other columns.
  bool may_hold(std::string_view column, Field field) const { return rank(column, field).has_value(); }

  // The column that holds `field`, if any. Throws BadText if two fit equally well, or one that was asked for is
  // missing.
  std::optional<std::size_t> find(Field field, std::span<const std::string> columns) const;

  // How many kinds of id `cells` would name if they were the header.
  int header_score(std::span<const std::string> cells) const;

 private:
  std::optional<int> rank(std::string_view column, Field field) const;

  std::optional<Field> subject_;
  std::vector<std::string> by_place_;
  std::map<std::string, std::string, std::less<>> by_name_;
};

// The column that a flag names, whatever its case and spacing. Throws BadText if there is none.
std::size_t find_column(std::string_view name, std::span<const std::string> columns);

// "the columns are a, b, c", for a message.
std::string list_columns(std::span<const std::string> columns);

}  // namespace recsys::cli
