#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <string_view>
#include <vector>

#include "compute/memory.hpp"
#include "data/stable_array.hpp"

namespace recsys::data {

/// Names and their numbers. One writer adds; readers look up at the same time, with no lock.
class NameTable {
 public:
  static constexpr uint32_t kMissing = UINT32_MAX;

  NameTable();

  /// A reader may find a name that is newer than its snapshot, and tells so by the number.
  uint32_t find(std::string_view name) const;

  /// The view is NUL-terminated, and lives as long as the table.
  std::string_view name(uint32_t number) const { return entries_[number]->name(); }

  /// For the writer: the name's number, which is the next one if the name is new.
  uint32_t add(std::string_view name);
  /// For the writer: takes the next number for a name that was erased. Its name is empty.
  uint32_t add_nameless();
  /// For the writer: no reader finds this number any more, and adding its name again gives a new one.
  void retire(uint32_t number);
  uint32_t size() const { return size_; }

 private:
  /// The name's bytes follow it, so that a lookup touches one slot and one entry.
  struct Entry {
    uint32_t hash;
    uint32_t number;
    uint32_t length;

    std::string_view name() const { return {reinterpret_cast<const char*>(this + 1), length}; }
  };
  using Slots = compute::Matrix<std::atomic<const Entry*>>;

  uint32_t find(std::string_view name, uint32_t hash) const;
  const Entry* make_entry(std::string_view name, uint32_t hash, uint32_t number);
  void place(const Entry* entry, Slots& slots);
  void grow();

  uint64_t seed_;  ///< Unpredictable, so that no one can choose ids that collide.
  std::atomic<const Slots*> slots_ = nullptr;
  StableArray<const Entry*> entries_;
  /// Outgrown tables stay, since a reader may be inside one. Together they are smaller than the last.
  std::vector<std::unique_ptr<Slots>> tables_;
  std::pmr::monotonic_buffer_resource arena_;
  const Entry* nameless_;  ///< It also fills the slot of a retired name.
  std::vector<bool> is_retired_;
  uint32_t used_slots_ = 0;
  uint32_t size_ = 0;
};

}  // namespace recsys::data
