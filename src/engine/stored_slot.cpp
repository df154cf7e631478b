#include "engine/stored_slot.hpp"

#include <nlohmann/json.hpp>
#include <utility>

namespace recsys::engine {

void StoredSlot::apply(store::Kind kind, const Json& record, int64_t position, data::EventIndex events) {
  if (kind == store::Kind::kRetrain) {
    const Json& told = record.at("retrain");
    attempt = told.dump();
    // An attempt that came to no verdict leaves the slot due.
    if (told.at("outcome") == "running" || told.at("outcome") == "cancelled") return;
    settled_events = told.at("events");
    settled_time = told.at("time");
    return;
  }

  changed_at = position;
  attempt = "{}";
  if (kind == store::Kind::kModel) {
    const Json& report = record.at("report");
    last_version = report.at("version");
    previous =
        std::exchange(current, Model{record.at("bundle"), last_version, record.dump(), report.contains("imported")});
    settled_events = record.at("events");
    settled_time = report.value("time", 0.0);
  } else if (kind == store::Kind::kRollback) {
    current = std::exchange(previous, std::nullopt);
    settled_events = events;
    settled_time = record.at("time");
  } else {
    current = previous = std::nullopt;
  }
}

Json StoredSlot::describe(Json report) const {
  report.erase("previous");
  report.erase("retrain");
  if (previous) report["previous"] = previous->version;
  if (attempt != "{}") report["retrain"] = Json::parse(attempt);
  return report;
}

}  // namespace recsys::engine
