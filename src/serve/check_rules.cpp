#include "serve/check_rules.hpp"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/strings.hpp"
#include "serve/rules.hpp"

namespace recsys::serve {
namespace {

using Types = std::set<std::string_view>;

Types types_in(const Condition& condition) {
  Types types;
  if (!condition.numbers.empty()) types.insert("numbers");
  if (!condition.strings.empty()) types.insert("strings");
  if (!condition.booleans.empty()) types.insert("booleans");
  if (!condition.lists.empty()) types.insert("lists");
  return types;
}

class Checker {
 public:
  explicit Checker(const data::Snapshot& data) : data_(data), table_(data.attributes(data::kItems)) {}

  void check(const Condition& condition) {
    for (const Condition& part : condition.parts) check(part);
    if (condition.attribute.empty() || !check_attribute(condition.attribute, condition.place)) return;
    const Types& held = types_of(condition.attribute);
    for (const std::string_view type : types_in(condition)) {
      if (held.contains(type)) continue;
      warn(condition.place, fmt::format("compares \"{}\" with {}, but items hold {} there, which never match them",
                                        condition.attribute, type, fmt::join(held, " and ")));
    }
  }

  /// Returns whether any item has it.
  bool check_attribute(const std::string& attribute, const std::string& place) {
    if (!types_of(attribute).empty()) return true;
    const std::string hint = names().empty() ? "no item has attributes" : suggest(attribute, names());
    warn(place, fmt::format("names the attribute \"{}\", which no item has; {}", attribute, hint));
    return false;
  }

  Json warnings = Json::array();

 private:
  void warn(const std::string& place, const std::string& fault) {
    warnings.push_back({{"place", place}, {"message", fmt::format("{} {}", place, fault)}});
  }

  const Types& types_of(const std::string& attribute) {
    const auto [entry, is_new] = types_.try_emplace(attribute);
    Types& types = entry->second;
    for (size_t page = 0; is_new && page * data::AttributeTable::kPageSize < data_.count(data::kItems); ++page) {
      const auto column = table_.column(page, attribute);
      if (!column->numbers.values().empty()) types.insert("numbers");
      if (!column->strings.values().empty()) types.insert("strings");
      if (column->booleans != std::array<data::Places, 2>()) types.insert("booleans");
      if (!column->lists.empty()) types.insert("lists");
    }
    return types;
  }

  /// Enough of the attributes' names for a hint.
  const std::vector<std::string_view>& names() {
    constexpr size_t kMostNames = 100;
    if (names_) return *names_;
    Types names;
    for (uint32_t item = 0; item < data_.count(data::kItems) && names.size() < kMostNames; ++item) {
      if (table_[item] == nullptr) continue;
      for (const auto& attribute : table_[item]->get_ref<const Json::object_t&>()) names.insert(attribute.first);
    }
    return names_.emplace(names.begin(), names.end());
  }

  const data::Snapshot& data_;
  const data::AttributeTable& table_;
  std::map<std::string, Types> types_;
  std::optional<std::vector<std::string_view>> names_;
};

size_t count_passing(const Filter& filter, const data::Snapshot& data) {
  return std::ranges::count_if(filter.select(data).items(), [&](data::ItemId item) { return data.in_catalogue(item); });
}

}  // namespace

Json check_rules(const State& state, std::string_view rules) {
  const data::Snapshot& data = state.data;
  const Rules compiled = Rules::compile(data.settings(), rules);
  compiled.check_slots(*state.slots);

  Checker checker(data);
  if (compiled.filter) checker.check(compiled.filter->condition());
  Json boosted = Json::array();
  for (const Rules::Boost& boost : compiled.boosts) {
    checker.check(boost.filter.condition());
    boosted.push_back(count_passing(boost.filter, data));
  }
  for (const Rules::Limit& limit : compiled.limits) checker.check_attribute(limit.attribute, "limit_per");
  return {{"items", data.catalogue_size()},
          {"passing", compiled.filter ? count_passing(*compiled.filter, data) : data.catalogue_size()},
          {"boosted", boosted},
          {"warnings", checker.warnings}};
}

}  // namespace recsys::serve
