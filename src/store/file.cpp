#include "store/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <thread>

#include "base/clock.hpp"
#include "base/error.hpp"

namespace recsys::store {
namespace {

constexpr int64_t kApplicationId = 0x52656353;  // "RecS"

constexpr std::array<Migration, 1> kMigrations{R"(
CREATE TABLE log(
  position INTEGER PRIMARY KEY,
  kind INTEGER NOT NULL, checksum INTEGER NOT NULL, names BLOB NOT NULL, text BLOB NOT NULL, numbers BLOB NOT NULL);
CREATE TABLE bundles(id INTEGER PRIMARY KEY AUTOINCREMENT, staged_at REAL, key BLOB UNIQUE);
CREATE TABLE parts(
  position INTEGER PRIMARY KEY, bundle INTEGER NOT NULL, kind INTEGER NOT NULL, checksum INTEGER NOT NULL,
  numbers BLOB NOT NULL, spacer BLOB NOT NULL, names BLOB NOT NULL, text BLOB NOT NULL);
CREATE INDEX parts_by_bundle ON parts(bundle);
)"};

std::filesystem::path find_or_create(const std::string& path, const Access& access) {
  if (path.empty()) fail(RECSYS_INVALID_ARGUMENT, "path", "the path is empty; for an engine in memory, give no path");
  if (access.create && !access.read_only) {
    // The file will hold people's histories, so it is private to its owner. SQLite gives the WAL the same mode.
    // Not open(): closing a descriptor drops every lock that this process has on the file.
    if (const int cause = mknod(path.c_str(), S_IFREG | 0600, 0) == 0 ? 0 : errno; cause != 0 && cause != EEXIST) {
      fail(RECSYS_IO, path, "{} cannot be created: {}", path, std::generic_category().message(cause));
    }
  }
  std::error_code cause;
  const std::filesystem::path found = std::filesystem::canonical(path, cause);
  if (cause) {
    fail(cause == std::errc::no_such_file_or_directory ? RECSYS_NOT_FOUND : RECSYS_IO, path, "{} cannot be opened: {}",
         path, cause.message());
  }
  // SQLite would take a file of one byte for an empty one.
  if (!std::filesystem::is_regular_file(found) || std::filesystem::file_size(found) == 1) {
    fail(RECSYS_FOREIGN_FILE, path, "{} is not a recsys file", path);
  }
  return found;
}

/// The name to give SQLite, which reads a meaning into ":memory:" and "file:..." but not into an absolute path.
std::string address_of(const std::filesystem::path& file, const Access& access) {
  const auto is_writable = [](const std::string& path) {
    return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0;
  };
  const bool has_wal = std::filesystem::exists(file.string() + "-wal");
  if (is_writable(file) && (has_wal || is_writable(file.parent_path()))) return file;
  if (!access.read_only) {
    fail(RECSYS_READ_ONLY, file.string(), "{} or its folder is write-protected; to read it, open it with \"read_only\"",
         file.string());
  }
  if (has_wal) return file;
  // Otherwise SQLite would try to create the WAL, and fail or leave one that the file's owner cannot write.
  std::string uri = "file:";
  for (const char byte : file.string()) uri += fmt::format("%{:02X}", static_cast<uint8_t>(byte));
  return uri + "?immutable=1";
}

/// 0 for a database that holds nothing yet. Refuses any other that is not ours, or is newer than `newest`.
int64_t format_of(Connection& connection, const std::string& path, int64_t newest) {
  const int64_t application = connection.integer("PRAGMA application_id");
  const int64_t version = connection.integer("PRAGMA user_version");
  if (application == 0 && version == 0 && connection.integer("SELECT count(*) FROM sqlite_master") == 0) return 0;
  if (application != kApplicationId || version < 1) {
    fail(RECSYS_FOREIGN_FILE, path, "{} is not a recsys file: it is another program's SQLite database", path);
  }
  if (version > newest) {
    fail(RECSYS_FOREIGN_FILE, path, "{} has format {}, from a newer recsys; this one reads up to format {}", path,
         version, newest);
  }
  return version;
}

/// SQLite does not wait for its lock here, and engines that start together on a new file all ask for it.
void switch_to_wal(Connection& connection, double busy_timeout) {
  for (const Stopwatch waited;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    try {
      // Unless it is set again, the cache keeps its number of pages, which are now four times as large.
      connection.script(
          fmt::format("PRAGMA page_size = {}; PRAGMA cache_size = -2000; PRAGMA journal_mode = WAL", kPageBytes));
      return;
    } catch (const Error& error) {
      if (error.status != RECSYS_BUSY || waited.seconds() > busy_timeout) throw;
    }
  }
}

}  // namespace

std::span<const Migration> migrations() { return kMigrations; }

Connection open_file(const std::optional<std::string>& path, const Access& access, std::span<const Migration> steps) {
  const int64_t newest = std::ssize(steps);
  const std::string name = path.value_or(":memory:");
  Connection connection(name, path ? address_of(find_or_create(*path, access), access) : name);
  connection.set_busy_timeout(access.busy_timeout);
  const int64_t format = [&] {
    const Transaction reading(connection, Transaction::kRead);
    return format_of(connection, name, newest);
  }();
  if (format == 0 && (access.read_only || !access.create)) {
    fail(RECSYS_FOREIGN_FILE, name, "{} is not a recsys file: it is empty", name);
  }
  if (format < newest && access.read_only) {
    fail(RECSYS_READ_ONLY, name, "{} has the older format {}; open it once without \"read_only\" to bring it up to {}",
         name, format, newest);
  }
  connection.checkpoint_on_close();
  if (access.read_only) {
    // Not SQLITE_OPEN_READONLY, with which the last to close leaves the WAL and its index behind.
    connection.script("PRAGMA query_only = ON");
    return connection;
  }

  switch_to_wal(connection, access.busy_timeout);
  connection.script("PRAGMA secure_delete = ON");
  if (format < newest) {
    Transaction migrating(connection, Transaction::kWrite);
    // Another engine may have been first.
    for (const Migration step : steps.subspan(format_of(connection, name, newest)))
      connection.script(std::string(step));
    connection.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, newest));
    migrating.commit();
  }
  return connection;
}

}  // namespace recsys::store
