#include "store/sqlite.hpp"

#include <sqlite3.h>

#include <system_error>

#include "base/error.hpp"
#include "compute/fork.hpp"
#include "store/inheritance.hpp"

namespace recsys::store {
namespace {

using compute::ForkDelay;

/// For each call of SQLite that may allocate or touch the file, and so take one of its process-wide locks.
template <class Function, class... Args>
auto call(Function function, Args... args) {
  const ForkDelay delay;
  return function(args...);
}

int reset(sqlite3_stmt* statement) { return call(sqlite3_reset, statement); }

int bind(sqlite3_stmt* statement, int place, int64_t value) { return sqlite3_bind_int64(statement, place, value); }
int bind(sqlite3_stmt* statement, int place, double value) { return sqlite3_bind_double(statement, place, value); }
int bind(sqlite3_stmt* statement, int place, std::string_view value) {
  return sqlite3_bind_blob64(statement, place, value.empty() ? "" : value.data(), value.size(), SQLITE_STATIC);
}

}  // namespace

int64_t Connection::Row::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Connection::Row::bytes(int column) const {
  const auto* const data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

void Connection::Close::operator()(sqlite3* connection) const {
  const ForkDelay delay;
  strike_off(connection);
  sqlite3_close(connection);
}

void Connection::Close::operator()(sqlite3_stmt* statement) const { call(sqlite3_finalize, statement); }

Connection::Connection(std::string path, const std::string& address) : path_(std::move(path)) {
  constexpr int kFlags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
  sqlite3* opened = nullptr;
  watch_for_heirs();
  check(call([&] {
    const int code = sqlite3_open_v2(address.c_str(), &opened, kFlags, nullptr);
    connection_.reset(opened);
    if (code == SQLITE_OK) enrol(opened);
    return code;
  }));
  // SQLite's own handler would hold up a fork, and backs off to a tenth of a second, so that busy writers starve
  // others.
  const auto wait = [](void* state, int tries) {
    Patience& patience = *static_cast<Patience*>(state);
    if (tries == 0) patience.waited = {};
    if (patience.waited.seconds() >= patience.seconds) return 0;
    ForkDelay::sleep_briefly();
    return 1;
  };
  sqlite3_busy_handler(opened, wait, patience_.get());
  sqlite3_db_config(opened, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  // The file may come from anyone: let its schema run nothing.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
}

void Connection::script(const std::string& sql) {
  finish_rollback();
  check(call(sqlite3_exec, connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Connection::each_row(const char* sql, Parameters parameters, FunctionRef<void(Row)> visit) {
  finish_rollback();
  auto& prepared = statements_[sql];
  if (!prepared) {
    sqlite3_stmt* fresh = nullptr;
    check(call(sqlite3_prepare_v3, connection_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &fresh, nullptr));
    prepared.reset(fresh);
  }
  sqlite3_stmt* const statement = prepared.get();
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> running(statement, reset);
  int place = 0;
  for (const auto& parameter : parameters) {
    check(std::visit([&](auto value) { return store::bind(statement, ++place, value); }, parameter));
  }
  int code = SQLITE_OK;
  while ((code = call(sqlite3_step, statement)) == SQLITE_ROW) visit(Row(statement));
  if (code != SQLITE_DONE) check(code);
}

void Connection::execute(const char* sql, Parameters parameters) {
  each_row(sql, parameters, [](Row) {});
}

int64_t Connection::integer(const char* sql, Parameters parameters) {
  int64_t value = 0;
  each_row(sql, parameters, [&](Row row) { value = row.integer(0); });
  return value;
}

int64_t Connection::last_rowid() const { return sqlite3_last_insert_rowid(connection_.get()); }

void Connection::begin(bool to_write) {
  if (has_sync_ != wants_sync_) {
    has_sync_.reset();
    script(wants_sync_ ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    has_sync_ = wants_sync_;
  }
  execute(to_write ? "BEGIN IMMEDIATE" : "BEGIN");
}

void Connection::rollback() noexcept {
  const auto is_open = [&] { return sqlite3_get_autocommit(connection_.get()) == 0; };
  if (is_open()) call(sqlite3_exec, connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  owes_rollback_ = is_open();  // Even that statement needs memory.
}

void Connection::finish_rollback() {
  if (owes_rollback_) rollback();
  if (owes_rollback_) throw std::bad_alloc();
}

void Connection::checkpoint_on_close() {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
}

void Connection::check(int code) const {
  if (code == SQLITE_OK) return;
  const char* const cause = call(sqlite3_errmsg, connection_.get());
  switch (code) {
    case SQLITE_NOMEM:
      throw std::bad_alloc();
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      fail(RECSYS_BUSY, path_, "{} was held by another engine for longer than \"busy_timeout\"", path_);
    case SQLITE_READONLY:
      fail(RECSYS_READ_ONLY, path_, "{} cannot be written: it is read-only, or was opened so", path_);
    case SQLITE_NOTADB:
      fail(RECSYS_FOREIGN_FILE, path_, "{} is not a recsys file", path_);
    case SQLITE_CORRUPT:
    case SQLITE_ERROR:  // Our statements are right for our schema.
      fail(RECSYS_CORRUPT, path_, "{} is damaged: {}", path_, cause);
    default:
      const int system_code = sqlite3_system_errno(connection_.get());
      fail(RECSYS_IO, path_, "{}: {}{}", path_, cause,
           system_code != 0 ? " (" + std::generic_category().message(system_code) + ")" : "");
  }
}

}  // namespace recsys::store
