#include "data/dataset.hpp"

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

template <class Id>
void add_to_lists(std::span<const Event> events, EventIndex index, Id Event::* field, Tables& tables) {
  EventLists& lists = tables.lists[kSpaceOf<Id>];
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

  const EventIndex first = head_.event_count_;
  for (std::span<const Event> rest = block.events; !rest.empty();) {
    const EventIndex start = head_.event_count_;
    const std::span<Event> run = tables_->events.make_run(start, rest.size());
    std::copy_n(rest.data(), run.size(), run.data());
    rest = rest.subspan(run.size());
    head_.event_count_ += run.size();
    if (renumbering != nullptr) renumber(run, *renumbering);
    count_types(run);
    if (head_.count(kSessions) != 0) join_sessions(run, start);
    add_to_lists(run, start, &Event::user, *tables_);
  }
  if (flags != 0) add_details(block, first);
}

void Dataset::add_names(std::string_view names, Renumbering* renumbering) {
  for_each_name(names, [&](Space space, std::string_view name) {
    const uint32_t ours = add_name(space, name);
    if (renumbering != nullptr) (*renumbering)[space].push_back(ours);
  });
  if (head_.types_->size() != head_.count(kTypes)) look_up_types();
}

void Dataset::put(Space space, uint32_t number, const Json& changes) {
  if (number >= head_.count(space)) unknown_name();
  (space == kItems ? head_.item_attributes_ : head_.user_attributes_).put(number, changes);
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
  if (first != end && head_.event(first).time > head_.event(end - 1).time) newest_first_imports_[first] = end;
}

Snapshot Dataset::snapshot() {
  digest_new_events();
  Snapshot copy = head_;
  head_.type_counts_.seal();
  head_.item_attributes_.seal();
  head_.user_attributes_.seal();
  head_.trend_.seal();
  return copy;
}

uint32_t Dataset::add_name(Space space, std::string_view name) {
  const uint32_t added = tables_->names[space].add(name);
  if (added < head_.count(space)) return added;
  if (space == kUsers || space == kSessions) tables_->lists[space].add_key(added);
  if (space == kSessions) tables_->sessions.make(added);
  return head_.name_counts_[space]++;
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
    head_.trend_.add(event.item, head_.type(event).weight, event.time);
    by_item_->likings.append(number(event.item), index);
  } else if (event.item != ItemId::kNone) {
    by_item_->others.append(number(event.item), index);
  }
}

void Dataset::digest_new_events() {
  if (!by_item_) {
    head_.by_item_ = by_item_ = std::make_shared<Snapshot::ItemEvents>();
    head_.trend_ = {};
    digested_events_ = digested_items_ = 0;
  }
  for (; digested_items_ < head_.count(kItems); ++digested_items_) {
    by_item_->likings.add_key(digested_items_);
    by_item_->others.add_key(digested_items_);
  }

  EventIndex next = std::exchange(digested_events_, head_.event_count_);
  for (auto turned = newest_first_imports_.lower_bound(next); turned != newest_first_imports_.end(); ++turned) {
    while (next < turned->first) digest(next++);
    for (EventIndex after = turned->second; after > next;) digest(--after);
    next = turned->second;
  }
  while (next < digested_events_) digest(next++);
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
