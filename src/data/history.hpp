#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "data/snapshot.hpp"

namespace recsys::data {

/// Whose events a history holds: a user's, a session's, or a user's together with a session's anonymous ones.
struct Visitor {
  UserId user = UserId::kNone;
  SessionId session = SessionId::kNone;

  bool operator==(const Visitor&) const = default;
};

/// What all of a visitor's events with one item add up to. docs/events.md gives the rules.
struct Preference {
  bool liked() const { return confidence > 0; }
  bool rated() const { return !std::isnan(rating); }

  ItemId item = ItemId::kNone;
  float confidence = 0;  ///< 1 for a single view; 0 unless liked.
  float rating = NAN;    ///< The latest.
  bool rejected = false;
  uint32_t latest = 0;     ///< The place of its latest event in the history, from 1; 0 if that is untimed.
  double time = kUntimed;  ///< Of that event.
};

/// An item of a history, and what it counts for.
struct Seed {
  ItemId item;
  float weight;
};

/// One visitor's past. Each view of it is worked out when it is first asked for. Load it again and again: it keeps its
/// memory.
class History {
 public:
  /// `extra` are items taken as viewed after the stored events. It and the snapshot must outlive the use of this.
  void load(const Snapshot& snapshot, Visitor visitor, std::span<const ItemId> extra = {});

  /// Drops the stored events with an item, to ask what would be without them. It comes straight after `load`.
  void leave_out(ItemId item);

  /// Adds events that only a later snapshot of the same data has, of items and types that this one knows. It comes
  /// straight after `load`.
  void add_later(std::span<const EventIndex> later);

  const Snapshot& snapshot() const { return *snapshot_; }
  Visitor visitor() const { return visitor_; }
  std::span<const ItemId> extra() const { return extra_; }

  /// The stored events, in no set order.
  std::span<const EventIndex> events() const { return events_; }

  /// Whether this is a visitor's stored history, no more and no less; and whether it is a user's alone.
  bool is_as_stored() const { return is_as_stored_; }
  bool is_users_own() const { return is_as_stored_ && is_users_own_; }

  /// One past the stored event, or the merge, that came last; 0 if there is none.
  EventIndex end_of_events() const { return end_of_events_; }

  /// The stored events, oldest first. Untimed ones lead, and equal times keep their order of arrival.
  std::span<const EventIndex> events_by_time();

  /// The item of each liking event, oldest first, with repeats, and then `extra`. Items that ended up rejected or badly
  /// rated are left out.
  std::span<const ItemId> liked_sequence();

  /// One for each item that was more than shown, in order of first contact.
  std::span<const Preference> preferences();

  /// The `count` items that it liked last, latest first. The first weighs 1, and each other `decay` times the one
  /// before, but untimed ones all weigh the same. They last until the next call.
  std::span<const Seed> latest_likes(size_t count, float decay);

  /// The preference for an item, or null.
  const Preference* find(ItemId item) {
    if (!has_preferences_) preferences();
    const uint32_t place = places_[number(item)];
    return place < preferences_.size() && preferences_[place].item == item ? &preferences_[place] : nullptr;
  }

  /// Whether an item that this history has a preference for ended up liked.
  bool likes(ItemId item) {
    if (!has_preferences_) preferences();
    return preferences_[places_[number(item)]].liked();
  }

  /// Calls `visit(item)` at least once for each item that has a preference, without working the preferences out.
  template <class Visit>
  void for_each_seen(Visit visit) const {
    for (const EventIndex index : events_) {
      const Event& event = snapshot_->event(index);
      if (snapshot_->is_contact(event)) visit(event.item);
    }
    for (const ItemId item : extra_) visit(item);
  }

  template <class Visit>
  void for_each_rejected(Visit visit) {
    const auto rejects = [&](EventIndex index) { return snapshot_->type(snapshot_->event(index)).weight < 0; };
    if (std::ranges::none_of(events_, rejects)) return;
    for (const Preference& preference : preferences()) {
      if (preference.rejected) visit(preference.item);
    }
  }

 private:
  /// The working behind a Preference.
  struct Tally {
    float evidence = 0;
    float rejection = 0;  ///< The weight that it takes to lift it.
    bool badly_rated = false;
    uint32_t first_amount = kNowhere;
  };
  /// The values of one type of event with one item.
  struct Amount {
    TypeId type;
    float weight;
    double total;
    uint32_t next;
  };
  static constexpr uint32_t kNowhere = UINT32_MAX;

  uint32_t place_of(ItemId item);
  void add_event(EventIndex index, uint32_t position);
  void add_liking(uint32_t place, float weight, bool is_explicit);
  bool add_value(Tally& tally, const Event& event, double value);

  const Snapshot* snapshot_ = nullptr;
  Visitor visitor_;
  std::span<const ItemId> extra_;
  std::vector<EventIndex> events_;
  EventIndex end_of_events_ = 0;
  bool is_as_stored_ = false;
  bool is_users_own_ = false;
  bool is_sorted_ = false;
  bool has_preferences_ = false;
  std::vector<std::pair<double, EventIndex>> sort_keys_;
  std::vector<ItemId> sequence_;
  std::vector<std::pair<uint32_t, ItemId>> latest_;
  std::vector<Seed> seeds_;
  std::vector<Preference> preferences_;
  std::vector<Tally> tallies_;
  std::vector<Amount> amounts_;
  /// By item: its place in `preferences_`. It is never cleared, so an entry counts only if that place holds the item.
  std::vector<uint32_t> places_;
};

}  // namespace recsys::data
