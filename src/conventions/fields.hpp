#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace recsys {

// What a column can be to an event. The names are those of recsys_event.
enum class Field { kUser, kSession, kItem, kType, kValue, kRating, kTime, kText, kContext };

inline constexpr std::array kFields = {Field::kUser,   Field::kSession, Field::kItem, Field::kType,   Field::kValue,
                                       Field::kRating, Field::kTime,    Field::kText, Field::kContext};

std::string_view name_of(Field field);
std::optional<Field> field_named(std::string_view name);

// Decides which column holds which field, from the user's choices and from the usual spellings of headers.
class FieldFinder {
 public:
  // In a table of attributes, `subject` is the field that the rows describe, and "id" is a spelling of it too.
  explicit FieldFinder(std::optional<Field> subject = {}) : subject_(subject) {}

  std::optional<Field> subject() const { return subject_; }

  // Records the user's choice of a column for a field or an attribute. An empty `column` is none.
  void choose(std::string_view name, std::string_view column) { by_name_.emplace(name, column); }
  const std::map<std::string, std::string, std::less<>>& by_name() const { return by_name_; }
  // The column that was chosen for `field`, or else nothing.
  std::string_view chosen(Field field) const;

  // Whether `column` could hold `field`. The answer does not depend on the other columns.
  bool may_hold(std::string_view column, Field field) const { return rank(column, field).has_value(); }

  // The columns that fit `field` best. Where there are several, only the user can tell.
  std::vector<std::size_t> best(Field field, std::span<const std::string> columns) const;

 private:
  std::optional<int> rank(std::string_view column, Field field) const;

  std::optional<Field> subject_;
  std::map<std::string, std::string, std::less<>> by_name_;
};

// Whether text under this name is a list, whose elements are parted by kListSeparator.
bool names_a_list(std::string_view attribute);
inline constexpr char kListSeparator = '|';

// "the columns are a, b, c", for a message.
std::string list_columns(std::span<const std::string> columns);

}  // namespace recsys
