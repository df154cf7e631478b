#include "data/history.hpp"

#include <algorithm>

namespace recsys::data {
namespace {

/// What an item of a bare history counts for.
constexpr float kExtraWeight = 1;

}  // namespace

void History::load(const Snapshot& snapshot, Visitor visitor, std::span<const ItemId> extra) {
  snapshot_ = &snapshot;
  visitor_ = visitor;
  extra_ = extra;
  is_sorted_ = has_preferences_ = false;
  events_.clear();
  if (visitor.user != UserId::kNone) snapshot.gather(visitor.user, events_);
  const size_t of_user = events_.size();
  // The events of a session that has a user belong to that user: they are here already, or they are someone else's.
  const bool has_session = visitor.session != SessionId::kNone;
  if (has_session && (visitor.user == UserId::kNone || snapshot.first_user(visitor.session) == UserId::kNone)) {
    snapshot.gather(visitor.session, events_);
  }
  is_as_stored_ = extra.empty();
  is_users_own_ = visitor.user != UserId::kNone && events_.size() == of_user;
  end_of_events_ = events_.empty() ? 0 : 1 + std::max(events_[0], events_[of_user % events_.size()]);
  if (visitor.user != UserId::kNone) end_of_events_ = std::max(end_of_events_, snapshot.end_of_merges(visitor.user));
}

void History::add_later(std::span<const EventIndex> later) {
  events_.insert(events_.begin(), later.rbegin(), later.rend());
  is_as_stored_ = is_as_stored_ && later.empty();
}

void History::leave_out(ItemId item) {
  std::erase_if(events_, [&](EventIndex index) { return snapshot_->event(index).item == item; });
  is_as_stored_ = false;
}

std::span<const EventIndex> History::events_by_time() {
  if (std::exchange(is_sorted_, true)) return events_;
  sort_keys_.resize(events_.size());
  std::ranges::transform(events_, sort_keys_.rbegin(), [&](EventIndex index) {
    const Event& event = snapshot_->event(index);
    snapshot_->prefetch_numbers(event, index);
    return std::pair(event.time, index);
  });
  if (!std::ranges::is_sorted(sort_keys_)) std::ranges::sort(sort_keys_);
  std::ranges::transform(sort_keys_, events_.begin(), [](const auto& key) { return key.second; });
  return events_;
}

std::span<const ItemId> History::liked_sequence() {
  preferences();
  sequence_.clear();
  const auto add_if_liked = [&](ItemId item) {
    if (likes(item)) sequence_.push_back(item);
  };
  for (const EventIndex index : events_) {
    if (snapshot_->is_liking(index)) add_if_liked(snapshot_->event(index).item);
  }
  std::ranges::for_each(extra_, add_if_liked);
  return sequence_;
}

std::span<const Seed> History::latest_likes(size_t count, float decay) {
  latest_.clear();
  for (const Preference& preference : preferences()) {
    if (preference.liked()) latest_.emplace_back(preference.latest, preference.item);
  }
  count = std::min(count, latest_.size());
  std::ranges::nth_element(latest_, latest_.begin() + count, std::greater());
  std::ranges::sort(latest_.begin(), latest_.begin() + count, std::greater());
  seeds_.clear();
  float weight = 1;
  for (size_t i = 0; i < count; ++i) {
    if (i > 0 && latest_[i].first != latest_[i - 1].first) weight *= decay;
    seeds_.push_back({latest_[i].second, weight});
  }
  return seeds_;
}

std::span<const Preference> History::preferences() {
  if (has_preferences_) return preferences_;
  preferences_.clear();
  tallies_.clear();
  amounts_.clear();
  if (places_.size() < snapshot_->count(kItems)) places_.resize(snapshot_->count(kItems));

  uint32_t position = 1;
  for (const EventIndex index : events_by_time()) add_event(index, position++);
  for (const ItemId item : extra_) {
    const uint32_t place = place_of(item);
    add_liking(place, kExtraWeight, false);
    preferences_[place].latest = position++;
    preferences_[place].time = snapshot_->newest_time();
  }

  for (size_t place = 0; place < preferences_.size(); ++place) {
    const Tally& tally = tallies_[place];
    Preference& preference = preferences_[place];
    if (preference.rejected || tally.badly_rated) continue;
    float evidence = tally.evidence;
    for (uint32_t i = tally.first_amount; i != kNowhere; i = amounts_[i].next) {
      evidence += amounts_[i].weight * static_cast<float>(std::log1p(std::min(amounts_[i].total, 1e300)));
    }
    preference.confidence = evidence > 1 ? 1 + std::log(evidence) : evidence;
  }
  has_preferences_ = true;
  return preferences_;
}

inline uint32_t History::place_of(ItemId item) {
  uint32_t& place = places_[number(item)];
  if (place >= preferences_.size() || preferences_[place].item != item) {
    place = preferences_.size();
    preferences_.emplace_back().item = item;
    tallies_.emplace_back();
  }
  return place;
}

inline void History::add_event(EventIndex index, uint32_t position) {
  const Event& event = snapshot_->event(index);
  if (!snapshot_->is_contact(event)) return;
  const float weight = snapshot_->type(event).weight;
  const bool is_rated = event.has(Event::kHasRating);

  const uint32_t place = place_of(event.item);
  Preference& preference = preferences_[place];
  Tally& tally = tallies_[place];
  preference.latest = event.time == kUntimed ? 0 : position;
  preference.time = event.time;
  if (is_rated) {
    preference.rating = static_cast<float>(snapshot_->rating(index));
    tally.badly_rated = !snapshot_->settings().rating_scale.likes(snapshot_->rating(index));
  }
  if (weight < 0) {
    preference.rejected = true;
    tally = {.rejection = -weight, .badly_rated = tally.badly_rated};
  } else if (weight > 0) {
    const bool counts = !event.has(Event::kHasValue) || add_value(tally, event, snapshot_->value(index));
    if (counts) add_liking(place, weight, is_rated && !tally.badly_rated);
  }
}

inline void History::add_liking(uint32_t place, float weight, bool is_explicit) {
  tallies_[place].evidence += weight;
  if (is_explicit || weight >= tallies_[place].rejection) preferences_[place].rejected = false;
}

/// Returns false for the update of a running total, which is no new contact with the item.
bool History::add_value(Tally& tally, const Event& event, double value) {
  const EventType& type = snapshot_->type(event);
  for (uint32_t i = tally.first_amount; i != kNowhere; i = amounts_[i].next) {
    if (amounts_[i].type != event.type) continue;
    amounts_[i].total = type.running_totals ? value : amounts_[i].total + value;
    return !type.running_totals;
  }
  amounts_.push_back({event.type, type.weight, value, tally.first_amount});
  tally.first_amount = amounts_.size() - 1;
  return true;
}

}  // namespace recsys::data
