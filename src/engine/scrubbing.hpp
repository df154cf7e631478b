#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "engine/replica.hpp"

/// Taking events and names out of the records that hold them.
namespace recsys::engine {

/// By the engine's numbers. A user goes only with all their events, and with those merged into them.
struct Erasure {
  std::vector<data::EventIndex> events;
  std::array<std::vector<uint32_t>, 2> names;  ///< Of users, and of sessions.
};

/// Rewrites the records and the stored models, and returns the record that tells every replica. A session that is left
/// with no event goes too, and is added to `erasure`, whose lists end up sorted and distinct.
store::Record scrub(const Replica& replica, store::Log& log, Erasure& erasure);

/// Of users, and of sessions.
using IdSets = std::array<std::set<std::string, std::less<>>, 2>;

/// Does the same to the imports that are under way, which know only ids. It adds the sessions that the users have
/// there.
void scrub_staged(store::Log& log, IdSets& ids);

}  // namespace recsys::engine
