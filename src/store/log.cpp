// Erasing must leave no copy behind. With secure_delete, SQLite zeroes what it frees, but when it moves rows between
// pages, it may leave old copies of them in a page's unused middle. So names and text lie only where it never does
// that:
//   - Rows of the log are appended and never deleted, and a rewritten one needs no more of its page than before.
//   - A part's names and text come after a page's worth of other bytes, and so lie in overflow pages, which never move.

#include "store/log.hpp"

#include <filesystem>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/strings.hpp"
#include "compute/memory.hpp"
#include "store/plain_files.hpp"

namespace recsys::store {
namespace {

/// Its top two bits are fixed, so that SQLite always stores it in 8 bytes.
int64_t checksum(RecordView record) {
  auto sum = static_cast<uint64_t>(record.kind);
  for (const std::string_view bytes : {record.names, record.text, record.numbers}) sum = hash_bytes(bytes, sum);
  return static_cast<int64_t>(sum >> 2 | uint64_t{1} << 62);
}

/// The row starts with kind, checksum, names, text and numbers.
RecordView verified(Connection::Row row) {
  const RecordView record{static_cast<Kind>(row.integer(0)), row.bytes(2), row.bytes(3), row.bytes(4)};
  if (checksum(record) != row.integer(1)) fail(RECSYS_CORRUPT, "", "the file is damaged: a record fails its checksum");
  return record;
}

int64_t spacer_for(RecordView part) {
  const bool has_words = part.names.find_first_not_of('\0') != std::string_view::npos || !part.text.empty();
  return has_words && part.numbers.size() < kPageBytes ? kPageBytes - part.numbers.size() : 0;
}

size_t size_of(RecordView record) { return record.names.size() + record.text.size() + record.numbers.size(); }

/// SQLite keeps a small row whole in its page. Of a row that is so much longer than a number of overflow pages, it
/// keeps the least that it ever does. A row of any other size has to stay as long as it was.
void pad_to_fit(Record& record, RecordView old) {
  constexpr size_t kSmall = 1024;
  constexpr size_t kOverflowBytes = kPageBytes - 4;
  const size_t size = size_of(record);
  if (size <= kSmall && size <= size_of(old)) return;
  const size_t rounded = kSmall + compute::round_up(std::max(size, kSmall) - kSmall, kOverflowBytes);
  if (rounded < size_of(old)) {
    record.numbers.append(rounded - size, '\0');
    return;
  }
  for (const auto& [bytes, room] :
       {std::pair(&record.names, old.names.size()), std::pair(&record.text, old.text.size()),
        std::pair(&record.numbers, old.numbers.size())}) {
    if (bytes->size() > room) fail(RECSYS_CORRUPT, "", "the file is damaged: a record has no room to be erased in");
    bytes->resize(room);
  }
}

}  // namespace

Log::Log(const std::optional<std::string>& path, const Access& access) : connection_(open_file(path, access)) {
  if (path) path_ = std::filesystem::canonical(*path);
}

void Log::back_up(const std::string& path) {
  NewFile copy(path, NewFile::kNowhere);
  std::optional<Connection> own;
  if (path_) own.emplace(open_file(path_, {.read_only = true})).script("PRAGMA query_only = OFF");
  try {
    (own ? *own : connection_).execute("VACUUM INTO CAST(? AS TEXT)", {copy.temporary_path()});
  } catch (const Error& error) {
    fail(error.status, path, "the backup to {} failed: {}", path, error.what());
  }
  copy.commit();
}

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
  connection_.execute(
      "INSERT INTO parts(bundle, kind, checksum, names, text, numbers, spacer) VALUES (?, ?, ?, ?, ?, ?, zeroblob(?))",
      {bundle, static_cast<int64_t>(part.kind), checksum(part), part.names, part.text, part.numbers, spacer_for(part)});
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

void Log::read_parts(BundleId bundle, Kind kind, FunctionRef<void(Address, RecordView)> visit) {
  connection_.each_row(
      "SELECT kind, checksum, names, text, numbers, position FROM parts WHERE bundle = ? AND kind = ? ORDER BY "
      "position",
      {bundle, static_cast<int64_t>(kind)}, [&](Connection::Row row) { visit({row.integer(5), true}, verified(row)); });
}

void Log::drop_bundle(BundleId bundle) {
  connection_.execute("DELETE FROM parts WHERE bundle = ?", {bundle});
  connection_.execute("DELETE FROM bundles WHERE id = ?", {bundle});
}

std::vector<BundleId> Log::staged_bundles() {
  std::vector<BundleId> staged;
  connection_.each_row("SELECT id FROM bundles WHERE staged_at IS NOT NULL", {},
                       [&](Connection::Row row) { staged.push_back(row.integer(0)); });
  return staged;
}

std::vector<Log::Part> Log::parts_of(BundleId bundle, Kind kind) {
  std::vector<Part> parts;
  connection_.each_row(
      "SELECT position, length(names) + length(numbers) FROM parts WHERE bundle = ? AND kind = ? ORDER BY position",
      {bundle, static_cast<int64_t>(kind)},
      [&](Connection::Row row) { parts.push_back({{row.integer(0), true}, static_cast<size_t>(row.integer(1))}); });
  return parts;
}

Record Log::read(Address address) {
  std::optional<Record> record;
  connection_.each_row(address.is_part ? "SELECT kind, checksum, names, text, numbers FROM parts WHERE position = ?"
                                       : "SELECT kind, checksum, names, text, numbers FROM log WHERE position = ?",
                       {int64_t{address.position}}, [&](Connection::Row row) {
                         const RecordView view = verified(row);
                         record = {view.kind, std::string(view.names), std::string(view.text),
                                   std::string(view.numbers)};
                       });
  if (!record) fail(RECSYS_CORRUPT, "", "the file is damaged: a record is missing");
  return std::move(*record);
}

void Log::rewrite(Address address, Record record) {
  const int64_t position = address.position;
  if (address.is_part) {
    connection_.execute(
        "UPDATE parts SET checksum = ?, names = ?, text = ?, numbers = ?, spacer = zeroblob(?) WHERE position = ?",
        {checksum(record), record.names, record.text, record.numbers, spacer_for(record), position});
    return;
  }
  pad_to_fit(record, read(address));
  connection_.execute("UPDATE log SET checksum = ?, names = ?, text = ?, numbers = ? WHERE position = ?",
                      {checksum(record), record.names, record.text, record.numbers, position});
}

void Log::touch(BundleId bundle) {
  if (connection_.integer("UPDATE bundles SET staged_at = ? WHERE id = ? RETURNING 1", {unix_now(), bundle}) == 0) {
    fail(RECSYS_NOT_FOUND, "", "this load lay idle for more than a day, and was discarded; begin it again");
  }
}

}  // namespace recsys::store
