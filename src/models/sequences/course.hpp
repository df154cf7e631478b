#pragma once

#include <span>
#include <vector>

#include "compute/workers.hpp"
#include "data/sparse.hpp"
#include "models/sequences/network.hpp"

namespace recsys::models {

/// Two or more consecutive items of a sequence. Each but the last is a step, whose target is the next.
using Window = std::span<const data::Row>;

/// Windows on a tape, end to end.
struct Packed {
  Packed(nn::Tape& tape, std::span<const Window> windows);

  nn::Packing packing;
  std::span<data::Row> items;
  std::span<data::Row> targets;
};

/// Sequences as lessons: windows to learn from, and the last events of a few for judging what was learned.
class Course {
 public:
  /// `sequences` must outlive this. A window has at most `length` steps, and about `most_held` events are held out.
  Course(const data::Sparse& sequences, size_t length, size_t most_held, Random random);

  /// In the order of their sequences.
  std::span<const Window> windows() const { return windows_; }
  size_t steps() const { return steps_; }
  bool can_judge() const { return !tests_.empty(); }

  /// The items that cannot be the one at `event`, which lies in a window: where sequences hardly ever repeat an item,
  /// those before it. Queries leave these out as seen, so a network should spend nothing on ranking them low.
  std::span<const data::Row> ruled_out(const data::Row* event) const;

  /// The mean NDCG of the held-out events, each ranked among a few thousand items.
  double judge(const SequenceNetwork& network, compute::Workers& workers) const;

 private:
  /// The sum of the NDCGs of `events`, each scored by its row of `vectors`.
  double sum_of_gains(nn::Tape& tape, nn::View<const float> table, nn::View<const float> vectors,
                      std::span<const data::Row* const> events) const;

  const data::Sparse& sequences_;
  bool repeats_;
  std::vector<Window> windows_;
  size_t steps_ = 0;
  std::vector<Window> tests_;
  std::vector<size_t> held_counts_;  ///< For each test: how many of its last events count.
};

/// Session-parallel batches. The windows are dealt out in their order, each to the lane that is free first, and a batch
/// is one step in every lane.
class Lanes {
 public:
  struct Turn {
    bool is_idle() const { return item == data::kNoRow; }

    data::Row item = data::kNoRow;
    data::Row target = data::kNoRow;
    bool is_first = false;  ///< Of its window.
  };

  Lanes(std::span<const Window> windows, size_t count);

  /// Batch after batch, until the last lane has finished.
  std::span<const Turn> turns() const { return turns_; }

 private:
  std::vector<Turn> turns_;
};

}  // namespace recsys::models
