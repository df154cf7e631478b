// Removing, merging and forgetting; backups; and models on their way from one engine to another.

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "api/convert.hpp"
#include "engine/forgetting.hpp"
#include "engine/shipping.hpp"
#include "store/export_file.hpp"
#include "store/plain_files.hpp"

using namespace recsys;
using namespace recsys::api;

namespace {

engine::Ids ids_from(const char* const* array, uint64_t count, std::string_view name) {
  check_array(static_cast<const void*>(array), count, name);
  return {array, count};
}

std::string string_from(const char* string, std::string_view name) { return &required(string, name); }

}  // namespace

recsys_status recsys_remove_items(recsys_engine* engine, const char* const* items, uint64_t count, char** report,
                                  recsys_error** error) {
  return guarded(error, [&] {
    cleared(report);
    give_receipt(engine::remove_items(required(engine, "engine").writer, ids_from(items, count, "items")), report);
  });
}

recsys_status recsys_merge_users(recsys_engine* engine, const char* const* users, uint64_t count, const char* into,
                                 char** report, recsys_error** error) {
  return guarded(error, [&] {
    cleared(report);
    give_receipt(engine::merge_users(required(engine, "engine").writer, ids_from(users, count, "users"),
                                     string_from(into, "into")),
                 report);
  });
}

recsys_status recsys_forget_users(recsys_engine* engine, const char* const* users, uint64_t count, char** report,
                                  recsys_error** error) {
  return guarded(error, [&] {
    cleared(report);
    give_receipt(engine::forget_users(required(engine, "engine").writer, ids_from(users, count, "users")), report);
  });
}

recsys_status recsys_backup(recsys_engine* engine, const char* path, recsys_error** error) {
  return guarded(error, [&] { required(engine, "engine").writer.back_up(string_from(path, "path")); });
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
