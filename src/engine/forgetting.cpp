#include "engine/forgetting.hpp"

#include <nlohmann/json.hpp>

#include "engine/scrubbing.hpp"

namespace recsys::engine {
namespace {

using data::EventIndex;
using data::kSessions;
using data::kUsers;
using data::SessionId;
using data::UserId;

void add_with_merged(const data::Snapshot& data, UserId user, Erasure& erasure) {
  for (; user != UserId::kNone; user = data.next_merged(user)) erasure.names[kUsers].push_back(number(user));
}

/// Adds all that the engine knows of the users to both, and returns how many of them it knew.
size_t add_users(const data::Snapshot& data, IdSets& ids, Erasure& erasure) {
  std::set<UserId> users;
  for (const std::string& id : ids[kUsers]) users.insert(data.find<UserId>(id));
  users.erase(UserId::kNone);
  for (const UserId user : users) {
    add_with_merged(data, user, erasure);
    data.gather(user, erasure.events);
    for (const SessionId session : data.sessions_of(user)) {
      if (!data.is_nameless(kSessions, number(session))) ids[kSessions].emplace(data.name(session));
    }
  }
  for (const uint32_t user : erasure.names[kUsers]) ids[kUsers].emplace(data.name(kUsers, user));
  return users.size();
}

/// A session that is still anonymous is one that an import under way would have given to one of the users.
void add_sessions(const data::Snapshot& data, const IdSets& ids, Erasure& erasure) {
  for (const std::string& id : ids[kSessions]) {
    const auto session = data.find<SessionId>(id);
    if (session == SessionId::kNone) continue;
    erasure.names[kSessions].push_back(number(session));
    if (data.first_user(session) == UserId::kNone) data.gather(session, erasure.events);
  }
}

Json tombstones_for(const IdSets& ids) {
  std::set<uint64_t> hashes;  // In an order that says nothing of the ids.
  for (const data::Space space : {kUsers, kSessions}) {
    for (const std::string& id : ids[space]) hashes.insert(Tombstones::hash(space, id));
  }
  return {{"time", unix_now()}, {"hashes", hashes}};
}

/// Whether a user has no events, no attributes, and no session that would bring them more.
bool is_vacant(const data::Snapshot& data, UserId user) {
  if (data.is_retired(kUsers, number(user)) || data.attributes(kUsers, number(user)) != nullptr ||
      data.length(user) != 0) {
    return false;
  }
  return std::ranges::all_of(data.sessions_of(user), [&](SessionId session) { return data.length(session) == 0; });
}

/// Erases what `find(data, number, erasure)` adds for each number below `count`, a stretch at a time. Each stretch is
/// first searched in the published data, so that one with nothing to erase takes no lock. False if it had to stop.
bool sweep(Writer& writer, size_t count, FunctionRef<bool()> must_stop,
           FunctionRef<void(const data::Snapshot&, uint32_t, Erasure&)> find) {
  constexpr size_t kStretch = size_t{1} << 19;
  for (size_t first = 0; first < count; first += kStretch) {
    Erasure erasure;
    const auto finds_any = [&](const data::Snapshot& data) {
      erasure = {};
      for (size_t number = first; number < std::min(count, first + kStretch); ++number) find(data, number, erasure);
      return !erasure.events.empty() || !erasure.names[kUsers].empty();
    };
    if (must_stop()) return false;
    if (!finds_any(writer.state()->data)) continue;
    writer.write([&](const Replica& replica, store::Log& log) {
      return finds_any(replica.dataset().current()) ? Writer::Records{scrub(replica, log, erasure)} : Writer::Records();
    });
  }
  return true;
}

}  // namespace

Json forget_users(Writer& writer, Ids users) {
  check_ids(users, "users");
  Erasure erasure;
  size_t known = 0;
  writer.write([&](const Replica& replica, store::Log& log) -> Writer::Records {
    if (users.empty()) return {};
    IdSets ids{{{users.begin(), users.end()}, {}}};
    known = add_users(replica.dataset().current(), ids, erasure);
    scrub_staged(log, ids);
    add_sessions(replica.dataset().current(), ids, erasure);
    store::Record record = scrub(replica, log, erasure);
    record.text = tombstones_for(ids).dump();
    return {record};
  });
  Json report;
  after_commit([&] {
    report = {{"users", known},
              {"sessions", erasure.names[kSessions].size()},
              {"events", erasure.events.size()},
              {"done", writer.empty_wal()}};
  });
  return report;
}

void expire_events(Writer& writer, FunctionRef<bool()> must_stop) {
  const auto state = writer.state();
  const double horizon = state->data.settings().horizon();
  if (horizon == writer.enforced_horizon || writer.runtime()->options.flag("read_only")) return;

  const double days = state->data.settings().retain_days;
  const auto add_if_expired = [&](const data::Snapshot& data, EventIndex index, Erasure& erasure) {
    const double time = data.event(index).time;
    // A change to the setting stops a sweep that is under way.
    if (time < horizon && time != data::kUntimed && data.settings().retain_days == days)
      erasure.events.push_back(index);
  };
  const auto add_if_vacant = [](const data::Snapshot& data, uint32_t user, Erasure& erasure) {
    if (is_vacant(data, UserId{user})) add_with_merged(data, UserId{user}, erasure);
  };
  if (horizon != data::kUntimed) {
    if (!sweep(writer, state->data.event_count(), must_stop, add_if_expired)) return;
    if (!sweep(writer, state->data.count(kUsers), must_stop, add_if_vacant)) return;
    if (writer.state() != state) writer.empty_wal();
  }
  writer.enforced_horizon = horizon;
}

}  // namespace recsys::engine
