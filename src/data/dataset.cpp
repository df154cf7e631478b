#include "data/dataset.hpp"

#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "data/numbering.hpp"

namespace recsys::data {
namespace {

[[noreturn]] void unknown_name() { fail(RECSYS_CORRUPT, "", "the file is damaged: a record uses an id that it lacks"); }

/// Refuses a block that uses a number with no name, and returns the flags that any of its events has.
uint16_t check_numbers(std::span<const Event> events, const PerSpace<uint32_t>& name_counts) {
  // The additions wrap "none" round to zero.
  PerSpace<uint32_t> needed{};
  uint16_t flags = 0;
  for (const Event& event : events) {
    needed[kUsers] = std::max(needed[kUsers], number(event.user) + 1);
    needed[kSessions] = std::max(needed[kSessions], number(event.session) + 1);
    needed[kItems] = std::max(needed[kItems], number(event.item) + 1);
    needed[kTypes] = std::max(needed[kTypes], number(event.type) + 1);
    flags |= event.flags;
  }
  if (!std::ranges::equal(needed, name_counts, std::less_equal())) unknown_name();
  return flags;
}

void renumber(std::span<Event> events, const Dataset::Renumbering& ours) {
  const auto carry = [&]<class Id>(Id& id) {
    if (id != Id::kNone) id = static_cast<Id>(ours[kSpaceOf<Id>][number(id)]);
  };
  for (Event& event : events) {
    carry(event.user);
    carry(event.session);
    carry(event.item);
    carry(event.type);
  }
}

void blank_erased(std::span<Event> events) {
  for (Event& event : events) {
    if (!event.has(Event::kErased)) continue;
    const Event stored = std::exchange(event, kErasedEvent);
    if (stored.has(Event::kLinks)) std::tie(event.user, event.session) = std::tie(stored.user, stored.session);
  }
}

template <class Id>
void prefetch_lists(const std::ranges::range auto& events, Id Event::* field, const EventLists& lists,
                    const Tables& tables) {
  constexpr uint32_t kListsInCache = 32768;
  if (tables.names[kSpaceOf<Id>].size() < kListsInCache) return;
  for (const Event& event : events) {
    if (event.*field != Id::kNone) lists.prefetch(number(event.*field));
  }
}

template <class Id>
void add_to_lists(std::span<const Event> events, EventIndex index, Id Event::* field, Tables& tables) {
  EventLists& lists = tables.lists[kSpaceOf<Id>];
  prefetch_lists(events, field, lists, tables);
  for (const Event& event : events) {
    if (event.*field != Id::kNone) lists.append(number(event.*field), index);
    ++index;
  }
}

}  // namespace

Dataset::Dataset() {
  head_.tables_ = tables_;
  head_.settings_ = std::make_shared<Settings>();
  look_up_types();
}

// A pass for each structure, over a run that stays in the cache: short loops keep their state in registers.
void Dataset::add_events(const EventBlock& block, Renumbering* renumbering) {
  add_names(block.names, renumbering);
  PerSpace<uint32_t> name_counts = head_.name_counts_;
  if (renumbering != nullptr) std::ranges::transform(*renumbering, name_counts.begin(), std::ranges::size);
  const uint16_t flags = check_numbers(block.events, name_counts);

  const bool has_erased = (flags & Event::kErased) != 0;
  if (has_erased &&
      std::ranges::all_of(block.events, [](const Event& event) { return event.flags == Event::kErased; })) {
    add_erased(block.events.size());
    return;
  }

  const EventIndex first = head_.event_count_;
  for (std::span<const Event> rest = block.events; !rest.empty();) {
    const EventIndex start = head_.event_count_;
    const std::span<Event> run = tables_->events.make_run(start, rest.size());
    std::copy_n(rest.data(), run.size(), run.data());
    rest = rest.subspan(run.size());
    head_.event_count_ += run.size();
    if (has_erased) blank_erased(run);
    if (renumbering != nullptr) renumber(run, *renumbering);
    count_types(run);
    if (head_.count(kSessions) != 0) join_sessions(run, start);
    add_to_lists(run, start, &Event::user, *tables_);
  }
  if (flags != 0) add_details(block, first);
  for (EventIndex index = first; has_erased && index < head_.event_count_; ++index) {
    if (tables_->events[index].has(Event::kErased)) mark_erased(index);
  }
}

void Dataset::add_names(std::string_view names, Renumbering* renumbering) {
  for_each_name(names, [&](Space space, std::string_view name) {
    const uint32_t ours = name.front() == kErasedName ? add_nameless(space, name) : add_name(space, name);
    if (renumbering != nullptr) (*renumbering)[space].push_back(ours);
  });
  if (head_.types_->size() != head_.count(kTypes)) look_up_types();
}

void Dataset::put(Space space, uint32_t number, const Json& changes) {
  require_known(space, number);
  if (space == kUsers) {
    head_.user_attributes_.put(data::number(head_.merged(UserId{number})), changes);
    return;
  }
  Revisions& revisions = head_.revisions_;
  if (revisions.removed_items.set(number, false) && head_.item_attributes_[number] != nullptr)
    --revisions.removed_put_items;
  head_.item_attributes_.put(number, changes);
}

void Dataset::erase_event(EventIndex index) {
  if (index >= head_.event_count_) unknown_name();
  if (head_.is_erased(index)) return;
  if (by_item_ && index < digested_events_) undigest(index);
  mark_erased(index);
}

void Dataset::erase_name(Space space, uint32_t number) {
  require_known(space, number);
  tables_->names[space].retire(number);
  head_.revisions_.visitors[space].nameless.set(number);
  head_.revisions_.visitors[space].retired.set(number);
  if (space == kUsers) head_.user_attributes_.erase(number);
}

void Dataset::remove_item(ItemId item) {
  require_known(kItems, number(item));
  Revisions& revisions = head_.revisions_;
  if (revisions.removed_items.set(number(item)) && head_.item_attributes_[number(item)] != nullptr)
    ++revisions.removed_put_items;
}

void Dataset::merge(UserId user, UserId into) {
  for (const UserId one : {user, into}) {
    require_known(kUsers, number(one));
    if (head_.merged(one) != one || user == into)
      fail(RECSYS_CORRUPT, "", "the file is damaged: a user is merged twice");
  }
  if (const Json* const brought = head_.user_attributes_[number(user)]) {
    Json all = *brought;
    if (const Json* const own = head_.user_attributes_[number(into)]) all.update(*own);
    head_.user_attributes_.put(number(into), all);
    head_.user_attributes_.erase(number(user));
  }

  Revisions& revisions = head_.revisions_;
  revisions.has_merges = true;
  revisions.visitors[kUsers].retired.set(number(user));
  UserId last = user;
  for (UserId one = user; one != UserId::kNone; one = head_.next_merged(one))
    revisions.merges.edit(number(last = one)).into = into;
  const UserId earlier = head_.next_merged(into);
  revisions.merges.edit(number(last)).next = earlier;
  add_erased(1);
  revisions.merges.edit(number(into)) = {.next = user, .end = head_.event_count_};
}

void Dataset::set_popularity(Popularity popularity) {
  for (const Popularity::Item& one : popularity.items) require_known(kItems, number(one.item));
  popularity_ = std::move(popularity);
  popularity_after_ = head_.event_count_;
  const uint32_t own = popularity_.is_total ? head_.kept_event_count() : 0;
  head_.shipped_events_ = std::max(popularity_.events, own) - own;
  by_item_.reset();
}

void Dataset::configure(const Json& changes) {
  const RatingScale scale = head_.settings().rating_scale;
  const std::vector<EventType> types_in_use = *head_.types_;
  head_.settings_ = std::make_shared<Settings>(head_.settings().with(changes));
  look_up_types();
  if (*head_.types_ != types_in_use || head_.settings().rating_scale != scale) {
    ++head_.meaning_version_;
    by_item_.reset();
  }
}

void Dataset::end_import(EventIndex first) {
  const EventIndex end = head_.event_count_;
  EventIndex front = first;
  EventIndex back = end;
  while (front < back && head_.is_erased(front)) ++front;
  while (front < back && head_.is_erased(back - 1)) --back;
  if (front != back && head_.event(front).time > head_.event(back - 1).time) newest_first_imports_[first] = end;
}

Snapshot Dataset::snapshot() {
  digest_new_events();
  Snapshot copy = head_;
  head_.type_counts_.seal();
  head_.item_attributes_.seal();
  head_.user_attributes_.seal();
  head_.revisions_.seal();
  head_.corrections_.seal();
  head_.trend_.seal();
  return copy;
}

uint32_t Dataset::add_name(Space space, std::string_view name) {
  const uint32_t added = tables_->names[space].add(name);
  return added < head_.count(space) ? added : open_number(space, added);
}

uint32_t Dataset::add_nameless(Space space, std::string_view mark) {
  if (space != kUsers && space != kSessions) unknown_name();
  uint32_t ours = NameTable::kMissing;
  if (mark.size() > 1) {
    std::from_chars(mark.data() + 1, mark.data() + mark.size(), ours);
    require_known(space, ours);
    return ours;
  }
  ours = open_number(space, tables_->names[space].add_nameless());
  erase_name(space, ours);
  return ours;
}

uint32_t Dataset::open_number(Space space, uint32_t added) {
  if (space == kUsers || space == kSessions) tables_->lists[space].add_key(added);
  if (space == kSessions) tables_->sessions.make(added);
  return head_.name_counts_[space]++;
}

void Dataset::require_known(Space space, uint32_t number) const {
  if (number >= head_.count(space)) unknown_name();
}

/// Nothing reads their places in the table, so those take no memory.
void Dataset::add_erased(size_t count) {
  for (; count > 0; --count) head_.revisions_.erased_events.set(head_.event_count_++);
}

void Dataset::mark_erased(EventIndex index) {
  const Event& event = tables_->events[index];
  Revisions& revisions = head_.revisions_;
  revisions.erased_events.set(index);
  --head_.type_counts_.edit(number(event.type));
  if (event.has(Event::kHasRating)) --head_.rating_count_;
  if (event.user != UserId::kNone) ++revisions.visitors[kUsers].erased_events.edit(number(event.user));
  if (event.session == SessionId::kNone) return;
  ++revisions.visitors[kSessions].erased_events.edit(number(event.session));
  if (event.user != UserId::kNone && !event.has(Event::kInheritsUser))
    revisions.cut_sessions.set(number(event.session));
}

void Dataset::count_types(std::span<const Event> events) {
  for (auto same = events.begin(); same != events.end();) {
    const auto other = std::find_if(same, events.end(), [&](const Event& event) { return event.type != same->type; });
    head_.type_counts_.edit(number(same->type)) += other - same;
    same = other;
  }
}

void Dataset::join_sessions(std::span<Event> events, EventIndex first) {
  add_to_lists(events, first, &Event::session, *tables_);
  for (EventIndex after = first; Event & event : events) {
    ++after;
    if (event.session == SessionId::kNone) continue;
    Tables::Session& session = tables_->sessions[number(event.session)];
    const bool claimed = session.claimed_after.load(std::memory_order_relaxed) != 0;
    if (event.user != UserId::kNone) {
      session.latest_user = event.user;
      if (claimed) continue;
      event.flags |= Event::kClaimsSession;
      session.claimed_after.store(after, std::memory_order_relaxed);
    } else if (claimed) {
      event.user = session.latest_user;
      event.flags |= Event::kInheritsUser;
    }
  }
}

void Dataset::add_details(const EventBlock& block, EventIndex first) {
  auto value = block.values.begin();
  auto rating = block.ratings.begin();
  std::string_view text = block.text;
  for (EventIndex index = first; const Event& event : block.events) {
    if (event.has(Event::kHasValue)) tables_->values.make(index) = *value++;
    if (event.has(Event::kHasRating)) tables_->ratings.make(index) = *rating++;
    if (event.has(Event::kHasText)) tables_->texts.make(index) = keep(pop_string(text));
    if (event.has(Event::kHasContext)) tables_->contexts.make(index) = keep(pop_string(text));
    ++index;
  }
  head_.rating_count_ += block.ratings.size();
}

[[gnu::always_inline]] inline void Dataset::digest(EventIndex index) {
  const Event& event = head_.event(index);
  if (!event.has(Event::kFuture)) head_.trend_.advance_to(event.time, head_.count(kItems));
  if (head_.is_liking(event, index)) {
    const double time = head_.trend_.time_taken(event.time);
    if (time != event.time || time == kUntimed) {
      const double day = time == kUntimed ? time : static_cast<double>(static_cast<int64_t>(time / kSecondsPerDay));
      if (std::exchange(last_day_taken_, day) != day) times_taken_[index] = time;
    }
    head_.trend_.add(event.item, head_.type(event).weight, time);
    by_item_->likings.append(number(event.item), index);
  } else if (event.item != ItemId::kNone) {
    by_item_->others.append(number(event.item), index);
  }
}

void Dataset::undigest(EventIndex index) {
  const Event& event = head_.event(index);
  if (event.item == ItemId::kNone) return;
  Snapshot::Correction& correction = head_.corrections_.edit(number(event.item));
  if (!head_.is_liking(event, index)) {
    --correction.others;
    return;
  }
  ++correction.erased_likings;
  double time = head_.trend_.time_taken(event.time);
  if (const auto after = times_taken_.upper_bound(index);
      (event.time == kUntimed || event.has(Event::kFuture)) && after != times_taken_.begin()) {
    time = std::prev(after)->second;
  }
  // A long list is slow to count, and its item's score is far from nothing.
  constexpr float kNearlyAll = 0.5F;
  const float weight = head_.type(event).weight;
  const bool may_be_last = weight * head_.trend_.gain(time) >= kNearlyAll * head_.trend()[number(event.item)];
  head_.trend_.remove(event.item, weight, time, may_be_last && head_.times_liked(event.item) == 0);
}

void Dataset::digest_popularity() {
  for (const Popularity::Item& one : popularity_.items) {
    const uint32_t own_likings = popularity_.is_total ? head_.times_liked(one.item) : 0;
    const uint32_t own_others = popularity_.is_total ? head_.times_shown(one.item) - own_likings : 0;
    Snapshot::Correction& correction = head_.corrections_.edit(number(one.item));
    correction.shipped_likings = std::max(one.times_liked, own_likings) - own_likings;
    correction.others = std::max(one.times_shown - one.times_liked, own_others) - own_others;
    // Cleared, not subtracted from, so that engines with the same totals break ties alike.
    if (popularity_.is_total) head_.trend_.remove(one.item, 0, head_.trend_.newest(), true);
    head_.trend_.add(one.item, one.trend, head_.trend_.newest());
  }
}

void Dataset::digest_new_events() {
  const bool starts_again = !by_item_;
  if (starts_again) {
    head_.corrections_ = {};
    times_taken_.clear();
    last_day_taken_ = NAN;
    head_.by_item_ = by_item_ = std::make_shared<Snapshot::ItemEvents>();
    head_.trend_ = {};
    digested_events_ = digested_items_ = 0;
  }
  for (; digested_items_ < head_.count(kItems); ++digested_items_) {
    by_item_->likings.add_key(digested_items_);
    by_item_->others.add_key(digested_items_);
  }

  if (starts_again) {
    digest_up_to(popularity_after_);
    digest_popularity();
  }
  digest_up_to(head_.event_count_);
}

void Dataset::digest_up_to(EventIndex end) {
  const auto event_at = [&](EventIndex index) -> const Event& { return head_.event(index); };
  const auto digest_range = [&](EventIndex first, EventIndex stop) {
    constexpr EventIndex kAtOnce = 512;
    for (EventIndex last = first; first < stop; first = last) {
      last += std::min(stop - first, kAtOnce);
      prefetch_lists(std::views::iota(first, last) | std::views::transform(event_at), &Event::item, by_item_->likings,
                     *tables_);
      for (EventIndex index = first; index < last; ++index) digest(index);
    }
  };
  EventIndex next = std::exchange(digested_events_, end);
  for (auto turned = newest_first_imports_.lower_bound(next); turned != newest_first_imports_.lower_bound(end);
       ++turned) {
    digest_range(next, turned->first);
    for (EventIndex after = turned->second; after > turned->first;) digest(--after);
    next = turned->second;
  }
  digest_range(next, end);
}

void Dataset::look_up_types() {
  auto types = std::make_shared<std::vector<EventType>>();
  for (uint32_t type = 0; type < head_.count(kTypes); ++type) {
    types->push_back(head_.settings().type(head_.name(kTypes, type)));
  }
  head_.types_ = std::move(types);
}

const char* Dataset::keep(std::string_view text) {
  auto* const copy = static_cast<char*>(tables_->text_arena.allocate(text.size() + 1, 1));
  copy[text.copy(copy, text.size())] = '\0';
  return copy;
}

}  // namespace recsys::data
