#include "store/inheritance.hpp"

#include <pthread.h>
#include <sqlite3.h>

#include <mutex>
#include <new>
#include <vector>

#include "base/immortal.hpp"
#include "compute/fork.hpp"

namespace recsys::store {
namespace {

std::mutex enrolling;
std::vector<sqlite3*>* open_connections = nullptr;

/// Not sqlite3_close, which would roll the parent's transaction back in the memory that they share.
void let_go(sqlite3* connection) {
  for (const int which : {SQLITE_FCNTL_JOURNAL_POINTER, SQLITE_FCNTL_FILE_POINTER}) {
    sqlite3_file* file = nullptr;
    sqlite3_file_control(connection, "main", which, static_cast<void*>(&file));
    if (file == nullptr || file->pMethods == nullptr) continue;
    if (which == SQLITE_FCNTL_FILE_POINTER) file->pMethods->xShmUnmap(file, 0);
    file->pMethods->xClose(file);
  }
}

/// Letting go takes these two, and the host's own threads may be using SQLite as well.
void with_shared_locks(void (*change)(sqlite3_mutex*)) {
  for (const int lock : {SQLITE_MUTEX_STATIC_VFS1, SQLITE_MUTEX_STATIC_MEM}) change(sqlite3_mutex_alloc(lock));
}

void before_fork() {
  compute::ForkDelay::pause_all();
  with_shared_locks(sqlite3_mutex_enter);
}

void in_parent() {
  with_shared_locks(sqlite3_mutex_leave);
  compute::ForkDelay::resume_all();
}

void in_child() {
  with_shared_locks(sqlite3_mutex_leave);
  for (sqlite3* const connection : *open_connections) let_go(connection);
  open_connections->clear();
}

}  // namespace

void watch_for_heirs() {
  static std::once_flag once;
  std::call_once(once, [] {
    open_connections = &immortal(std::vector<sqlite3*>());
    if (pthread_atfork(before_fork, in_parent, in_child) != 0) throw std::bad_alloc();
  });
}

void enrol(sqlite3* connection) {
  const std::scoped_lock lock(enrolling);
  open_connections->push_back(connection);
}

void strike_off(sqlite3* connection) {
  const std::scoped_lock lock(enrolling);
  std::erase(*open_connections, connection);
}

}  // namespace recsys::store
