#include "compute/memory.hpp"

#include <sys/mman.h>

#include <cstring>
#include <memory>
#include <new>

#include "base/immortal.hpp"
#include "compute/pages.hpp"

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

void* allocate(size_t size) {
  return is_mapped(size) ? map_huge(round_up(size, kHugePage)) : ::operator new(size, kAlignment);
}

void deallocate(void* data, size_t size) {
  if (is_mapped(size)) {
    munmap(data, round_up(size, kHugePage));
  } else {
    ::operator delete(data, kAlignment);
  }
}

class HugePages final : public std::pmr::memory_resource {
  void* do_allocate(size_t size, size_t /*alignment*/) override { return compute::allocate(size); }
  void do_deallocate(void* data, size_t size, size_t /*alignment*/) override { compute::deallocate(data, size); }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace

Memory::Memory(size_t size) : data_(allocate(size)), size_(size) {
  if (!is_mapped(size)) std::memset(data_, 0, size);
}

Memory::~Memory() { deallocate(data_, size_); }

std::pmr::memory_resource* huge_pages() {
  static auto& resource = immortal(HugePages());
  return &resource;
}

}  // namespace recsys::compute
