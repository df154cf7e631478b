#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "data/ids.hpp"
#include "data/stable_array.hpp"

namespace recsys::data {

/// For each key, such as a user, its events in order of arrival. A list is a chain of chunks that double in size, so an
/// append is O(1) and moves nothing. One writer appends; readers walk at the same time, with no lock.
class EventLists {
 public:
  /// Gives `key` an empty list. Every key needs one before any other use.
  void add_key(uint32_t key) { heads_.make(key); }

  /// `event` is newer than all before it.
  void append(uint32_t key, EventIndex event) {
    std::atomic<uint64_t>& slot = heads_[key];
    auto head = std::bit_cast<Head>(slot.load(std::memory_order_relaxed));
    if (head.free == 0) [[unlikely]] {
      head = extend(head);
    }
    chunk(head.chunk)[head.free--] = event;
    slot.store(std::bit_cast<uint64_t>(head), std::memory_order_release);
  }

  /// Calls `visit(event)` for the key's events below `limit`, newest first, while it returns true.
  template <class Visit>
  void walk(uint32_t key, EventIndex limit, Visit&& visit) const {
    walk_chunks(key, limit, [&](std::span<const EventIndex> events) {
      for (const EventIndex event : events) {
        if (!visit(event)) return false;
      }
      return true;
    });
  }

  uint32_t count(uint32_t key, EventIndex limit) const {
    uint32_t total = 0;
    walk_chunks(key, limit, [&](std::span<const EventIndex> events) {
      total += events.size();
      return true;
    });
    return total;
  }

 private:
  using Words = StableArray<uint32_t>;
  static constexpr uint32_t kSmallestChunk = 4;
  static constexpr uint32_t kChunksPerPage = Words::kRun / kSmallestChunk;
  static constexpr uint16_t kLargestClass = 9;
  static constexpr uint32_t kNoChunk = UINT32_MAX;

  /// The newest chunk. Its first word links to the one before; events fill the rest from the end.
  struct Head {
    uint32_t chunk;       ///< In units of the smallest chunk.
    uint16_t size_class;  ///< 0 while the list is empty.
    uint16_t free;
  };

  static constexpr uint32_t words_in(uint32_t size_class) { return kSmallestChunk << (size_class - 1); }
  const uint32_t* chunk(uint32_t link) const { return &words_[size_t{link} * kSmallestChunk]; }
  uint32_t* chunk(uint32_t link) { return &words_[size_t{link} * kSmallestChunk]; }

  template <class Visit>
  void walk_chunks(uint32_t key, EventIndex limit, Visit&& visit) const {
    const auto head = std::bit_cast<Head>(heads_[key].load(std::memory_order_acquire));
    for (uint32_t link = head.chunk, size_class = head.size_class, first = head.free + 1; size_class != 0; first = 1) {
      const uint32_t* const words = chunk(link);
      const uint32_t size = words_in(size_class);
      while (first < size && words[first] >= limit) ++first;
      if (!visit(std::span(words + first, size - first))) return;
      link = words[0];
      size_class = link == kNoChunk ? 0 : page_classes_[link / kChunksPerPage];
    }
  }

  /// Each page of `words_` is cut into chunks of one size.
  Head extend(Head head) {
    const auto size_class = std::min<uint16_t>(head.size_class + 1, kLargestClass);
    uint32_t& next = next_chunk_[size_class];
    if (next % kChunksPerPage == 0) {
      words_.make(size_t{pages_} * Words::kRun);
      page_classes_.make(pages_) = size_class;
      next = pages_++ * kChunksPerPage;
    }
    const uint32_t link = std::exchange(next, next + words_in(size_class) / kSmallestChunk);
    chunk(link)[0] = head.size_class == 0 ? kNoChunk : head.chunk;
    return {link, size_class, static_cast<uint16_t>(words_in(size_class) - 1)};
  }

  StableArray<std::atomic<uint64_t>> heads_;
  Words words_;
  StableArray<uint8_t> page_classes_;
  alignas(64) std::array<uint32_t, kLargestClass + 1> next_chunk_{};
  uint32_t pages_ = 0;
};

}  // namespace recsys::data
