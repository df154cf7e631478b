#include "store/plain_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "base/error.hpp"
#include "compute/machine.hpp"

namespace recsys::store {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_be(std::string_view done, const std::string& path, int cause) {
  fail(cause == ENOENT ? RECSYS_NOT_FOUND : RECSYS_IO, path, "{} cannot be {}: {}", path, done,
       std::generic_category().message(cause));
}

fs::path resolve(const std::string& path) {
  if (path.empty()) fail(RECSYS_INVALID_ARGUMENT, "path", "the path is empty");
  std::error_code cause;
  fs::path resolved = fs::absolute(path, cause);
  if (!cause) resolved = fs::weakly_canonical(resolved, cause);
  if (cause) cannot_be("opened", path, cause.value());
  return resolved;
}

bool is_there(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

/// It is told by its name, since closing a descriptor would drop every lock that this process has on it.
bool belongs_to_open_database(const std::string& path) {
  const bool is_companion = path.ends_with("-wal") || path.ends_with("-shm");
  return is_there(path + "-wal") || (is_companion && is_there(path.substr(0, path.size() - 4)));
}

}  // namespace

NewFile::NewFile(const std::string& path, Over over)
    : name_(path), target_(resolve(path)), temporary_(target_.string() + ".XXXXXX") {
  constexpr std::string_view kDatabaseMagic = "SQLite format 3";
  const bool exists = is_there(target_);
  if (exists && (over == kNowhere || !fs::is_regular_file(target_))) {
    fail(RECSYS_INVALID_ARGUMENT, path, "{} exists already", path);
  }
  if (belongs_to_open_database(target_) || (exists && read_plain_file(path, kDatabaseMagic.size()) == kDatabaseMagic)) {
    fail(RECSYS_INVALID_ARGUMENT, path, "{} belongs to a database, and is not written over", path);
  }
  descriptor_ = mkostemp(temporary_.data(), O_CLOEXEC);
  if (descriptor_ < 0) cannot_be("created", path, errno);
}

NewFile::~NewFile() {
  close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void NewFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) cannot_be("written", name_, errno);
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void NewFile::commit() {
  const fs::path folder = target_.parent_path();
  if (fsync(descriptor_) != 0 || rename(temporary_.c_str(), target_.c_str()) != 0) cannot_be("written", name_, errno);
  temporary_.clear();
  // As SQLite does, this passes over a folder that cannot be synced.
  if (const int opened = open(folder.c_str(), O_RDONLY | O_CLOEXEC); opened >= 0) {
    fsync(opened);
    close(opened);
  }
}

std::string read_plain_file(const std::string& path, size_t most) {
  const fs::path file = resolve(path);
  if (!is_there(file)) cannot_be("read", path, errno);
  if (belongs_to_open_database(file) || !fs::is_regular_file(file)) {
    fail(RECSYS_FOREIGN_FILE, path, "{} is not an exported model", path);
  }
  const size_t size = std::min<size_t>(most, fs::file_size(file));
  if (size > compute::usable_memory()) fail(RECSYS_TOO_LARGE, path, "{} is larger than this machine's memory", path);
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::fopen(file.c_str(), "rbe"), std::fclose);
  if (!stream) cannot_be("read", path, errno);
  std::string bytes(size, '\0');
  bytes.resize(std::fread(bytes.data(), 1, size, stream.get()));
  if (std::ferror(stream.get()) != 0) cannot_be("read", path, errno);
  return bytes;
}

}  // namespace recsys::store
