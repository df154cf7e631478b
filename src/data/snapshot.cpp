#include "data/snapshot.hpp"

#include "base/order.hpp"
#include "base/per_thread.hpp"

namespace recsys::data {

void Snapshot::gather(SessionId session, std::vector<EventIndex>& events) const {
  const size_t begin = events.size();
  tables_->lists[kSessions].gather(number(session), event_count_, events);
  tidy(events, begin, true);
}

void Snapshot::gather(UserId user, std::vector<EventIndex>& events) const {
  const size_t begin = events.size();
  gather_lists(user, events);
  const size_t end = events.size();
  // A user's events lie scattered among everyone's. This loop has nothing to wait for, so it fetches many at once.
  uint16_t flags = 0;
  for (size_t i = begin; i < end; ++i) flags |= tables_->events[events[i]].flags;

  for (size_t i = begin; (flags & Event::kClaimsSession) != 0 && i < end; ++i) {
    const Event& claim = tables_->events[events[i]];
    if (claim.has(Event::kClaimsSession)) tables_->lists[kSessions].gather(number(claim.session), events[i], events);
  }
  tidy(events, begin, next_merged(user) == UserId::kNone && erased_events_of(user) == 0);
}

std::vector<SessionId> Snapshot::sessions_of(UserId user) const {
  std::vector<EventIndex> events;
  gather_lists(user, events);
  std::vector<SessionId> sessions;
  for (const EventIndex index : events) {
    if (const SessionId session = tables_->events[index].session; session != SessionId::kNone)
      sessions.push_back(session);
  }
  sort_distinct(sessions);
  return sessions;
}

std::span<const EventIndex> Snapshot::merged_events(UserId user) const {
  auto& events = per_thread<std::vector<EventIndex>, Snapshot>();
  events.clear();
  gather_lists(user, events);
  tidy(events, 0, false);
  return events;
}

void Snapshot::gather_lists(UserId user, std::vector<EventIndex>& events) const {
  for (; user != UserId::kNone; user = next_merged(user))
    tables_->lists[kUsers].gather(number(user), event_count_, events);
}

void Snapshot::tidy(std::vector<EventIndex>& events, size_t begin, bool is_in_order) const {
  if (revisions_.erased_events.count() != 0) {
    events.erase(std::remove_if(events.begin() + begin, events.end(), [&](EventIndex i) { return is_erased(i); }),
                 events.end());
  }
  if (!is_in_order) std::sort(events.begin() + begin, events.end(), std::greater());
}

}  // namespace recsys::data
