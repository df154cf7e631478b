// Models on their way into a slot, or out of it.

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "api/convert.hpp"
#include "base/strings.hpp"
#include "engine/shipping.hpp"
#include "engine/slots.hpp"
#include "engine/train.hpp"
#include "store/export_file.hpp"
#include "store/plain_files.hpp"

using namespace recsys;
using namespace recsys::api;

namespace {

std::string slot_named(const char* slot) {
  if (slot == nullptr) return std::string(serve::kDefaultSlot);
  check_id(slot, "slot", RECSYS_INVALID_ARGUMENT);
  return slot;
}

}  // namespace

recsys_status recsys_train(recsys_engine* engine, const char* options, recsys_progress_callback progress,
                           void* user_data, char** report, recsys_error** error) {
  return guarded(error, [&] {
    cleared(report);
    const ProgressRelay relay(progress, user_data);
    give_receipt(engine::train(required(engine, "engine").writer, object_from(options, "options"), relay), report);
  });
}

recsys_status recsys_rollback(recsys_engine* engine, const char* slot, char** report, recsys_error** error) {
  return guarded(error, [&] {
    cleared(report);
    give_receipt(engine::roll_back(required(engine, "engine").writer, slot_named(slot)), report);
  });
}

recsys_status recsys_drop_model(recsys_engine* engine, const char* slot, recsys_error** error) {
  return guarded(error, [&] { engine::drop_model(required(engine, "engine").writer, slot_named(slot)); });
}

recsys_status recsys_export_model(recsys_engine* engine, const char* options, const char* path, recsys_error** error) {
  return guarded(error, [&] {
    store::NewFile file(string_from(path, "path"), store::NewFile::kOverPlainFile);
    file.write(engine::export_model(required(engine, "engine").writer, object_from(options, "options")));
    file.commit();
  });
}

recsys_status recsys_export_model_bytes(recsys_engine* engine, const char* options, char** bytes, uint64_t* size,
                                        recsys_error** error) {
  return guarded(error, [&] {
    cleared(size);
    required(cleared(bytes), "bytes");
    required(size, "size");
    const std::string image = engine::export_model(required(engine, "engine").writer, object_from(options, "options"));
    *bytes = static_cast<char*>(std::malloc(image.size()));
    if (*bytes == nullptr) throw std::bad_alloc();
    *size = image.copy(*bytes, image.size());
  });
}

recsys_status recsys_import_model(recsys_engine* engine, const char* options, const char* path, char** report,
                                  recsys_error** error) {
  return guarded(error, [&] {
    cleared(report);
    engine::Writer& writer = required(engine, "engine").writer;
    give_receipt(
        engine::import_model(writer, object_from(options, "options"), store::read_export(string_from(path, "path"))),
        report);
  });
}

recsys_status recsys_import_model_bytes(recsys_engine* engine, const char* options, const void* bytes, uint64_t size,
                                        char** report, recsys_error** error) {
  return guarded(error, [&] {
    cleared(report);
    const std::string_view image(&required(static_cast<const char*>(bytes), "bytes"), size);
    give_receipt(engine::import_model(required(engine, "engine").writer, object_from(options, "options"), image),
                 report);
  });
}
