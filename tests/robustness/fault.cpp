#include "fault.hpp"

#include <sqlite3.h>

#include <cstdlib>
#include <new>

namespace recsys::test {
namespace {

thread_local Fault* armed = nullptr;
sqlite3_mem_methods real_memory;

/// SQLite takes an allocator only before its first use.
[[gnu::constructor]] void stand_before_sqlites_allocator() {
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &real_memory);
  sqlite3_mem_methods ours = real_memory;
  ours.xMalloc = [](int size) { return Fault::strikes(Fault::kMemory) ? nullptr : real_memory.xMalloc(size); };
  ours.xRealloc = [](void* old, int size) {
    return Fault::strikes(Fault::kMemory) ? nullptr : real_memory.xRealloc(old, size);
  };
  if (sqlite3_config(SQLITE_CONFIG_MALLOC, &ours) != SQLITE_OK) std::abort();
}

}  // namespace

Fault::Fault(Of what, size_t nth, bool lasts) : what_(what), nth_(nth), lasts_(lasts) { armed = this; }

Fault::~Fault() { armed = nullptr; }

bool Fault::strikes(Of what) {
  if (armed == nullptr || armed->what_ != what) return false;
  ++armed->chances_;
  return armed->nth_ != kNever && (armed->lasts_ ? armed->chances_ >= armed->nth_ : armed->chances_ == armed->nth_);
}

}  // namespace recsys::test

// These stand in for the library's as well.
void* operator new(size_t size, std::align_val_t alignment) {
  using recsys::test::Fault;
  void* memory = nullptr;
  if (Fault::strikes(Fault::kMemory) || posix_memalign(&memory, static_cast<size_t>(alignment), size) != 0) {
    throw std::bad_alloc();
  }
  return memory;
}
void* operator new(size_t size) { return operator new(size, std::align_val_t{alignof(max_align_t)}); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
