#include "data/dataset.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "data/numbering.hpp"

namespace recsys::data {
namespace {

[[noreturn]] void unknown_name() { fail(RECSYS_CORRUPT, "", "the file is damaged: a record uses an id that it lacks"); }

/// Our number for a block's `id`.
template <class Id>
Id resolve(Id id, const Snapshot& head, const Dataset::Renumbering* renumbering) {
  constexpr Space kSpace = kSpaceOf<Id>;
  if (id == Id::kNone && kSpace != kTypes) return id;
  if (number(id) >= (renumbering != nullptr ? (*renumbering)[kSpace].size() : head.count(kSpace))) unknown_name();
  return renumbering != nullptr ? static_cast<Id>((*renumbering)[kSpace][number(id)]) : id;
}

}  // namespace

Dataset::Dataset() {
  head_.tables_ = tables_;
  head_.settings_ = std::make_shared<Settings>();
  look_up_types();
}

void Dataset::add_events(const EventBlock& block, Renumbering* renumbering) {
  add_names(block.names, renumbering);
  auto value = block.values.begin();
  auto rating = block.ratings.begin();
  std::string_view text = block.text;
  Tables& tables = *tables_;
  for (const Event& given : block.events) {
    const EventIndex index = head_.event_count_++;
    Event& event = tables.events.make(index) = {given.time,
                                                resolve(given.user, head_, renumbering),
                                                resolve(given.session, head_, renumbering),
                                                resolve(given.item, head_, renumbering),
                                                resolve(given.type, head_, renumbering),
                                                given.flags};
    if (event.has(Event::kHasValue)) tables.values.make(index) = *value++;
    if (event.has(Event::kHasRating)) tables.ratings.make(index) = *rating++;
    if (event.has(Event::kHasText)) tables.texts.make(index) = keep(pop_string(text));
    if (event.has(Event::kHasContext)) tables.contexts.make(index) = keep(pop_string(text));
    ++head_.type_counts_.edit(number(event.type));
    link(event, index);
    add_to_trend(index);
  }
  head_.rating_count_ += block.ratings.size();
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
    head_.newest_time_ = kUntimed;
    for (EventIndex index = 0; index < head_.event_count_; ++index) add_to_trend(index);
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
  if (space == kUsers) tables_->by_user.add_key(added);
  if (space == kItems) tables_->by_item.add_key(added);
  if (space == kSessions) {
    tables_->by_session.add_key(added);
    tables_->sessions.make(added);
  }
  return head_.name_counts_[space]++;
}

inline void Dataset::link(Event& event, EventIndex index) {
  Tables& tables = *tables_;
  if (event.session != SessionId::kNone) {
    Tables::Session& session = tables.sessions[number(event.session)];
    const bool claimed = session.claimed_after.load(std::memory_order_relaxed) != 0;
    if (event.user != UserId::kNone) {
      session.latest_user = event.user;
      if (!claimed) {
        event.flags |= Event::kClaimsSession;
        session.claimed_after.store(index + 1, std::memory_order_relaxed);
      }
    } else if (claimed) {
      event.user = session.latest_user;
      event.flags |= Event::kInheritsUser;
    }
    tables.by_session.append(number(event.session), index);
  }
  if (event.user != UserId::kNone) tables.by_user.append(number(event.user), index);
  if (event.item != ItemId::kNone) tables.by_item.append(number(event.item), index);
}

inline void Dataset::add_to_trend(EventIndex index) {
  const Event& event = head_.event(index);
  if (!event.has(Event::kFuture)) head_.newest_time_ = std::max(head_.newest_time_, event.time);
  if (!head_.is_liking(index)) return;
  head_.trend_.set_time(event.time, head_.newest_time_, head_.count(kItems));
  head_.trend_.add(event.item, head_.type(event).weight);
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
