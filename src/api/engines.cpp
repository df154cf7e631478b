// An engine as a whole: opening, configuring, describing and backing it up.

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "api/convert.hpp"
#include "engine/describe.hpp"
#include "engine/forgetting.hpp"
#include "serve/check_rules.hpp"

using namespace recsys;
using namespace recsys::api;

const char* recsys_version(void) { return RECSYS_VERSION; }

void recsys_string_free(char* string) { std::free(string); }

recsys_status recsys_open(const char* path, const char* options, recsys_engine** engine, recsys_error** error) {
  return guarded(error, [&] {
    recsys_engine*& opened = required(cleared(engine), "engine");
    const Json chosen = object_from(options, "options");
    const std::shared_ptr<recsys_engine> shared(
        new recsys_engine{{path != nullptr ? std::optional<std::string>(path) : std::nullopt, chosen}});
    shared->self = shared;
    opened = shared.get();
  });
}

void recsys_close(recsys_engine* engine) {
  // A child of fork has neither the engine's thread to wait for, nor the right to close its parent's connection.
  if (engine == nullptr || engine->writer.is_inherited()) return;
  const std::shared_ptr<recsys_engine> share = std::move(engine->self);
}

recsys_status recsys_configure(recsys_engine* engine, const char* changes, recsys_error** error) {
  return guarded(error, [&] {
    required(engine, "engine").maintenance.reconfigure([&] {
      engine::configure(engine->writer, object_from(changes, "changes"));
    });
  });
}

recsys_status recsys_refresh(recsys_engine* engine, recsys_error** error) {
  return guarded(error, [&] {
    required(engine, "engine").writer.refresh();
    engine::expire_events(engine->writer);
  });
}

recsys_status recsys_describe(recsys_engine* engine, char** description, recsys_error** error) {
  return guarded(error, [&] {
    required(cleared(description), "description");
    recsys_engine& described = required(engine, "engine");
    give(engine::describe(described.writer, described.maintenance), description);
  });
}

recsys_status recsys_check_rules(recsys_engine* engine, const char* rules, char** report, recsys_error** error) {
  return guarded(error, [&] {
    cleared(report);
    give(serve::check_rules(*required(engine, "engine").writer.state(), rules != nullptr ? rules : "{}"), report);
  });
}

recsys_status recsys_backup(recsys_engine* engine, const char* path, recsys_error** error) {
  return guarded(error, [&] { required(engine, "engine").writer.back_up(string_from(path, "path")); });
}
