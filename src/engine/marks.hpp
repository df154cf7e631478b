#pragma once

#include <tsl/robin_set.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/random.hpp"

namespace recsys::engine {

/// For each source of events, the highest sequence number stored.
using Marks = std::map<std::string, uint64_t, std::less<>>;

/// Tells the replayed events of one write from the new ones.
class ReplayFilter {
 public:
  explicit ReplayFilter(const Marks& stored) : stored_(stored) {}

  /// False at or below the source's stored mark, and for a sequence that this write has had.
  bool is_new(std::string_view source, uint64_t sequence);

  /// The marks that this write raises.
  Marks raised() const;

 private:
  const Marks& stored_;
  std::map<std::string_view, tsl::robin_set<uint64_t, MixBits>> taken_;
};

}  // namespace recsys::engine
