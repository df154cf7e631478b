#include "cli/commands/loading.hpp"

#include <nlohmann/json.hpp>

#include "cli/errors.hpp"

namespace recsys::cli {
namespace {

// An export says what its events mean. A database that holds events keeps its own meanings, and gains only new types.
void adopt_meaning(const Engine& engine, const Reading& reading) {
  if (reading.notes.empty()) return;
  const Json own = engine.describe();
  const Json given = parse_json(reading.notes.front());
  Json changes = Json::object();
  const Json types = given.is_object() ? given.value("event_types", Json::object()) : Json::object();
  for (const auto& [name, type] : types.items()) {
    if (own["events"] == 0 || !own["settings"]["event_types"].contains(name)) changes["event_types"][name] = type;
  }
  if (given.contains("rating_scale") && own["rating_scale_is_open"] == true)
    changes["rating_scale"] = given["rating_scale"];
  call(recsys_configure, engine.get(), to_text(changes).c_str());
}

}  // namespace

OnProgress reporting_to(Progress& progress) {
  return [&progress](std::string_view stage, double fraction) {
    if (!progress.update(stage, fraction)) throw Interrupted();
  };
}

Json import_events(const Engine& engine, EventFile& file) {
  adopt_meaning(engine, file.reading());
  recsys_import* begun = nullptr;
  call(recsys_import_begin, engine.get(), to_text({{"key", file.digest()}}).c_str(), &begun);
  Handle<recsys_import, recsys_import_abort> import(begun);
  file.read([&](std::span<const recsys_event> events) {
    call(recsys_import_append, import.get(), events.data(), events.size(), sizeof(recsys_event));
  });
  char* report = nullptr;
  call(recsys_import_commit, import.release(), &report);
  return take_json(report);
}

Engine stand_in_for(const Engine& database) {
  Engine stand_in = Engine::in_memory();
  const Json real = database.describe();
  Json settings = {{"event_types", real["settings"]["event_types"]}};
  if (real["rating_scale_is_open"] == false) settings["rating_scale"] = real["settings"]["rating_scale"];
  call(recsys_configure, stand_in.get(), to_text(settings).c_str());
  return stand_in;
}

}  // namespace recsys::cli
