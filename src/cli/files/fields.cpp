#include "cli/files/fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/errors.hpp"
#include "cli/files/row.hpp"
#include "cli/strings.hpp"

namespace recsys::cli {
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

ColumnNames::ColumnNames(std::string_view flag, std::optional<Field> subject) : subject_(subject) {
  if (flag.empty()) return;
  const auto unless_dash = [](std::string_view name) { return std::string(name == "-" ? "" : name); };
  for (const std::string_view entry : split(flag, ',')) {
    const std::size_t equals = entry.find('=');
    const std::string name = unless_dash(trim(entry.substr(0, equals)));
    if (by_name_.contains(name) || (!name.empty() && std::ranges::count(by_place_, name) > 0)) {
      throw UsageError(fmt::format("--columns names {} twice", cite(name)));
    }
    if (equals == std::string_view::npos) {
      by_place_.push_back(name);
    } else if (name.empty()) {
      throw UsageError(fmt::format("--columns: {} is not of the form NAME=COLUMN", cite(entry)));
    } else {
      by_name_.emplace(name, unless_dash(trim(entry.substr(equals + 1))));
    }
  }
  if (!by_name_.empty() && !by_place_.empty()) {
    throw UsageError("--columns goes by name (user=CustomerID,item=SKU) or by place (user,item,-), not both");
  }
}

std::optional<int> ColumnNames::rank(std::string_view column, Field field) const {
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

std::optional<std::size_t> ColumnNames::find(Field field, std::span<const std::string> columns) const {
  std::vector<std::pair<int, std::size_t>> ranked;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (const auto place = rank(columns[column], field)) ranked.emplace_back(*place, column);
  }
  std::ranges::sort(ranked);
  if (ranked.size() > 1 && ranked[0].first == ranked[1].first) {
    throw BadText(fmt::format("both {0} and {1} could be the {2}; choose with --columns {2}=COLUMN",
                              cite(columns[ranked[0].second]), cite(columns[ranked[1].second]), name_of(field)));
  }
  if (!ranked.empty()) return ranked[0].second;
  const auto chosen = by_name_.find(name_of(field));
  if (chosen == by_name_.end() || chosen->second.empty()) return {};
  return find_column(chosen->second, columns);
}

int ColumnNames::header_score(std::span<const std::string> cells) const {
  const auto is_named = [&](Field field) {
    return subject_.value_or(field) == field &&
           std::ranges::any_of(cells, [&](const std::string& cell) { return may_hold(cell, field); });
  };
  return std::ranges::count_if(std::array{Field::kUser, Field::kSession, Field::kItem}, is_named);
}

std::size_t find_column(std::string_view name, std::span<const std::string> columns) {
  auto found = std::ranges::find(columns, name);
  if (found == columns.end()) found = std::ranges::find(columns, fold_name(name), fold_name);
  if (found == columns.end())
    throw BadText(fmt::format("there is no column {}; {}", cite(name), list_columns(columns)));
  return found - columns.begin();
}

std::string list_columns(std::span<const std::string> columns) {
  constexpr std::size_t kMostListed = 30;
  std::vector<std::string> cited;
  for (const std::string& column : columns.first(std::min(columns.size(), kMostListed))) cited.push_back(cite(column));
  return fmt::format("the columns are {}{}", fmt::join(cited, ", "), columns.size() > kMostListed ? ", ..." : "");
}

}  // namespace recsys::cli
