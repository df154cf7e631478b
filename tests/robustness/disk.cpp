#include "disk.hpp"

#include <sqlite3.h>

#include <new>

namespace recsys::test {
namespace {

using enum Disk::Request::Kind;

std::function<int(const Disk::Request&)> listener;
sqlite3_vfs* real_vfs = nullptr;
sqlite3_vfs our_vfs;

/// It lies after the real file's struct.
struct Tail {
  const char* path;
  const sqlite3_io_methods* real;
  sqlite3_io_methods ours;
};

Tail& tail_of(sqlite3_file* file) {
  return *reinterpret_cast<Tail*>(reinterpret_cast<char*>(file) + real_vfs->szOsFile);
}

int tell(sqlite3_file* file, Disk::Request::Kind kind, int64_t offset = 0, std::string_view bytes = {}) {
  return listener({kind, tail_of(file).path, offset, bytes});
}

void overhear(sqlite3_io_methods& methods) {
  methods.xRead = [](sqlite3_file* file, void* bytes, int size, sqlite3_int64 offset) {
    const int fault = tell(file, kRead);
    return fault != 0 ? fault : tail_of(file).real->xRead(file, bytes, size, offset);
  };
  methods.xWrite = [](sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
    const int fault = tell(file, kWrite, offset, {static_cast<const char*>(bytes), static_cast<size_t>(size)});
    // A write that fails has done half its work.
    const int result = tail_of(file).real->xWrite(file, bytes, fault != 0 ? size / 2 : size, offset);
    return fault != 0 ? fault : result;
  };
  methods.xTruncate = [](sqlite3_file* file, sqlite3_int64 size) {
    const int fault = tell(file, kTruncate, size);
    return fault != 0 ? fault : tail_of(file).real->xTruncate(file, size);
  };
  methods.xSync = [](sqlite3_file* file, int) { return tell(file, kSync); };
  if (methods.xShmMap == nullptr) return;
  methods.xShmMap = [](sqlite3_file* file, int page, int size, int extends, void volatile** memory) {
    const int fault = tell(file, kMap);
    return fault != 0 ? fault : tail_of(file).real->xShmMap(file, page, size, extends, memory);
  };
}

int open(sqlite3_vfs*, const char* name, sqlite3_file* file, int flags, int* flags_out) {
  const char* const path = name != nullptr ? name : "";
  file->pMethods = nullptr;
  if (const int fault = listener({kOpen, path})) return fault;
  if (const int result = real_vfs->xOpen(real_vfs, name, file, flags, flags_out)) return result;
  Tail& tail = *new (&tail_of(file)) Tail{path, file->pMethods, *file->pMethods};
  overhear(tail.ours);
  file->pMethods = &tail.ours;
  return SQLITE_OK;
}

int remove(sqlite3_vfs*, const char* path, int) {
  const int fault = listener({kDelete, path});
  return fault != 0 ? fault : real_vfs->xDelete(real_vfs, path, 0);
}

}  // namespace

Disk::Disk(std::function<int(const Request&)> hear) {
  listener = std::move(hear);
  real_vfs = sqlite3_vfs_find(nullptr);
  our_vfs = *real_vfs;
  our_vfs.zName = "overheard";
  our_vfs.szOsFile += sizeof(Tail);
  our_vfs.xOpen = open;
  our_vfs.xDelete = remove;
  sqlite3_vfs_register(&our_vfs, 1);
}

Disk::~Disk() {
  sqlite3_vfs_unregister(&our_vfs);
  sqlite3_vfs_register(real_vfs, 1);
}

}  // namespace recsys::test
