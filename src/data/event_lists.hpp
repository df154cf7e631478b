#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "data/ids.hpp"
#include "data/stable_array.hpp"

namespace recsys::data {

/// For each key, such as a user, its events in order of arrival. A list is a chain of chunks that double in size, so an
/// append is O(1) and moves nothing. One writer appends; readers walk at the same time, with no lock.
class EventLists {
 public:
  /// Gives `key` an empty list. Every key needs one before any other use.
  void add_key(uint32_t key) { heads_.make(key); }

  /// A reader's limit must cut each list in two, so events may come out of order only between two snapshots.
  void append(uint32_t key, EventIndex event) {
    std::atomic<Head>& slot = heads_[key];
    Head head = slot.load(std::memory_order_relaxed);
    if (is_full(head)) [[unlikely]] {
      head = extend(head);
    }
    words_[next_word(head)] = event;
    slot.store(head - kClassCount, std::memory_order_release);
  }

  /// Among many lists, an append is two waits for memory. In a loop of these alone, those waits overlap.
  void prefetch(uint32_t key) const {
    const Head head = heads_[key].load(std::memory_order_relaxed);
    if (head != 0) __builtin_prefetch(&words_[next_word(head)], 1);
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

  /// Appends the same events to `all`.
  void gather(uint32_t key, EventIndex limit, std::vector<EventIndex>& all) const {
    walk_chunks(key, limit, [&](std::span<const EventIndex> events) {
      all.insert(all.end(), events.begin(), events.end());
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
  static constexpr uint32_t kLargestClass = 9;
  static constexpr uint32_t kNoChunk = UINT32_MAX;

  /// A chunk's first word links to the one before, in units of the smallest chunk, and events fill the rest from the
  /// end. Chunks are aligned to their size. So a head is just the next word to fill, times kClassCount, plus the
  /// chunk's size class; it is 0 for an empty list.
  using Head = uint64_t;
  static constexpr uint32_t kClassCount = 16;

  static constexpr uint64_t words_in(uint64_t size_class) { return uint64_t{kSmallestChunk / 2} << size_class; }
  static uint64_t next_word(Head head) { return head / kClassCount; }
  static uint64_t free_words(Head head) { return next_word(head) & (words_in(head % kClassCount) - 1); }
  static bool is_full(Head head) { return free_words(head) == 0; }

  template <class Visit>
  void walk_chunks(uint32_t key, EventIndex limit, Visit&& visit) const {
    Head head = heads_[key].load(std::memory_order_acquire);
    while (head != 0) {
      const std::span chunk(&words_[next_word(head) - free_words(head)], words_in(head % kClassCount));
      auto events = chunk.subspan(free_words(head) + 1);
      while (!events.empty() && events.front() >= limit) events = events.subspan(1);
      if (!visit(events) || chunk[0] == kNoChunk) return;
      head = Head{chunk[0]} * kSmallestChunk * kClassCount + page_classes_[chunk[0] / kChunksPerPage];
    }
  }

  /// Each page of `words_` is cut into chunks of one size.
  [[gnu::noinline]] Head extend(Head full) {
    const uint32_t size_class = std::min<uint32_t>(full % kClassCount + 1, kLargestClass);
    uint64_t& next = next_chunk_[size_class];
    if (next % Words::kRun == 0) {
      page_classes_.make(pages_) = size_class;
      next = pages_ * Words::kRun;
      words_.make(next);
      ++pages_;
    }
    words_[next] = full == 0 ? kNoChunk : next_word(full) / kSmallestChunk;
    next += words_in(size_class);
    return (next - 1) * kClassCount + size_class;
  }

  StableArray<std::atomic<Head>> heads_;
  Words words_;
  StableArray<uint8_t> page_classes_;
  std::array<uint64_t, kLargestClass + 1> next_chunk_{};
  uint64_t pages_ = 0;
};

}  // namespace recsys::data
