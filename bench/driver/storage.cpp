// Durable writes and a reopen: ours, and those of the plainest thing that a host could do with SQLite instead.

#include <sqlite3.h>

#include "driver.hpp"

namespace recsys::bench {
namespace {

using Batch = std::span<const recsys_event>;

/// `write(path, batches)` fills a new file, and `read(path)` opens it again.
template <class Write, class Read>
Json time_storage(const Json& arguments, const std::string& name, Write write, Read read) {
  constexpr size_t kBatch = 10000;
  Input input;
  input.interleave();
  std::vector<Batch> batches;
  for (size_t i = 0; i < input.events.size(); i += kBatch) {
    batches.emplace_back(&input.events[i], std::min(kBatch, input.events.size() - i));
  }
  std::string path = arguments.at("folder").get<std::string>() + "/" + name;
  const double add = best_seconds([&] { write(path += "+", batches); }, 5);
  return {{"add", add}, {"open", best_seconds([&] { read(path); }, 5)}, {"events", input.events.size()}};
}

/// No index, one prepared statement, and the same journal, page size and durability as ours.
class RowTable {
 public:
  RowTable(const std::string& path, const char* sql) {
    check(
        sqlite3_open_v2(path.c_str(), &db_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr));
    execute(
        "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
        "CREATE TABLE IF NOT EXISTS events(user TEXT, item TEXT, type TEXT, time REAL)");
    check(sqlite3_prepare_v2(db_, sql, -1, &statement_, nullptr));
  }
  RowTable(const RowTable&) = delete;
  ~RowTable() {
    sqlite3_finalize(statement_);
    sqlite3_close(db_);
  }

  void insert(Batch events) {
    execute("BEGIN");
    for (const recsys_event& event : events) {
      sqlite3_bind_text(statement_, 1, event.user, -1, SQLITE_STATIC);
      sqlite3_bind_text(statement_, 2, event.item, -1, SQLITE_STATIC);
      sqlite3_bind_text(statement_, 3, event.type, -1, SQLITE_STATIC);
      sqlite3_bind_double(statement_, 4, event.time);
      sqlite3_step(statement_);
      check(sqlite3_reset(statement_));
    }
    execute("COMMIT");
  }

  /// Only fetches the fields, where our reopen also builds every history.
  void read_all() {
    while (sqlite3_step(statement_) == SQLITE_ROW) {
      for (int column = 0; column < 3; ++column) sqlite3_column_text(statement_, column);
      sqlite3_column_double(statement_, 3);
    }
    check(sqlite3_reset(statement_));
  }

 private:
  void execute(const char* sql) { check(sqlite3_exec(db_, sql, nullptr, nullptr, nullptr)); }
  void check(int code) {
    if (code != SQLITE_OK) throw std::runtime_error(sqlite3_errmsg(db_));
  }

  sqlite3* db_ = nullptr;
  sqlite3_stmt* statement_ = nullptr;
};

}  // namespace

Json storage(const Json& arguments) {
  const auto write = [&](const std::string& path, const std::vector<Batch>& batches) {
    const Engine engine = open(path.c_str(), arguments);
    for (const Batch batch : batches) add(engine, batch);
  };
  return time_storage(arguments, "ours", write, [&](const std::string& path) { open(path.c_str(), arguments); });
}

Json sqlite_rows(const Json& arguments) {
  const auto write = [](const std::string& path, const std::vector<Batch>& batches) {
    RowTable table(path, "INSERT INTO events VALUES (?, ?, ?, ?)");
    for (const Batch batch : batches) table.insert(batch);
  };
  return time_storage(arguments, "rows", write,
                      [](const std::string& path) { RowTable(path, "SELECT * FROM events").read_all(); });
}

}  // namespace recsys::bench
