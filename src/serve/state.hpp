#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "data/snapshot.hpp"
#include "models/model.hpp"

namespace recsys::serve {

inline constexpr std::string_view kDefaultSlot = "default";

/// A model in its slot.
struct Deployment {
  std::shared_ptr<const models::Model> model;  ///< Null if it could not be loaded; the fallbacks then answer.
  const char* name = "";                       ///< A literal.
  uint64_t version = 0;
  /// The data that it learned from.
  data::EventIndex trained_events = 0;
  uint32_t trained_meaning = 0;
  std::string report;  ///< JSON.
};

using Slots = std::map<std::string, Deployment, std::less<>>;

/// Refuses a slot that was never trained, since falling back would quietly spoil an A/B test. The default slot always
/// exists.
const Deployment& find_slot(const Slots& slots, std::string_view slot);

/// All that a query reads. It never changes.
struct State {
  data::Snapshot data;
  std::shared_ptr<const Slots> slots;
};

}  // namespace recsys::serve
