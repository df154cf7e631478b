#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "compute/memory.hpp"
#include "data/history.hpp"

namespace recsys::models {

/// The vectors last worked out from stored histories, in a fixed amount of memory. An entry is for one version of one
/// history, so it cannot go stale. No thread waits: one that meets another at an entry takes it for a miss.
class VectorCache {
 public:
  explicit VectorCache(size_t width) : entries_(kEntries), vectors_(kEntries, width) {}

  bool find(const data::History& history, std::span<float> vector);
  void keep(const data::History& history, std::span<const float> vector);

 private:
  static constexpr size_t kEntries = 16384;

  struct Version {
    data::Visitor visitor;
    size_t event_count = 0;
    data::EventIndex end_of_events = 0;
    uint32_t meaning = 0;

    bool operator==(const Version&) const = default;
  };
  struct Entry {
    std::atomic_flag in_use;
    Version version;
  };

  template <class Use>
  bool with_entry(const data::History& history, Use use);

  std::vector<Entry> entries_;
  compute::Matrix<float> vectors_;
};

}  // namespace recsys::models
