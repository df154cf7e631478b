#include "serve/limits.hpp"

#include <set>

#include "base/immortal.hpp"

namespace recsys::serve {

// A JSON scalar iterates as a list of one, and null as an empty one.
const Json& Limits::groups_of(data::ItemId item, size_t limit) const {
  static const Json& none = immortal(Json());
  const Json* const attributes = data_.attributes(data::kItems, number(item));
  if (attributes == nullptr) return none;
  const auto found = attributes->find(rules_.limits[limit].attribute);
  return found != attributes->end() ? *found : none;
}

bool Limits::allows(data::ItemId item) const {
  for (size_t i = 0; i < taken_.size(); ++i) {
    for (const Json& group : groups_of(item, i)) {
      const auto found = taken_[i].find(group);
      if (found != taken_[i].end() && found->second == rules_.limits[i].most) return false;
    }
  }
  return true;
}

void Limits::take(data::ItemId item) {
  for (size_t i = 0; i < taken_.size(); ++i) {
    const Json& groups = groups_of(item, i);
    for (const Json& group : std::set<Json>(groups.begin(), groups.end())) ++taken_[i][group];
  }
}

const index::Selection* Limits::still_open() {
  std::vector<Condition> parts;
  for (size_t i = 0; i < taken_.size(); ++i) {
    Json full = Json::array();
    for (const auto& [group, count] : taken_[i]) {
      if (count == rules_.limits[i].most) full.push_back(group);
    }
    if (!full.empty()) parts.push_back(Condition::none_of(rules_.limits[i].attribute, full));
  }
  if (parts.empty()) return nullptr;
  if (rules_.filter) parts.push_back(rules_.filter->condition());
  return &open_.emplace(Condition::all_of(std::move(parts))).select(data_);
}

}  // namespace recsys::serve
