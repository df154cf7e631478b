#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "data/attribute_table.hpp"
#include "data/revisions.hpp"
#include "data/settings.hpp"
#include "data/shared_array.hpp"
#include "data/tables.hpp"
#include "data/trend.hpp"

namespace recsys::data {

template <class Id>
inline constexpr Space kSpaceOf = std::is_same_v<Id, UserId>      ? kUsers
                                  : std::is_same_v<Id, SessionId> ? kSessions
                                  : std::is_same_v<Id, ItemId>    ? kItems
                                                                  : kTypes;

/// The data at one moment. It never changes, is cheap to copy, and may be read by any number of threads. Whatever
/// trains or answers takes one of these, and never the engine.
class Snapshot {
 public:
  /// One past the highest number. It takes in the users and the sessions that were erased or merged into another.
  uint32_t count(Space space) const { return name_counts_[space]; }
  /// These three are for users and sessions. The retired ones are those erased or merged.
  uint32_t kept_count(Space space) const { return count(space) - revisions_.visitors[space].retired.count(); }
  bool is_retired(Space space, uint32_t number) const { return revisions_.visitors[space].retired.contains(number); }
  bool is_nameless(Space space, uint32_t number) const { return revisions_.visitors[space].nameless.contains(number); }
  std::string_view name(Space space, uint32_t number) const { return tables_->names[space].name(number); }

  /// The name of a merged user finds the user whom they were merged into.
  template <class Id>
  Id find(std::string_view name) const {
    const uint32_t found = tables_->names[kSpaceOf<Id>].find(name);
    if (found >= count(kSpaceOf<Id>)) return Id::kNone;
    if constexpr (std::is_same_v<Id, UserId>) return merged(UserId{found});
    return static_cast<Id>(found);
  }

  template <class Id>
  std::string_view name(Id id) const {
    return name(kSpaceOf<Id>, number(id));
  }

  /// One past the last event. An erased one keeps its place, and reads as kErasedEvent: untimed, and with no ids.
  EventIndex event_count() const { return event_count_; }
  EventIndex kept_event_count() const { return event_count_ - revisions_.erased_events.count(); }
  bool is_erased(EventIndex i) const { return revisions_.erased_events.contains(i); }
  uint64_t event_count(TypeId type) const { return type_counts_[number(type)]; }
  /// Whether an import's ratings may still set the scale: no one has set it, and nothing is rated.
  bool rating_scale_is_open() const { return !settings_->rating_scale_is_set && rating_count_ == 0; }
  uint64_t rating_count() const { return rating_count_; }
  /// Of the events that were not in the future when they arrived; kUntimed if there is none.
  double newest_time() const { return trend_.newest(); }

  const Event& event(EventIndex i) const { return is_erased(i) ? kErasedEvent : tables_->events[i]; }
  /// Each is for an event whose flags say that it has one.
  double value(EventIndex i) const { return tables_->values[i]; }
  double rating(EventIndex i) const { return tables_->ratings[i]; }
  std::string_view text(EventIndex i) const { return tables_->texts[i]; }
  std::string_view context(EventIndex i) const { return tables_->contexts[i]; }

  /// Asks memory for an event; and for its value and its rating, which lie elsewhere. Unless they are inlined first,
  /// GCC drops such calls as having no effect.
  [[gnu::always_inline]] void prefetch_event(EventIndex i) const { __builtin_prefetch(&event(i)); }
  [[gnu::always_inline]] void prefetch_numbers(const Event& one, EventIndex i) const {
    if (one.has(Event::kHasValue)) __builtin_prefetch(&tables_->values[i]);
    if (one.has(Event::kHasRating)) __builtin_prefetch(&tables_->ratings[i]);
  }

  const Settings& settings() const { return *settings_; }
  /// Changes when a setting gives the stored events another meaning.
  uint32_t meaning_version() const { return meaning_version_; }
  const EventType& type(const Event& event) const { return (*types_)[number(event.type)]; }

  /// Whether its item was more than shown.
  bool is_contact(const Event& one) const {
    return one.item != ItemId::kNone && (type(one).weight != 0 || one.has(Event::kHasRating));
  }

  /// Whether this event, taken alone, says that its item was liked.
  bool is_liking(EventIndex i) const { return is_liking(event(i), i); }
  bool is_liking(const Event& one, EventIndex i) const {
    return one.item != ItemId::kNone && type(one).weight > 0 &&
           (!one.has(Event::kHasRating) || settings_->rating_scale.likes(rating(i)));
  }

  /// Calls `visit(event)` for an item's liking events, latest first, while it returns true. That is by arrival, but an
  /// import that came newest first is taken the other way round.
  template <class Visit>
  void walk_likings(ItemId item, Visit&& visit) const {
    walk_kept(by_item_->likings, number(item), visit, [&] { return corrections_[number(item)].erased_likings; });
  }

  /// The same for all events of a user or a session, by arrival. A user's are those that name them or came after their
  /// session was theirs; `gather` adds the earlier ones.
  template <class Id, class Visit>
  void walk(Id id, Visit&& visit) const {
    if constexpr (std::is_same_v<Id, UserId>) {
      if (next_merged(id) != UserId::kNone) {
        for (const EventIndex index : merged_events(id)) {
          if (!visit(index)) break;
        }
        return;
      }
    }
    walk_kept(tables_->lists[kSpaceOf<Id>], number(id), visit, [&] { return erased_events_of(id); });
  }

  /// How many events a walk would visit, without visiting them.
  template <class Id>
  uint32_t length(Id id) const {
    uint32_t total = tables_->lists[kSpaceOf<Id>].count(number(id), event_count_) - erased_events_of(id);
    if constexpr (std::is_same_v<Id, UserId>) {
      for (UserId other = next_merged(id); other != UserId::kNone; other = next_merged(other)) {
        total += tables_->lists[kUsers].count(number(other), event_count_) - erased_events_of(other);
      }
    }
    return total;
  }

  /// Asks memory for where a walk or a count begins. In a loop of these, the waits for many lists overlap.
  template <class Id>
  void prefetch(Id id) const {
    if constexpr (std::is_same_v<Id, ItemId>) {
      by_item_->likings.prefetch(number(id));
      by_item_->others.prefetch(number(id));
    } else {
      tables_->lists[kSpaceOf<Id>].prefetch(number(id));
    }
  }

  /// Each appends a whole history to `events`, starting with the latest arrival.
  void gather(SessionId session, std::vector<EventIndex>& events) const;
  void gather(UserId user, std::vector<EventIndex>& events) const;

  /// The user who was given the session's first events; none while the session is anonymous.
  UserId first_user(SessionId session) const {
    const EventIndex after = tables_->sessions[number(session)].claimed_after.load(std::memory_order_relaxed);
    return after != 0 && after <= event_count_ ? merged(tables_->events[after - 1].user) : UserId::kNone;
  }

  /// Whose a kept event is; none while it is anonymous. Its own `user` knows nothing of merges or of later events.
  UserId user_of(const Event& event) const {
    return event.user != UserId::kNone ? merged(event.user) : first_user(event.session);
  }

  /// The sessions that a user's events have named, also the erased ones, each once.
  std::vector<SessionId> sessions_of(UserId user) const;

  /// Whether the session's kept events may no longer say, by themselves, whose they are.
  bool is_cut(SessionId session) const {
    return revisions_.cut_sessions.contains(number(session)) || is_nameless(kSessions, number(session));
  }

  /// The user whom this one was merged into, or else this one.
  UserId merged(UserId user) const { return merge_of(user).into != UserId::kNone ? merge_of(user).into : user; }
  /// From a user, this leads through all who were merged into them, and then to none.
  UserId next_merged(UserId user) const { return merge_of(user).next; }
  /// A merge takes a place among the events, so that it counts as a change to the history. 0 if there was none.
  EventIndex end_of_merges(UserId user) const { return merge_of(user).end; }

  /// Of the items, or of the users.
  const AttributeTable& attributes(Space space) const { return space == kItems ? item_attributes_ : user_attributes_; }
  /// Null for one that was never put.
  const Json* attributes(Space space, uint32_t number) const { return attributes(space)[number]; }

  bool is_removed(ItemId item) const { return revisions_.removed_items.contains(number(item)); }
  bool in_catalogue(ItemId item) const {
    return (!settings_->catalogue_is_put_items || item_attributes_[number(item)] != nullptr) && !is_removed(item);
  }
  uint32_t catalogue_size() const {
    return settings_->catalogue_is_put_items ? item_attributes_.put_count() - revisions_.removed_put_items
                                             : count(kItems) - revisions_.removed_items.count();
  }

  /// An item's popularity, from here on, takes in what came with an imported model. It is out of so many events.
  uint64_t counted_events() const { return uint64_t{kept_event_count()} + shipped_events_; }
  uint32_t times_liked(ItemId item) const {
    const Correction& correction = corrections_[number(item)];
    return by_item_->likings.count(number(item), event_count_) - correction.erased_likings + correction.shipped_likings;
  }
  /// All its events: likings, impressions and rejections.
  uint32_t times_shown(ItemId item) const {
    return times_liked(item) + by_item_->others.count(number(item), event_count_) + corrections_[number(item)].others;
  }

  const Trend::Scores& trend() const { return trend_.scores(); }
  /// What a liking of weight 1 at the newest time adds to the trend.
  float trend_unit() const { return trend_.gain(newest_time()); }

 private:
  friend class Dataset;
  struct ItemEvents {
    EventLists likings;
    EventLists others;
  };

  /// To the lengths of an item's lists.
  struct Correction {
    uint32_t erased_likings = 0;
    uint32_t shipped_likings = 0;
    uint32_t others = 0;  ///< It wraps round.
  };

  Snapshot() = default;

  Revisions::Merge merge_of(UserId user) const {
    return revisions_.has_merges ? revisions_.merges[number(user)] : Revisions::Merge();
  }

  template <class Id>
  uint32_t erased_events_of(Id id) const {
    return revisions_.erased_events.count() != 0 ? revisions_.visitors[kSpaceOf<Id>].erased_events[number(id)] : 0;
  }

  /// Expired events make a long tail, so after many erased ones the walk counts the kept ones, and ends with the last.
  template <class Visit, class CountErased>
  void walk_kept(const EventLists& lists, uint32_t key, Visit& visit, CountErased count_erased) const {
    constexpr uint32_t kMany = 64;
    uint32_t skipped = 0;
    uint32_t visited = 0;
    uint32_t kept = UINT32_MAX;
    lists.walk(key, event_count_, [&](EventIndex index) -> bool {
      if (!is_erased(index)) {
        ++visited;
        return visit(index);
      }
      if (++skipped == kMany) kept = lists.count(key, event_count_) - count_erased();
      return visited < kept;
    });
  }

  /// What a walk visits for a user with merges. It lasts until this thread's next call.
  std::span<const EventIndex> merged_events(UserId user) const;
  /// Appends the lists of the user and of those merged into them, erased events and all.
  void gather_lists(UserId user, std::vector<EventIndex>& events) const;
  /// From `begin` on, drops the erased events, and puts the latest first.
  void tidy(std::vector<EventIndex>& events, size_t begin, bool is_in_order) const;

  std::shared_ptr<const Tables> tables_;
  std::shared_ptr<const Settings> settings_;
  std::shared_ptr<const std::vector<EventType>> types_;  ///< By TypeId.
  uint32_t meaning_version_ = 0;
  PerSpace<uint32_t> name_counts_{};
  EventIndex event_count_ = 0;
  uint64_t rating_count_ = 0;

  SharedArray<uint64_t, 16> type_counts_;
  AttributeTable item_attributes_;
  AttributeTable user_attributes_;
  Revisions revisions_;
  uint32_t shipped_events_ = 0;
  // These depend on what the events mean.
  SharedArray<Correction, 512> corrections_;
  std::shared_ptr<const ItemEvents> by_item_;
  Trend trend_;
};

}  // namespace recsys::data
