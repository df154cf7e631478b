#include "data/dataset.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "data/numbering.hpp"

namespace recsys::data {
namespace {

[[noreturn]] void unknown_name() { fail(RECSYS_CORRUPT, "", "the file is damaged: a record uses an id that it lacks"); }

/// Turns a block's numbers into ours, refusing any that has no name.
template <class Id>
void resolve(std::span<Event> events, Id Event::* field, const Snapshot& head,
             const Dataset::Renumbering* renumbering) {
  constexpr Space kSpace = kSpaceOf<Id>;
  const size_t known = renumbering != nullptr ? (*renumbering)[kSpace].size() : head.count(kSpace);
  for (Event& event : events) {
    Id& id = event.*field;
    if (number(id) < known) {
      if (renumbering != nullptr) id = static_cast<Id>((*renumbering)[kSpace][number(id)]);
    } else if (id != Id::kNone || kSpace == kTypes) {
      unknown_name();
    }
  }
}

template <class Id>
void add_to_lists(std::span<const Event> events, EventIndex index, Id Event::* field, Tables& tables) {
  EventLists& lists = tables.lists[kSpaceOf<Id>];
  constexpr size_t kAhead = 16;
  for (size_t i = 0; i < events.size(); ++i) {
    if (i + kAhead < events.size() && events[i + kAhead].*field != Id::kNone)
      lists.prefetch(number(events[i + kAhead].*field));
    if (events[i].*field != Id::kNone) lists.append(number(events[i].*field), index + i);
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
  const EventIndex first = head_.event_count_;
  for (std::span<const Event> rest = block.events; !rest.empty();) {
    const EventIndex start = head_.event_count_;
    const std::span<Event> run = tables_->events.make_run(start, rest.size());
    std::ranges::copy(rest.first(run.size()), run.begin());
    rest = rest.subspan(run.size());
    head_.event_count_ += run.size();
    resolve(run, &Event::user, head_, renumbering);
    resolve(run, &Event::session, head_, renumbering);
    resolve(run, &Event::item, head_, renumbering);
    resolve(run, &Event::type, head_, renumbering);
    count_types(run);
    if (head_.count(kSessions) != 0) join_sessions(run, start);
    add_to_lists(run, start, &Event::user, *tables_);
    add_to_lists(run, start, &Event::item, *tables_);
  }
  add_details(block, first);
  add_to_trend(first);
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
  auto& stored = (space == kItems ? head_.item_attributes_ : head_.user_attributes_).edit(number);
  if (!stored && space == kItems) ++head_.put_item_count_;
  Json merged = stored ? *stored : Json::object();
  merged.merge_patch(changes);
  stored = std::make_shared<const Json>(std::move(merged));
}

void Dataset::configure(const Json& changes) {
  const RatingScale scale = head_.settings().rating_scale;
  const std::vector<EventType> types_in_use = *head_.types_;
  head_.settings_ = std::make_shared<Settings>(head_.settings().with(changes));
  look_up_types();
  if (*head_.types_ != types_in_use || head_.settings().rating_scale != scale) {
    ++head_.meaning_version_;
    head_.trend_ = {};
    add_to_trend(0);
  }
}

Snapshot Dataset::snapshot() {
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
  if (space != kTypes) tables_->lists[space].add_key(added);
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

void Dataset::add_to_trend(EventIndex index) {
  while (index < head_.event_count_) {
    for (const Event& event : tables_->events.make_run(index, head_.event_count_ - index)) {
      if (!event.has(Event::kFuture)) head_.trend_.advance_to(event.time, head_.count(kItems));
      if (head_.is_liking(event, index)) head_.trend_.add(event.item, head_.type(event).weight, event.time);
      ++index;
    }
  }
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
