#include "support/rules_twin.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace recsys::test {
namespace {

bool equals(const Json& held, const Json& operand) {
  return held == operand || (held.is_array() && std::ranges::count(held, operand) > 0);
}

bool holds(const std::string& name, const Json& operand, const Json& value) {
  const auto is_among = [&] {
    return std::ranges::any_of(operand, [&](const Json& one) { return equals(value, one); });
  };
  if (name == "$eq" || name == "$ne") return equals(value, operand) == (name == "$eq");
  if (name == "$in" || name == "$nin") return is_among() == (name == "$in");
  if (name == "$exists") return value.is_null() != operand.get<bool>();
  if (name == "$not") return !passes({{"it", operand}}, {{"it", value}});
  return std::ranges::any_of(value, [&](const Json& one) {
    if (one.is_number() != operand.is_number() || one.is_boolean()) return false;
    return name == "$gt"    ? one > operand
           : name == "$gte" ? one >= operand
           : name == "$lt"  ? one < operand
                            : one <= operand;
  });
}

Json field(const Json& object, const std::string& key) {
  return object.is_object() ? object.value(key, Json()) : Json();
}

}  // namespace

bool passes(const Json& filter, const Json& attributes) {
  const auto part_passes = [&](const Json& part) { return passes(part, attributes); };
  for (const auto& [key, test] : filter.items()) {
    bool is_met = true;
    if (key == "$and") {
      is_met = std::ranges::all_of(test, part_passes);
    } else if (key == "$or") {
      is_met = std::ranges::any_of(test, part_passes);
    } else if (key == "$not") {
      is_met = !part_passes(test);
    } else if (test.is_object()) {
      for (const auto& [name, operand] : test.items()) is_met = is_met && holds(name, operand, field(attributes, key));
    } else {
      is_met = equals(field(attributes, key), test);
    }
    if (!is_met) return false;
  }
  return true;
}

Ids arranged(Ids list, const Json& rules, const Json& catalogue) {
  std::map<std::string, double> places;
  for (size_t rank = 1; rank <= list.size(); ++rank) {
    double weight = 1;
    for (const Json& boost : field(rules, "boost")) {
      if (passes(boost["filter"], field(catalogue, list[rank - 1]))) weight *= boost["weight"].get<double>();
    }
    places[list[rank - 1]] = rank / weight;
  }
  std::ranges::stable_sort(list, {}, [&](const std::string& item) { return places[item]; });

  const Json limits = field(rules, "limit_per");
  std::map<Json, int> taken;
  Ids kept;
  for (const std::string& item : list) {
    std::set<Json> groups;
    for (const auto& [attribute, most] : limits.items()) {
      for (const Json& value : field(field(catalogue, item), attribute)) groups.insert(Json::array({attribute, value}));
    }
    if (std::ranges::any_of(groups,
                            [&](const Json& group) { return taken[group] == limits[group[0].get<std::string>()]; }))
      continue;
    for (const Json& group : groups) ++taken[group];
    kept.push_back(item);
  }
  return kept;
}

}  // namespace recsys::test
