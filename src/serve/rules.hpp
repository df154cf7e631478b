#pragma once

#include <bitset>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "serve/filter.hpp"
#include "serve/sources.hpp"
#include "serve/state.hpp"

namespace recsys::serve {

/// The compiled rules of a query. docs/rules.md documents each. They belong to one thread.
struct Rules {
  enum class Seen { kByRequest, kExclude, kAllow, kByEvents };

  /// Events that keep their items out.
  struct SeenEvents {
    std::vector<std::string> types;  ///< With none, every event that is more than shown.
    double seconds = INFINITY;       ///< The greatest age.
  };

  struct Boost {
    Filter filter;
    double weight;
    std::string name;
  };

  struct Limit {
    std::string attribute;
    size_t most;
  };

  /// Each rule of `given` replaces the one of the settings, and a null takes that away.
  static Rules compile(const data::Settings& settings, std::string_view given);

  /// The same through a small cache of this thread's. The result lasts until the thread's next call.
  static const Rules& cached(const data::Settings& settings, std::string_view given);

  /// Refuses a slot that was never trained.
  void check_slots(const Slots& slots) const;

  /// Whether the answer is anything but a slice of the sources' list.
  bool rearranges() const { return !boosts.empty() || !limits.empty() || diversity > 0 || explore > 0; }

  std::string slot{kDefaultSlot};
  std::bitset<kSourceCount> sources = ~0ULL;
  Relation relation = Relation::kEither;

  Seen seen = Seen::kByRequest;
  std::vector<SeenEvents> seen_events;
  std::optional<Filter> filter;

  std::vector<Boost> boosts;
  std::vector<Limit> limits;
  double diversity = 0;
  double explore = 0;

  std::optional<std::string> explaining_slot;  ///< Set if reasons are wanted.
};

}  // namespace recsys::serve
