#include "engine/writes.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "data/attributes.hpp"
#include "engine/forgetting.hpp"
#include "serve/rules.hpp"
#include "store/packing.hpp"

namespace recsys::engine {

void check_ids(Ids ids, std::string_view key) {
  for (size_t row = 0; row < ids.size(); ++row) {
    at_row(row, [&] {
      if (ids[row] == nullptr) fail(RECSYS_INVALID_ARGUMENT, key, "{}[{}] is NULL", key, row);
      check_id(ids[row], key, RECSYS_INVALID_ARGUMENT);
    });
  }
}

uint64_t add_events(Writer& writer, Rows<data::NewEvent> events) {
  uint64_t skipped = 0;
  writer.write([&](const Replica& replica, store::Log&) {
    const data::Snapshot& data = replica.dataset().current();
    check_room(data, events.count);
    data::Intake intake(replica.dataset().names(), data.settings(), {});
    ReplayFilter replays(replica.marks());
    const Sieve sieve(replica.tombstones(), data.settings(), true);
    for_each_event(events, replica.dataset().names(), [&](data::NewEvent& event) {
      if ((event.source && !replays.is_new(*event.source, event.sequence)) || !sieve.admits(event)) {
        ++skipped;
      } else {
        intake.add(event);
      }
    });
    Writer::Records records;
    for (data::EventBlock& block : intake.finish()) records.push_back(store::pack_with_room(std::move(block)));
    if (const Marks raised = replays.raised(); !raised.empty()) {
      records.push_back({.kind = store::Kind::kMarks, .text = Json(raised).dump()});
    }
    return records;
  });
  return skipped;
}

void put_attributes(Writer& writer, data::Space space, Rows<NewAttributes> rows) {
  writer.write([&](const Replica& replica, store::Log&) {
    data::Numbering numbering(replica.dataset().names());
    AttributeRecords records(space, numbering);
    for (size_t row = 0; row < rows.count; ++row) {
      at_row(row, [&] {
        const NewAttributes given = rows.at(row);
        const uint32_t number = numbering.number_of(space, given.id, "id");
        records.add(number, data::parse_attributes(given.json, "attributes", RECSYS_INVALID_DATA));
      });
    }
    return records.finish();
  });
}

void AttributeRecords::add(uint32_t number, const Json& changes) {
  constexpr size_t kRecordBytes = size_t{1} << 20;
  push_string(text_, fmt::format("[{},{}]", number, changes.dump()));
  if (text_.size() >= kRecordBytes) close_record();
}

Writer::Records AttributeRecords::finish() {
  if (!text_.empty()) close_record();
  return std::move(records_);
}

void AttributeRecords::close_record() {
  const store::Kind kind = space_ == data::kItems ? store::Kind::kItemAttributes : store::Kind::kUserAttributes;
  records_.push_back({kind, numbering_.take_new_names(), std::exchange(text_, {})});
}

store::Record removal_record(data::Numbering& numbering, std::vector<uint32_t> items) {
  store::Record record{store::Kind::kRemoval, numbering.take_new_names()};
  std::ranges::sort(items);
  store::push_runs(record.numbers, items);
  return record;
}

Json remove_items(Writer& writer, Ids items) {
  check_ids(items, "items");
  size_t removed = 0;
  writer.write([&](const Replica& replica, store::Log&) -> Writer::Records {
    const data::Snapshot& data = replica.dataset().current();
    data::Numbering numbering(replica.dataset().names());
    std::set<uint32_t> numbers;
    for (const char* const id : items) {
      const data::ItemId item{numbering.number_of(data::kItems, id, "items")};
      if (data.is_removed(item) || !numbers.insert(number(item)).second) continue;
      if (number(item) < data.count(data::kItems) && data.in_catalogue(item)) ++removed;
    }
    if (numbers.empty()) return {};
    return {removal_record(numbering, {numbers.begin(), numbers.end()})};
  });
  Json report;
  after_commit([&] { report = {{"items", removed}}; });
  return report;
}

Json merge_users(Writer& writer, Ids users, std::string_view into) {
  check_ids(users, "users");
  check_id(into, "into", RECSYS_INVALID_ARGUMENT);
  std::set<uint32_t> numbers;
  std::vector<data::EventIndex> events;
  writer.write([&](const Replica& replica, store::Log&) -> Writer::Records {
    const data::Snapshot& data = replica.dataset().current();
    check_room(data, users.size());
    data::Numbering numbering(replica.dataset().names());
    const data::UserId owner = data.merged(data::UserId{numbering.number_of(data::kUsers, into, "into")});
    for (size_t row = 0; row < users.size(); ++row) {
      const data::UserId user{numbering.number_of(data::kUsers, users[row], "users")};
      if (data.merged(user) == owner) continue;
      at_row(row, [&] {
        if (data.merged(user) == user) return;
        fail(RECSYS_INVALID_DATA, "users", R"("{}" was merged into "{}" before; to join the two, merge that user)",
             users[row], data.name(data.merged(user)));
      });
      if (numbers.insert(number(user)).second && number(user) < data.count(data::kUsers)) data.gather(user, events);
    }
    if (numbers.empty()) return {};
    store::Record record{store::Kind::kMerge, numbering.take_new_names()};
    push_string(record.text, Json{{"into", number(owner)}, {"users", numbers}}.dump());
    return {record};
  });
  Json report;
  after_commit([&] { report = {{"users", numbers.size()}, {"events", events.size()}}; });
  return report;
}

void configure(Writer& writer, const Json& changes) {
  const std::vector<std::string_view> option_keys = Runtime::keys();
  std::vector<std::string_view> known = data::Settings::keys();
  known.insert(known.end(), option_keys.begin(), option_keys.end());
  check_keys(changes, "option or setting", known);

  Json options = Json::object();
  Json settings = Json::object();
  for (const auto& [key, value] : changes.items()) {
    if (key == "read_only" || key == "create") {
      fail(RECSYS_INVALID_ARGUMENT, key, "\"{}\" can be given only when the engine is opened", key);
    }
    (std::ranges::count(option_keys, key) > 0 ? options : settings)[key] = value;
  }
  const Runtime checked(writer.runtime()->with(options));  // Refuses wrong options before any setting is stored.

  if (!settings.empty()) {
    writer.write([&](const Replica& replica, store::Log&) -> Writer::Records {
      const data::Settings& before = replica.dataset().current().settings();
      const data::Settings after = before.with(settings);
      serve::Rules::compile(after, "{}").check_slots(replica.slots());
      // Hosts declare their types at every start, which should not grow the log or rework the trend.
      if (after == before) return {};
      return {{.kind = store::Kind::kSettings, .text = settings.dump()}};
    });
  }
  const auto follow_up = [&] {
    if (!options.empty()) writer.set_options(options);
    if (settings.contains("retain_days")) expire_events(writer);
  };
  settings.empty() ? follow_up() : after_commit(follow_up);
}

void check_room(const data::Snapshot& data, uint64_t more_events) {
  constexpr uint64_t kMostEvents = 4'000'000'000;
  if (data.event_count() + more_events > kMostEvents) {
    fail(RECSYS_TOO_LARGE, "", "an engine holds at most {} events", kMostEvents);
  }
}

}  // namespace recsys::engine
