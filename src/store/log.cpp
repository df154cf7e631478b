#include "store/log.hpp"

#include <vector>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/strings.hpp"

namespace recsys::store {
namespace {

int64_t checksum(RecordView record) {
  auto sum = static_cast<uint64_t>(record.kind);
  for (const std::string_view bytes : {record.names, record.text, record.numbers}) sum = hash_bytes(bytes, sum);
  return static_cast<int64_t>(sum);
}

/// The row starts with kind, checksum, names, text and numbers.
RecordView verified(Connection::Row row) {
  const RecordView record{static_cast<Kind>(row.integer(0)), row.bytes(2), row.bytes(3), row.bytes(4)};
  if (checksum(record) != row.integer(1)) fail(RECSYS_CORRUPT, "", "the file is damaged: a record fails its checksum");
  return record;
}

}  // namespace

void Log::append(RecordView record) {
  connection_.execute("INSERT INTO log(kind, checksum, names, text, numbers) VALUES (?, ?, ?, ?, ?)",
                      {static_cast<int64_t>(record.kind), checksum(record), record.names, record.text, record.numbers});
}

void Log::read_after(int64_t position, FunctionRef<void(int64_t, RecordView)> visit) {
  connection_.each_row(
      "SELECT kind, checksum, names, text, numbers, position FROM log WHERE position > ? ORDER BY position", {position},
      [&](Connection::Row row) { visit(row.integer(5), verified(row)); });
}

BundleId Log::begin_bundle() {
  std::vector<BundleId> abandoned;
  connection_.each_row("SELECT id FROM bundles WHERE staged_at < ?", {unix_now() - kSecondsPerDay},
                       [&](Connection::Row row) { abandoned.push_back(row.integer(0)); });
  for (const BundleId bundle : abandoned) drop_bundle(bundle);
  connection_.execute("INSERT INTO bundles(staged_at) VALUES (?)", {unix_now()});
  return connection_.last_rowid();
}

void Log::add_part(BundleId bundle, RecordView part) {
  touch(bundle);
  connection_.execute("INSERT INTO parts(bundle, kind, checksum, names, text, numbers) VALUES (?, ?, ?, ?, ?, ?)",
                      {bundle, static_cast<int64_t>(part.kind), checksum(part), part.names, part.text, part.numbers});
}

void Log::seal_bundle(BundleId bundle, std::string_view key) {
  touch(bundle);
  connection_.execute("UPDATE bundles SET staged_at = NULL, key = nullif(?, x'') WHERE id = ?", {key, bundle});
}

bool Log::has_bundle(std::string_view key) {
  return connection_.integer("SELECT count(*) FROM bundles WHERE key = ?", {key}) != 0;
}

bool Log::is_staged(BundleId bundle) {
  return connection_.integer("SELECT count(staged_at) FROM bundles WHERE id = ?", {bundle}) != 0;
}

void Log::read_parts(BundleId bundle, FunctionRef<void(RecordView)> visit) {
  connection_.each_row("SELECT kind, checksum, names, text, numbers FROM parts WHERE bundle = ? ORDER BY position",
                       {bundle}, [&](Connection::Row row) { visit(verified(row)); });
}

void Log::drop_bundle(BundleId bundle) {
  connection_.execute("DELETE FROM parts WHERE bundle = ?", {bundle});
  connection_.execute("DELETE FROM bundles WHERE id = ?", {bundle});
}

void Log::touch(BundleId bundle) {
  if (connection_.integer("UPDATE bundles SET staged_at = ? WHERE id = ? RETURNING 1", {unix_now(), bundle}) == 0) {
    fail(RECSYS_NOT_FOUND, "", "this load lay idle for more than a day, and was discarded; begin it again");
  }
}

}  // namespace recsys::store
