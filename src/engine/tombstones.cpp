#include "engine/tombstones.hpp"

namespace recsys::engine {

bool Sieve::sift(data::NewEvent& event) const {
  if (!event.time && now_by_default_ && !event.untimed) return true;
  if (event.time) {
    data::check_time(*event.time, RECSYS_INVALID_DATA);
    if (*event.time < horizon_) return false;
  }
  const auto was_forgotten = [&](data::Space space, const data::NewEvent::Text& id) {
    const Tombstones::Stone* const stone = id ? tombstones_.find(space, *id) : nullptr;
    return stone != nullptr && event.time.value_or(data::kUntimed) <= stone->time;
  };
  if (was_forgotten(data::kUsers, event.user)) return false;
  if (!was_forgotten(data::kSessions, event.session)) return true;
  event.session.reset();
  return event.user.has_value();
}

}  // namespace recsys::engine
