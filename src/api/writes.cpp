// Events, items and users: going in, being taken out, and read back through cursors.

#include <memory>
#include <nlohmann/json.hpp>

#include "api/convert.hpp"
#include "engine/cursor.hpp"
#include "engine/forgetting.hpp"
#include "engine/import.hpp"

using namespace recsys;
using namespace recsys::api;

struct recsys_import {
  std::shared_ptr<recsys_engine> owner;
  engine::Import load;
};

struct recsys_cursor : engine::Cursor {
  using Cursor::Cursor;
};

namespace {

recsys_status put(recsys_engine* engine, data::Space space, const recsys_attributes* rows, uint64_t count,
                  uint64_t row_size, recsys_error** error) {
  return guarded(error, [&] {
    with_rows(rows, count, row_size, "rows",
              [&](auto converted) { engine::put_attributes(required(engine, "engine").writer, space, converted); });
  });
}

}  // namespace

recsys_status recsys_add_events(recsys_engine* engine, const recsys_event* events, uint64_t count, uint64_t event_size,
                                uint64_t* skipped, recsys_error** error) {
  return guarded(error, [&] {
    cleared(skipped);
    with_rows(events, count, event_size, "events", [&](auto converted) {
      const uint64_t replays = engine::add_events(required(engine, "engine").writer, converted);
      if (skipped != nullptr) *skipped = replays;
    });
  });
}

recsys_status recsys_import_begin(recsys_engine* engine, const char* options, recsys_import** import,
                                  recsys_error** error) {
  return guarded(error, [&] {
    recsys_import*& begun = required(cleared(import), "import");
    begun = new recsys_import{required(engine, "engine").self, {engine->writer, object_from(options, "options")}};
  });
}

recsys_status recsys_import_append(recsys_import* import, const recsys_event* events, uint64_t count,
                                   uint64_t event_size, recsys_error** error) {
  return guarded(error, [&] {
    with_rows(events, count, event_size, "events",
              [&](auto converted) { required(import, "import").load.append(converted); });
  });
}

recsys_status recsys_import_commit(recsys_import* import, char** report, recsys_error** error) {
  const std::unique_ptr<recsys_import> owned(import);
  return guarded(error, [&] {
    cleared(report);
    give_receipt(required(import, "import").load.commit(), report);
  });
}

void recsys_import_abort(recsys_import* import) { delete import; }

recsys_status recsys_put_items(recsys_engine* engine, const recsys_attributes* rows, uint64_t count, uint64_t row_size,
                               recsys_error** error) {
  return put(engine, data::kItems, rows, count, row_size, error);
}

recsys_status recsys_put_users(recsys_engine* engine, const recsys_attributes* rows, uint64_t count, uint64_t row_size,
                               recsys_error** error) {
  return put(engine, data::kUsers, rows, count, row_size, error);
}

recsys_status recsys_scan(recsys_engine* engine, const char* options, recsys_cursor** cursor, recsys_error** error) {
  return guarded(error, [&] {
    recsys_cursor*& opened = required(cleared(cursor), "cursor");
    opened = new recsys_cursor(required(engine, "engine").writer.state()->data, object_from(options, "options"));
  });
}

recsys_status recsys_cursor_next(recsys_cursor* cursor, uint64_t count, char** rows, recsys_error** error) {
  return guarded(error, [&] {
    required(cleared(rows), "rows");
    if (count == 0) fail(RECSYS_INVALID_ARGUMENT, "count", "count is 0, so the rows could not be told from the end");
    give_text(required(cursor, "cursor").next(count), rows);
  });
}

void recsys_cursor_free(recsys_cursor* cursor) { delete cursor; }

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
