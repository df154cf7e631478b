#include "data/name_table.hpp"

#include <random>

#include "base/strings.hpp"

namespace recsys::data {

NameTable::NameTable() {
  static const uint64_t process_seed = std::random_device()();
  seed_ = process_seed;
  grow();
}

uint32_t NameTable::find(std::string_view name) const { return find(name, hash_bytes(name, seed_)); }

uint32_t NameTable::find(std::string_view name, uint32_t hash) const {
  const auto slots = slots_.load(std::memory_order_acquire)->flat();
  for (size_t slot = hash;; ++slot) {
    const Entry* const entry = slots[slot & (slots.size() - 1)].load(std::memory_order_acquire);
    if (entry == nullptr) return kMissing;
    if (entry->hash == hash && entry->name() == name) return entry->number;
  }
}

uint32_t NameTable::add(std::string_view name) {
  const uint32_t hash = hash_bytes(name, seed_);
  if (const uint32_t known = find(name, hash); known != kMissing) return known;
  if (size_ >= tables_.back()->rows() / 2) grow();

  auto* const entry = new (arena_.allocate(sizeof(Entry) + name.size() + 1, alignof(Entry)))
      Entry{hash, size_, static_cast<uint32_t>(name.size())};
  char* const bytes = reinterpret_cast<char*>(entry + 1);
  bytes[name.copy(bytes, name.size())] = '\0';
  entries_.make(size_) = entry;
  place(entry, *tables_.back());
  return size_++;
}

void NameTable::place(const Entry* entry, Slots& slots) {
  const size_t mask = slots.rows() - 1;
  size_t slot = entry->hash & mask;
  while (slots.data()[slot].load(std::memory_order_relaxed) != nullptr) slot = (slot + 1) & mask;
  slots.data()[slot].store(entry, std::memory_order_release);
}

void NameTable::grow() {
  Slots& slots = *tables_.emplace_back(std::make_unique<Slots>(tables_.empty() ? 64 : 2 * tables_.back()->rows()));
  for (uint32_t number = 0; number < size_; ++number) place(entries_[number], slots);
  slots_.store(&slots, std::memory_order_release);
}

}  // namespace recsys::data
