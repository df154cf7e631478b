#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "models/sequences/network.hpp"

namespace recsys::models {

/// The states of the sequences that were asked about lately, in a fixed amount of memory.
///
/// An entry holds the items that led to its state, and is used only for a sequence that starts with exactly those, so
/// nothing can make it stale. Any other is replayed, by the same steps, so the answer never depends on what is kept. No
/// thread waits: one that meets another at an entry replays on its own.
class LiveStates {
 public:
  /// The network must outlive this. It takes at most `length` steps of a sequence.
  LiveStates(const SequenceNetwork& network, size_t length, size_t bytes = size_t{64} << 20);

  /// Writes the vector for the end of a sequence, and returns the steps that it took. `key` tells visitors apart, as
  /// far as it can.
  size_t encode(uint64_t key, std::span<const data::Row> sequence, std::span<float> vector);

  /// The end of a sequence that the network sees. Its start moves in hops of half the length, as each needs a replay.
  std::span<const data::Row> window_of(std::span<const data::Row> sequence) const;

 private:
  struct Entry {
    std::atomic_flag in_use;
    uint32_t steps = 0;
  };

  /// Takes the steps from `done` on. `memory` holds the latest vector, and then the state.
  void advance(std::span<const data::Row> window, size_t done, std::span<float> memory, std::span<float> vector) const;

  const SequenceNetwork& network_;
  size_t length_;
  size_t memory_size_;
  std::vector<Entry> entries_;
  compute::Matrix<data::Row> items_;
  compute::Matrix<float> memories_;
};

}  // namespace recsys::models
