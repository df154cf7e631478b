// Opening, configuring, describing and training an engine.

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "api/convert.hpp"
#include "engine/describe.hpp"
#include "engine/train.hpp"
#include "serve/check_rules.hpp"

using namespace recsys;
using namespace recsys::api;

const char* recsys_version(void) { return RECSYS_VERSION; }

void recsys_string_free(char* string) { std::free(string); }

recsys_status recsys_open(const char* path, const char* options, recsys_engine** engine, recsys_error** error) {
  return guarded(error, [&] {
    recsys_engine*& opened = required(cleared(engine), "engine");
    const Options chosen = Options(engine::Runtime::declared()).with(object_from(options, "options"), "option");
    opened = new recsys_engine{{path != nullptr ? std::optional<std::string>(path) : std::nullopt, chosen}};
  });
}

void recsys_close(recsys_engine* engine) { delete engine; }

recsys_status recsys_configure(recsys_engine* engine, const char* changes, recsys_error** error) {
  return guarded(error, [&] { engine::configure(required(engine, "engine").writer, object_from(changes, "changes")); });
}

recsys_status recsys_refresh(recsys_engine* engine, recsys_error** error) {
  return guarded(error, [&] { required(engine, "engine").writer.refresh(); });
}

recsys_status recsys_describe(recsys_engine* engine, char** description, recsys_error** error) {
  return guarded(error, [&] {
    required(cleared(description), "description");
    give(engine::describe(required(engine, "engine").writer), description);
  });
}

recsys_status recsys_check_rules(recsys_engine* engine, const char* rules, char** report, recsys_error** error) {
  return guarded(error, [&] {
    cleared(report);
    give(serve::check_rules(*required(engine, "engine").writer.state(), rules != nullptr ? rules : "{}"), report);
  });
}

recsys_status recsys_train(recsys_engine* engine, const char* options, recsys_progress_callback progress,
                           void* user_data, char** report, recsys_error** error) {
  return guarded(error, [&] {
    cleared(report);
    const ProgressRelay relay(progress, user_data);
    give(engine::train(required(engine, "engine").writer, object_from(options, "options"), relay), report);
  });
}
