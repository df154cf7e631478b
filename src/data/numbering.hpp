#pragma once

#include <tsl/robin_map.h>

#include <string>
#include <string_view>

#include "base/function_ref.hpp"
#include "data/tables.hpp"

namespace recsys::data {

/// Numbers the names of one write before it is stored. New names get the numbers that adding them to `known` will give
/// them, but `known` is left alone, so a write that fails leaves no trace. The names must outlive this.
class Numbering {
 public:
  explicit Numbering(const Names& known) : known_(known) {}

  /// Refuses a name that is no valid id, in the name of `key`.
  uint32_t number_of(Space space, std::string_view name, std::string_view key) {
    // Neighbouring events often share a user, a session or a type.
    Recent& recent = recent_[space];
    if (name.empty() || name != recent.name) recent = {name, look_up(space, name, key)};
    return recent.number;
  }

  /// The new names since the last call, laid out as in an EventBlock.
  std::string take_new_names();

 private:
  struct Recent {
    std::string_view name;
    uint32_t number = 0;
  };

  uint32_t look_up(Space space, std::string_view name, std::string_view key);

  const Names& known_;
  PerSpace<Recent> recent_;
  PerSpace<tsl::robin_map<std::string_view, uint32_t>> new_numbers_;
  PerSpace<std::string> new_names_;
};

/// Calls `visit(space, name)` for each of `names`, which is laid out as in an EventBlock.
void for_each_name(std::string_view names, FunctionRef<void(Space, std::string_view)> visit);

}  // namespace recsys::data
