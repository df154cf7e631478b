#include "engine/scrubbing.hpp"

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <charconv>

#include "base/order.hpp"
#include "base/random.hpp"
#include "engine/model_storage.hpp"
#include "store/packing.hpp"

namespace recsys::engine {
namespace {

using data::Event;
using data::EventIndex;
using data::Space;

constexpr std::array kVisitorSpaces{data::kUsers, data::kSessions};

bool holds(const std::vector<uint32_t>& sorted, uint32_t number) { return std::ranges::binary_search(sorted, number); }

/// Puts `rename(space, name)` in place of each name of a user or a session.
std::string renamed(std::string_view names, FunctionRef<std::string(Space, std::string_view)> rename) {
  data::PerSpace<std::string> lists;
  data::for_each_name(names, [&](Space space, std::string_view name) {
    space <= data::kSessions ? push_string(lists[space], rename(space, name)) : push_string(lists[space], name);
  });
  std::string all;
  for (const std::string& list : lists) push_string(all, list);
  return all;
}

/// The sessions of which `events` are all that is left.
std::vector<uint32_t> emptied_sessions(const data::Snapshot& data, std::span<const EventIndex> events) {
  tsl::robin_map<uint32_t, uint32_t, MixBits> losses;
  for (const EventIndex index : events) {
    if (const auto session = data.event(index).session; session != data::SessionId::kNone) ++losses[number(session)];
  }
  std::vector<uint32_t> emptied;
  for (const auto& [session, lost] : losses) {
    if (lost == data.length(data::SessionId{session})) emptied.push_back(session);
  }
  std::ranges::sort(emptied);
  return emptied;
}

class Scrubber {
 public:
  Scrubber(const Replica& replica, store::Log& log, const Erasure& erasure, const std::vector<uint32_t>& emptied)
      : replica_(replica), data_(replica.dataset().current()), log_(log), erasure_(erasure), emptied_(emptied) {}

  void scrub_records() {
    for (const Atlas::PageNumber number : pages()) {
      const Atlas::Page& page = replica_.atlas()[number];
      store::Record record = log_.read(page.address);
      record.names =
          renamed(record.names, [&](Space space, std::string_view name) { return rename(page, space, name); });
      if (record.kind == store::Kind::kEvents) record = without_events(record, page);
      if (record.kind == store::Kind::kUserAttributes) record.text = without_users(record.text);
      log_.rewrite(page.address, std::move(record));
    }
  }

  void scrub_models() {
    tsl::robin_set<std::string_view> ids;
    for (const uint32_t user : erasure_.names[data::kUsers]) ids.insert(data_.name(data::kUsers, user));
    if (ids.empty()) return;
    for (const auto& [slot, stored] : replica_.stored_slots()) {
      for (const auto* model : {&stored.current, &stored.previous}) {
        if (*model) erase_users(log_, (*model)->bundle, [&](std::string_view id) { return ids.contains(id); });
      }
    }
  }

 private:
  /// An import spells a name again where it first has an event with it, so a name's pages include its events'.
  std::vector<Atlas::PageNumber> pages() const {
    const Atlas& atlas = replica_.atlas();
    std::vector<Atlas::PageNumber> pages;
    std::vector<EventIndex> events = erasure_.events;
    for (const uint32_t session : erasure_.names[data::kSessions]) data_.gather(data::SessionId{session}, events);
    pages.reserve(events.size());
    for (const EventIndex event : events) pages.push_back(atlas.of_event(event));
    for (const Space space : kVisitorSpaces) {
      for (const uint32_t number : erasure_.names[space]) pages.push_back(atlas.of_name(space, number));
    }
    for (const uint32_t user : erasure_.names[data::kUsers]) atlas.gather_attributes(data::UserId{user}, pages);
    sort_distinct(pages);
    return pages;
  }

  /// Any name that is spelled again gives way to its number, since the events that would lead here may now be gone.
  std::string rename(const Atlas::Page& page, Space space, std::string_view name) const {
    const uint32_t number = replica_.dataset().names()[space].find(name);
    if (number < page.first_name[space]) return data::kErasedName + std::to_string(number);
    return holds(erasure_.names[space], number) ? std::string(1, data::kErasedName) : std::string(name);
  }

  store::Record without_events(const store::Record& record, const Atlas::Page& page) {
    store::unpack(record, block_);
    auto next = std::ranges::lower_bound(erasure_.events, page.first_event);
    store::erase(block_, [&](size_t place) -> uint16_t {
      if (next == erasure_.events.end() || *next != page.first_event + place) return 0;
      const Event& event = data_.event(*next++);
      const bool links = event.user != data::UserId::kNone && !event.has(Event::kInheritsUser) &&
                         event.session != data::SessionId::kNone && !holds(emptied_, number(event.session));
      return links ? Event::kErased | Event::kLinks : Event::kErased;
    });
    return page.address.is_part ? store::pack(std::move(block_)) : store::pack_with_room(std::move(block_));
  }

  std::string without_users(std::string_view rows) const {
    std::string kept;
    while (!rows.empty() && rows.front() != '\0') {
      const std::string_view row = pop_string(rows);
      uint32_t user = 0;
      std::from_chars(row.data() + 1, row.data() + row.size(), user);
      if (!holds(erasure_.names[data::kUsers], user)) push_string(kept, row);
    }
    return kept;
  }

  const Replica& replica_;
  const data::Snapshot& data_;
  store::Log& log_;
  const Erasure& erasure_;
  const std::vector<uint32_t>& emptied_;
  data::EventBlock block_;
};

/// Goes through the parts of a staged import, and knows which of its numbers stand for any of some ids.
class StagedImport {
 public:
  explicit StagedImport(const IdSets& ids) : ids_(ids) {}

  /// Returns whether the part is the first to spell one of the ids.
  bool read(store::RecordView part) {
    store::unpack(part, block);
    bool spells = false;
    data::for_each_name(block.names, [&](Space space, std::string_view name) {
      if (space > data::kSessions) return;
      is_listed_[space].push_back(ids_[space].contains(name));
      spells = spells || is_listed_[space].back();
      if (space == data::kSessions) sessions.emplace_back(name);
    });
    return spells;
  }

  bool is_listed(Space space, uint32_t number) const {
    return number < is_listed_[space].size() && is_listed_[space][number];
  }

  /// Whether it is a listed user's, or an anonymous one in a listed session.
  bool is_theirs(const Event& event) const {
    if (event.has(Event::kErased)) return false;
    return event.user != data::UserId::kNone ? is_listed(data::kUsers, number(event.user))
                                             : is_listed(data::kSessions, number(event.session));
  }

  data::EventBlock block;
  std::vector<std::string> sessions;

 private:
  const IdSets& ids_;
  std::array<std::vector<bool>, 2> is_listed_;
};

void add_staged_sessions(store::Log& log, store::BundleId bundle, IdSets& ids) {
  StagedImport import(ids);
  log.read_parts(bundle, store::Kind::kEvents, [&](store::Address, store::RecordView part) {
    import.read(part);
    for (const Event& event : import.block.events) {
      if (!import.is_theirs(event) || number(event.session) >= import.sessions.size()) continue;
      const std::string& session = import.sessions[number(event.session)];
      if (session.front() != data::kErasedName) ids[data::kSessions].insert(session);
    }
  });
}

void scrub_import(store::Log& log, store::BundleId bundle, const IdSets& ids) {
  StagedImport import(ids);
  data::EventBlock& block = import.block;
  for (const store::Log::Part& part : log.parts_of(bundle, store::Kind::kEvents)) {
    const bool spells = import.read(log.read(part.address));
    if (!spells && std::ranges::none_of(block.events, [&](const Event& event) { return import.is_theirs(event); }))
      continue;
    block.names = renamed(block.names, [&](Space space, std::string_view name) {
      return ids[space].contains(name) ? std::string(1, data::kErasedName) : std::string(name);
    });
    store::erase(block,
                 [&](size_t place) -> uint16_t { return import.is_theirs(block.events[place]) ? Event::kErased : 0; });
    log.rewrite(part.address, store::pack(block));
  }
}

}  // namespace

store::Record scrub(const Replica& replica, store::Log& log, Erasure& erasure) {
  const data::Snapshot& data = replica.dataset().current();
  sort_distinct(erasure.events);
  const std::vector<uint32_t> emptied = emptied_sessions(data, erasure.events);
  std::ranges::copy(emptied, std::back_inserter(erasure.names[data::kSessions]));
  for (const Space space : kVisitorSpaces) {
    std::erase_if(erasure.names[space], [&](uint32_t number) { return data.is_nameless(space, number); });
    sort_distinct(erasure.names[space]);
  }

  Scrubber scrubber(replica, log, erasure, emptied);
  scrubber.scrub_records();
  scrubber.scrub_models();

  store::Record record{store::Kind::kErasure};
  store::push_runs(record.numbers, erasure.events);
  for (const std::vector<uint32_t>& names : erasure.names) store::push_runs(record.numbers, names);
  return record;
}

void scrub_staged(store::Log& log, IdSets& ids) {
  const std::vector<store::BundleId> bundles = log.staged_bundles();
  for (const store::BundleId bundle : bundles) add_staged_sessions(log, bundle, ids);
  for (const store::BundleId bundle : bundles) scrub_import(log, bundle, ids);
}

}  // namespace recsys::engine
