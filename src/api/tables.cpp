#include <nlohmann/json.hpp>

#include "api/convert.hpp"
#include "arrow/import.hpp"

using namespace recsys;
using namespace recsys::api;

recsys_status recsys_import_arrow(recsys_engine* engine, ArrowArrayStream* stream, const char* options,
                                  recsys_progress_callback progress, void* user_data, char** report,
                                  recsys_error** error) {
  arrow::Stream owned(stream);
  return guarded(error, [&] {
    cleared(report);
    const ProgressRelay relay(progress, user_data);
    give_receipt(arrow::import_table(required(engine, "engine").writer, owned, object_from(options, "options"), relay),
                 report);
  });
}
