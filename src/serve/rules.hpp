#pragma once

#include <bitset>
#include <string>
#include <string_view>

#include "serve/state.hpp"

namespace recsys::serve {

/// In the order in which they answer.
enum Source : uint8_t { kModel, kNeighbours, kTrending, kSourceCount };

/// The compiled rules of a query. recsys_request documents each.
struct Rules {
  enum class Seen { kByRequest, kExclude, kAllow };

  /// Each rule of `given` replaces the one of `defaults`. Both are JSON.
  static Rules compile(std::string_view defaults, std::string_view given);

  /// The same through a small cache of this thread's. The result lasts until the thread's next call.
  static const Rules& cached(std::string_view defaults, std::string_view given);

  std::string slot{kDefaultSlot};
  Seen seen = Seen::kByRequest;
  std::bitset<kSourceCount> sources = ~0ULL;
};

}  // namespace recsys::serve
