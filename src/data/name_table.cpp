#include "data/name_table.hpp"

#include <random>

#include "base/strings.hpp"
#include "compute/pages.hpp"

namespace recsys::data {

NameTable::NameTable() : arena_(compute::huge_pages()) {
  static const uint64_t process_seed = std::random_device()();
  seed_ = process_seed;
  nameless_ = make_entry("", 0, kMissing);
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
  if (used_slots_ >= tables_.back()->rows() / 2) grow();
  place(entries_.make(size_) = make_entry(name, hash, size_), *tables_.back());
  return size_++;
}

uint32_t NameTable::add_nameless() {
  entries_.make(size_) = nameless_;
  return size_++;
}

void NameTable::retire(uint32_t number) {
  is_retired_.resize(size_);
  const Entry* const entry = entries_[number];
  if (entry == nameless_ || is_retired_[number]) return;
  is_retired_[number] = true;
  const auto slots = tables_.back()->flat();
  size_t slot = entry->hash;
  while (slots[slot & (slots.size() - 1)].load(std::memory_order_relaxed) != entry) ++slot;
  slots[slot & (slots.size() - 1)].store(nameless_, std::memory_order_release);
}

const NameTable::Entry* NameTable::make_entry(std::string_view name, uint32_t hash, uint32_t number) {
  auto* const entry = new (arena_.allocate(sizeof(Entry) + name.size() + 1, alignof(Entry)))
      Entry{hash, number, static_cast<uint32_t>(name.size())};
  char* const bytes = reinterpret_cast<char*>(entry + 1);
  bytes[name.copy(bytes, name.size())] = '\0';
  return entry;
}

void NameTable::place(const Entry* entry, Slots& slots) {
  const size_t mask = slots.rows() - 1;
  size_t slot = entry->hash & mask;
  while (slots.data()[slot].load(std::memory_order_relaxed) != nullptr) slot = (slot + 1) & mask;
  slots.data()[slot].store(entry, std::memory_order_release);
  ++used_slots_;
}

void NameTable::grow() {
  Slots& slots = *tables_.emplace_back(std::make_unique<Slots>(tables_.empty() ? 64 : 2 * tables_.back()->rows()));
  used_slots_ = 0;
  for (uint32_t number = 0; number < size_; ++number) {
    const bool is_retired = number < is_retired_.size() && is_retired_[number];
    if (entries_[number] != nameless_ && !is_retired) place(entries_[number], slots);
  }
  slots_.store(&slots, std::memory_order_release);
}

}  // namespace recsys::data
