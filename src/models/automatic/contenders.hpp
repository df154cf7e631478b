#pragma once

#include <nlohmann/json.hpp>
#include <string_view>
#include <vector>

#include "models/ensemble/rehearsal.hpp"

/// Which models auto tries on which data, and what it varies. Only the order of trying follows from the data's shape:
/// what wins is decided by validation.
namespace recsys::models {

/// An option to vary, by up to `reach` times up or down.
struct Knob {
  const char* option;
  double reach;
};

struct Contender {
  /// A light one is always tried. The others are while there is time, and those of their sort did not fall far behind.
  enum class Cost { kLight, kNetwork, kSequences };

  const char* model;
  Cost cost = Cost::kLight;
  std::vector<Knob> knobs;
  Json options = Json::object();
};

/// Each is cheapest first. `seconds` are for all of them together.
std::vector<Contender> list_contenders(const Rehearsal& rehearsal, const Means& means, double seconds);
std::vector<Contender> rating_contenders(const Rehearsal& rehearsal);

/// For data that is too small to validate on, or too large for the budget.
Json list_by_rule_of_thumb(const data::Snapshot& data);
Json ratings_by_rule_of_thumb();

}  // namespace recsys::models
