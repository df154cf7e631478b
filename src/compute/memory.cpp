#include "compute/memory.hpp"

#include <sys/mman.h>

#include <cstring>
#include <memory>
#include <new>

namespace recsys::compute {
namespace {

constexpr std::align_val_t kAlignment{64};
constexpr size_t kHugePage = size_t{2} << 20;

bool is_mapped(size_t size) { return size >= kHugePage / 2; }

/// Maps one huge page more than needed and trims both ends, since only aligned ranges get huge pages.
void* map_huge(size_t size) {
  size_t space = size + kHugePage;
  void* const mapping = mmap(nullptr, space, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  void* start = mapping;
  std::align(kHugePage, size, start, space);
  if (start != mapping) munmap(mapping, size + kHugePage - space);
  munmap(static_cast<char*>(start) + size, space - size);
  madvise(start, size, MADV_HUGEPAGE);
  return start;
}

}  // namespace

Memory::Memory(size_t size)
    : data_(is_mapped(size) ? map_huge(round_up(size, kHugePage))
                            : std::memset(::operator new(size, kAlignment), 0, size)),
      size_(size) {}

Memory::~Memory() {
  if (is_mapped(size_)) {
    munmap(data_, round_up(size_, kHugePage));
  } else {
    ::operator delete(data_, kAlignment);
  }
}

}  // namespace recsys::compute
