#include "models/sequences/live_states.hpp"

#include <array>
#include <memory>

#include "base/error.hpp"
#include "base/per_thread.hpp"

namespace recsys::models {
namespace {

/// Training puts its choice in the place of a 0.
size_t chosen_length(size_t length) {
  if (length == 0) fail(RECSYS_CORRUPT, "length", "the model is damaged: it reads no events");
  return length;
}

}  // namespace

LiveStates::LiveStates(const SequenceNetwork& network, size_t length, size_t bytes)
    : network_(network),
      length_(chosen_length(length)),
      memory_size_(network.table.value.cols + network.carried_size + length * network.kept_size),
      entries_(std::max<size_t>(1, bytes / (sizeof(float) * (memory_size_ + length)))),
      items_(entries_.size(), length),
      memories_(entries_.size(), memory_size_) {}

std::span<const data::Row> LiveStates::window_of(std::span<const data::Row> sequence) const {
  if (sequence.size() <= length_) return sequence;
  return sequence.subspan(compute::round_up(sequence.size() - length_, compute::ceil_div(length_, 2)));
}

size_t LiveStates::encode(uint64_t key, std::span<const data::Row> sequence, std::span<float> vector) {
  const auto window = window_of(sequence);
  const size_t place = key % entries_.size();
  Entry& entry = entries_[place];
  if (entry.in_use.test_and_set(std::memory_order_acquire)) {
    auto& own = per_thread<std::vector<float>, LiveStates>();
    own.resize(memory_size_);
    advance(window, 0, own, vector);
    return window.size();
  }
  const auto release = [](Entry* held) { held->in_use.clear(std::memory_order_release); };
  const std::unique_ptr<Entry, decltype(release)> held(&entry);

  // The entry is empty while it changes, in case that throws.
  const auto known = items_[place].first(std::exchange(entry.steps, 0));
  const size_t done = std::ranges::mismatch(known, window).in1 == known.end() ? known.size() : 0;
  advance(window, done, memories_[place], vector);
  std::ranges::copy(window, items_[place].begin());
  entry.steps = window.size();
  return window.size() - done;
}

void LiveStates::advance(std::span<const data::Row> window, size_t done, std::span<float> memory,
                         std::span<float> vector) const {
  static constexpr std::array<uint32_t, 2> kOneStep{0, 1};
  const std::span<float> state = memory.subspan(vector.size());
  if (done == 0) std::ranges::fill(state.first(network_.carried_size), 0.0F);
  for (; done < window.size(); ++done) {
    Pass pass{nn::scratch_tape(), {kOneStep}, window.subspan(done, 1), false, {state.data(), 1, state.size()}, done};
    std::ranges::copy(network_.encode(pass).value[0], memory.begin());
  }
  std::ranges::copy(memory.first(vector.size()), vector.begin());
}

}  // namespace recsys::models
