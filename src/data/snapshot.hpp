#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "data/attribute_table.hpp"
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
  uint32_t count(Space space) const { return name_counts_[space]; }
  std::string_view name(Space space, uint32_t number) const { return tables_->names[space].name(number); }

  template <class Id>
  Id find(std::string_view name) const {
    const uint32_t found = tables_->names[kSpaceOf<Id>].find(name);
    return found < count(kSpaceOf<Id>) ? static_cast<Id>(found) : Id::kNone;
  }

  template <class Id>
  std::string_view name(Id id) const {
    return name(kSpaceOf<Id>, number(id));
  }

  EventIndex event_count() const { return event_count_; }
  uint64_t event_count(TypeId type) const { return type_counts_[number(type)]; }
  /// Whether an import's ratings may still set the scale: no one has set it, and nothing is rated.
  bool rating_scale_is_open() const { return !settings_->rating_scale_is_set && rating_count_ == 0; }
  uint64_t rating_count() const { return rating_count_; }
  /// Of the events that were not in the future when they arrived; kUntimed if there is none.
  double newest_time() const { return trend_.newest(); }

  const Event& event(EventIndex i) const { return tables_->events[i]; }
  /// Each is for an event whose flags say that it has one.
  double value(EventIndex i) const { return tables_->values[i]; }
  double rating(EventIndex i) const { return tables_->ratings[i]; }
  std::string_view text(EventIndex i) const { return tables_->texts[i]; }
  std::string_view context(EventIndex i) const { return tables_->contexts[i]; }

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
    return type(one).weight > 0 && one.item != ItemId::kNone &&
           (!one.has(Event::kHasRating) || settings_->rating_scale.likes(rating(i)));
  }

  /// Calls `visit(event)` for an item's liking events, latest first, while it returns true. That is by arrival, but an
  /// import that came newest first is taken the other way round.
  template <class Visit>
  void walk_likings(ItemId item, Visit&& visit) const {
    by_item_->likings.walk(number(item), event_count_, visit);
  }

  /// The same for all events of a user or a session, by arrival. A user's are those that name them or came after their
  /// session was theirs; `gather` adds the earlier ones.
  template <class Id, class Visit>
  void walk(Id id, Visit&& visit) const {
    tables_->lists[kSpaceOf<Id>].walk(number(id), event_count_, visit);
  }

  /// How many events a walk would visit, without visiting them.
  template <class Id>
  uint32_t length(Id id) const {
    return tables_->lists[kSpaceOf<Id>].count(number(id), event_count_);
  }

  /// Each appends a whole history to `events`, starting with the latest arrival.
  void gather(SessionId session, std::vector<EventIndex>& events) const;
  void gather(UserId user, std::vector<EventIndex>& events) const;

  /// The user who was given the session's first events; none while the session is anonymous.
  UserId first_user(SessionId session) const {
    const EventIndex after = tables_->sessions[number(session)].claimed_after.load(std::memory_order_relaxed);
    return after != 0 && after <= event_count_ ? event(after - 1).user : UserId::kNone;
  }

  /// Of the items, or of the users.
  const AttributeTable& attributes(Space space) const { return space == kItems ? item_attributes_ : user_attributes_; }
  /// Null for one that was never put.
  const Json* attributes(Space space, uint32_t number) const { return attributes(space)[number]; }

  bool in_catalogue(ItemId item) const {
    return !settings_->catalogue_is_put_items || item_attributes_[number(item)] != nullptr;
  }
  uint32_t catalogue_size() const {
    return settings_->catalogue_is_put_items ? item_attributes_.put_count() : count(kItems);
  }

  uint32_t times_liked(ItemId item) const { return by_item_->likings.count(number(item), event_count_); }
  /// All its events: likings, impressions and rejections.
  uint32_t times_shown(ItemId item) const {
    return times_liked(item) + by_item_->others.count(number(item), event_count_);
  }

  const Trend::Scores& trend() const { return trend_.scores(); }

 private:
  friend class Dataset;
  struct ItemEvents {
    EventLists likings;
    EventLists others;
  };

  Snapshot() = default;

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
  // These depend on what the events mean.
  std::shared_ptr<const ItemEvents> by_item_;
  Trend trend_;
};

}  // namespace recsys::data
