#include "conventions/fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "conventions/text.hpp"

namespace recsys {
namespace {

// Folded names, separated by spaces. A column of an earlier kind wins over one of a later kind.
struct Spellings {
  std::string_view own;
  std::string_view usual;
  std::string_view loose;
};

constexpr std::array<Spellings, kFields.size()> kSpellings = {{
    {"user", "userid customerid visitorid reviewerid playerid memberid clientid",
     "uid customer visitor player username"},
    {"session", "sessionid usersession visitid", "sid"},
    {"item", "itemid productid movieid asin articleid gameid bookid trackid songid videoid businessid",
     "iid product movie game sku isbn stockcode"},
    {"type", "eventtype", "event action behavior behaviour"},
    {"value", "eventvalue quantity qty", "count playcount plays hours"},
    {"rating", "stars overall starrating", ""},
    {"time", "timestamp unixtime unixreviewtime eventtime datetime",
     "ts date eventdate orderdate invoicedate createdat"},
    {"text", "reviewtext reviewbody", "review comment query"},
    {"context", "", ""},
}};

const Spellings& spellings_of(Field field) { return kSpellings.at(static_cast<std::size_t>(field)); }

bool has_word(std::string_view words, const std::string& word) {
  return !word.empty() && std::ranges::count(split(words, ' '), word) > 0;
}

}  // namespace

std::string_view name_of(Field field) { return spellings_of(field).own; }

std::optional<Field> field_named(std::string_view name) {
  for (const Field field : kFields) {
    if (name_of(field) == name) return field;
  }
  return {};
}

std::string_view FieldFinder::chosen(Field field) const {
  const auto found = by_name_.find(name_of(field));
  return found != by_name_.end() ? found->second : std::string_view();
}

std::optional<int> FieldFinder::rank(std::string_view column, Field field) const {
  const std::string folded = fold_name(column);
  if (const auto chosen = by_name_.find(name_of(field)); chosen != by_name_.end()) {
    if (chosen->second.empty() || fold_name(chosen->second) != folded) return {};
    return chosen->second == column ? 0 : 1;
  }
  const auto takes_column = [&](const auto& entry) { return fold_name(entry.second) == folded; };
  if (std::ranges::any_of(by_name_, takes_column)) return {};

  const Spellings& spellings = spellings_of(field);
  if (folded == spellings.own) return 0;
  if (has_word(spellings.usual, folded)) return 1;
  if (field == subject_ && folded == "id") return 2;
  if (has_word(spellings.loose, folded)) return 3;
  return {};
}

std::vector<std::size_t> FieldFinder::best(Field field, std::span<const std::string> columns) const {
  std::map<int, std::vector<std::size_t>> by_rank;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (const auto place = rank(columns[column], field)) by_rank[*place].push_back(column);
  }
  return by_rank.empty() ? std::vector<std::size_t>() : by_rank.begin()->second;
}

bool names_a_list(std::string_view attribute) { return has_word("tags genres categories", fold_name(attribute)); }

std::string list_columns(std::span<const std::string> columns) {
  constexpr std::size_t kMostListed = 30;
  std::vector<std::string> cited;
  for (const std::string& column : columns.first(std::min(columns.size(), kMostListed))) cited.push_back(cite(column));
  return fmt::format("the columns are {}{}", fmt::join(cited, ", "), columns.size() > kMostListed ? ", ..." : "");
}

}  // namespace recsys
