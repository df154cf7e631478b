#include "engine/describe.hpp"

#include <nlohmann/json.hpp>

#include "compute/cpu.hpp"
#include "models/table.hpp"

namespace recsys::engine {

Json describe(Writer& writer, const Maintenance& maintenance) {
  const auto state = writer.state();
  const data::Snapshot& data = state->data;
  Json by_type = Json::object();
  for (uint32_t type = 0; type < data.count(data::kTypes); ++type) {
    const uint64_t count = data.event_count(static_cast<data::TypeId>(type));
    if (count != 0) by_type[std::string(data.name(data::kTypes, type))] = count;
  }
  Json slots = Json::object();
  for (const auto& [slot, deployment] : *state->slots) slots[slot] = Json::parse(deployment.report);
  Json models;
  for (const models::Kind& kind : models::all_kinds()) {
    models[std::string(kind.name)] = {{"summary", kind.summary},
                                      {"predicts_ratings", kind.predicts_ratings},
                                      {"options", recsys::describe(kind.options)}};
  }
  const std::string background_error = maintenance.error();
  return {{"version", RECSYS_VERSION},
          {"cpu", compute::cpu_path()},
          {"events", data.kept_event_count()},
          {"counted_events", data.counted_events()},
          {"users", data.kept_count(data::kUsers)},
          {"sessions", data.kept_count(data::kSessions)},
          {"items", data.catalogue_size()},
          {"newest_time", data.newest_time() == data::kUntimed ? Json() : Json(data.newest_time())},
          {"events_by_type", by_type},
          {"marks", writer.marks()},
          {"settings", data.settings().to_json()},
          {"rating_scale_is_open", data.rating_scale_is_open()},
          {"options", writer.runtime()->to_json()},
          {"slots", slots},
          {"background_error", background_error.empty() ? Json() : Json(background_error)},
          {"models", models}};
}

}  // namespace recsys::engine
