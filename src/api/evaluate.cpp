#include "engine/evaluate.hpp"

#include <nlohmann/json.hpp>

#include "api/convert.hpp"

using namespace recsys;
using namespace recsys::api;

recsys_status recsys_evaluate(recsys_engine* engine, recsys_engine* test, const char* options,
                              recsys_progress_callback progress, void* user_data, char** report, recsys_error** error) {
  return guarded(error, [&] {
    cleared(report);
    const ProgressRelay relay(progress, user_data);
    give(engine::evaluate(required(engine, "engine").writer, test != nullptr ? &test->writer : nullptr,
                          object_from(options, "options"), relay),
         report);
  });
}
