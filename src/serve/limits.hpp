#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

#include "serve/rules.hpp"

namespace recsys::serve {

/// The rule "limit_per", for one list: how many items of each group it has taken. An item with no such attribute is in
/// no group, and one with a list is in the group of each element.
class Limits {
 public:
  Limits(const Rules& rules, const data::Snapshot& data) : rules_(rules), data_(data), taken_(rules.limits.size()) {}

  bool allows(data::ItemId item) const;
  void take(data::ItemId item);

  /// The items that pass the rules' filter and are in no full group; null while no group is full. They last until the
  /// next call.
  const index::Selection* still_open();

 private:
  const Json& groups_of(data::ItemId item, size_t limit) const;

  const Rules& rules_;
  const data::Snapshot& data_;
  std::vector<std::map<Json, size_t>> taken_;  ///< For each limit.
  std::optional<Filter> open_;
};

}  // namespace recsys::serve
