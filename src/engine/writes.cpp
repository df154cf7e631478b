#include "engine/writes.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "data/attributes.hpp"
#include "serve/rules.hpp"
#include "store/packing.hpp"

namespace recsys::engine {

uint64_t add_events(Writer& writer, Rows<data::NewEvent> events) {
  uint64_t skipped = 0;
  writer.write([&](const Replica& replica, store::Log&) {
    const data::Snapshot& data = replica.dataset().current();
    check_room(data, events.count);
    data::Intake intake(replica.dataset().names(), data.settings(), {});
    ReplayFilter replays(replica.marks());
    for (size_t row = 0; row < events.count; ++row) {
      at_row(row, [&] {
        const data::NewEvent event = events.at(row);
        if (event.source && !replays.is_new(*event.source, event.sequence)) {
          ++skipped;
        } else {
          intake.add(event);
        }
      });
    }
    Writer::Records records;
    for (data::EventBlock& block : intake.finish()) records.push_back(store::pack(std::move(block)));
    if (const Marks raised = replays.raised(); !raised.empty()) {
      records.push_back({.kind = store::Kind::kMarks, .text = Json(raised).dump()});
    }
    return records;
  });
  return skipped;
}

void put_attributes(Writer& writer, data::Space space, Rows<NewAttributes> rows) {
  constexpr size_t kRecordBytes = size_t{1} << 20;
  const store::Kind kind = space == data::kItems ? store::Kind::kItemAttributes : store::Kind::kUserAttributes;
  writer.write([&](const Replica& replica, store::Log&) {
    data::Numbering numbering(replica.dataset().names());
    Writer::Records records;
    std::string text;
    for (size_t row = 0; row < rows.count; ++row) {
      at_row(row, [&] {
        const NewAttributes given = rows.at(row);
        const uint32_t number = numbering.number_of(space, given.id, "id");
        const Json attributes = data::parse_attributes(given.json, "attributes", RECSYS_INVALID_DATA);
        push_string(text, fmt::format("[{},{}]", number, attributes.dump()));
      });
      if (text.size() >= kRecordBytes || row + 1 == rows.count) {
        records.push_back({kind, numbering.take_new_names(), std::exchange(text, {})});
      }
    }
    return records;
  });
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
  if (options.empty()) return;
  const auto set_options = [&] { writer.set_options(options); };
  settings.empty() ? set_options() : after_commit(set_options);
}

void check_room(const data::Snapshot& data, uint64_t more_events) {
  constexpr uint64_t kMostEvents = 4'000'000'000;
  if (data.event_count() + more_events > kMostEvents) {
    fail(RECSYS_TOO_LARGE, "", "an engine holds at most {} events", kMostEvents);
  }
}

}  // namespace recsys::engine
