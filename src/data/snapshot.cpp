#include "data/snapshot.hpp"

namespace recsys::data {

void Snapshot::gather(SessionId session, std::vector<EventIndex>& events) const {
  tables_->lists[kSessions].gather(number(session), event_count_, events);
}

void Snapshot::gather(UserId user, std::vector<EventIndex>& events) const {
  const size_t begin = events.size();
  tables_->lists[kUsers].gather(number(user), event_count_, events);
  const size_t end = events.size();
  // A user's events lie scattered among everyone's. This loop has nothing to wait for, so it fetches many at once.
  uint16_t flags = 0;
  for (size_t i = begin; i < end; ++i) flags |= event(events[i]).flags;
  if ((flags & Event::kClaimsSession) == 0) return;

  for (size_t i = begin; i < end; ++i) {
    const Event& claim = event(events[i]);
    if (claim.has(Event::kClaimsSession)) tables_->lists[kSessions].gather(number(claim.session), events[i], events);
  }
}

}  // namespace recsys::data
