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
    if (head.free == 0) [[unlikely]] {
      head = extend(head);
    }
    words_[head.next_word()] = event;
    --head.free;
    slot.store(head, std::memory_order_release);
  }

  /// Among many lists, any use of one begins with two waits for memory. In a loop of these alone, those waits overlap.
  void prefetch(uint32_t key) const {
    const Head head = heads_[key].load(std::memory_order_acquire);
    if (head.chunks != 0) __builtin_prefetch(&words_[head.next_word()]);
  }

  /// Calls `visit(event)` for the key's events below `limit`, newest first, while it returns true.
  template <class Visit>
  void walk(uint32_t key, EventIndex limit, Visit&& visit) const {
    for_each_chunk(heads_[key].load(std::memory_order_acquire), [&](Events events) {
      for (const EventIndex event : below(limit, events)) {
        if (!visit(event)) return false;
      }
      return true;
    });
  }

  /// Appends the same events to `all`.
  void gather(uint32_t key, EventIndex limit, std::vector<EventIndex>& all) const {
    for_each_chunk(heads_[key].load(std::memory_order_acquire), [&](Events events) {
      all.insert(all.end(), below(limit, events).begin(), events.end());
      return true;
    });
  }

  /// How many a walk would visit. It reads only the events from `limit` on, and one more.
  uint32_t count(uint32_t key, EventIndex limit) const {
    const Head head = heads_[key].load(std::memory_order_acquire);
    uint64_t total = capacity(head.chunks) - head.free;
    for_each_chunk(head, [&](Events events) {
      const Events earlier = below(limit, events);
      total -= events.size() - earlier.size();
      return earlier.empty();
    });
    return total;
  }

 private:
  using Events = std::span<const EventIndex>;
  using Words = StableArray<uint32_t>;
  static constexpr uint32_t kSmallestChunk = 4;
  static constexpr uint64_t kLargestClass = 9;

  /// A chunk's first word links to the one before, and events fill the rest from the end. A list's nth chunk is of size
  /// class n, up to the largest. An empty list's head is all zeros.
  struct Head {
    uint64_t first_word() const { return uint64_t{newest} * kSmallestChunk; }
    uint64_t next_word() const { return first_word() + free; }

    uint64_t free : 10;  ///< Places left in the newest chunk.
    uint64_t chunks : 22;
    uint64_t newest : 32;  ///< Where that chunk lies, in units of the smallest.
  };

  static uint64_t class_of(uint64_t nth) { return std::min(nth, kLargestClass); }
  static uint64_t words_in(uint64_t nth) { return uint64_t{kSmallestChunk / 2} << class_of(nth); }
  /// The events that a list's first `n` chunks hold.
  static uint64_t capacity(uint64_t n) { return (2 + n - class_of(n)) * words_in(n) - kSmallestChunk - n; }

  static Events below(EventIndex limit, Events events) {
    while (!events.empty() && events.front() >= limit) events = events.subspan(1);
    return events;
  }

  template <class Visit>
  void for_each_chunk(Head head, Visit&& visit) const {
    while (head.chunks != 0) {
      const Events chunk(&words_[head.first_word()], words_in(head.chunks));
      if (!visit(chunk.subspan(head.free + 1))) return;
      head = {.chunks = head.chunks - 1U, .newest = chunk[0]};
    }
  }

  /// Each page of `words_` is cut into chunks of one size.
  [[gnu::noinline]] Head extend(Head full) {
    const uint64_t nth = full.chunks + 1;
    uint64_t& next = next_chunk_[class_of(nth)];
    if (next % Words::kRun == 0) {
      next = pages_ * Words::kRun;
      words_.make(next);
      ++pages_;
    }
    words_[next] = full.newest;
    const Head head{.free = words_in(nth) - 1, .chunks = nth, .newest = next / kSmallestChunk};
    next += words_in(nth);
    return head;
  }

  StableArray<std::atomic<Head>> heads_;
  Words words_;

  std::array<uint64_t, kLargestClass + 1> next_chunk_{};
  uint64_t pages_ = 0;
};

}  // namespace recsys::data
