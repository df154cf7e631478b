#pragma once

#include <array>

#include "models/time/timeline.hpp"

namespace recsys::models {

/// How one side of rrn, its visitors or its items, turns ratings into the inputs of its network.
struct Encoding {
  Period period;
  double bucket;  ///< In seconds.
  /// By row of the other side: its plain bias. A rating is read as its distance from that.
  std::span<const float> baselines;
};

/// Sequences with a step for each bucket of time in which their owner has ratings. A step knows its own time, and the
/// ratings of the steps before it, but never those that it is to predict.
struct Steps {
  /// The clocks, and sums over the ratings so far. They are padded to a whole register.
  using Summary = std::array<float, 16>;

  /// Some ratings, by their places in the owner's.
  struct Range {
    uint32_t first;
    uint32_t count;
  };

  size_t size() const { return summaries.size(); }
  void clear();

  /// Adds one owner's sequence, which is empty if no rating has a time. Then adds a sequence of one step for each of
  /// `later`: the step that would come next, were it at that time.
  void add(const Encoding& encoding, std::span<const Rating> ratings, std::span<const double> later = {});

  std::vector<uint32_t> starts{0};  ///< By sequence: its first step.
  // By step.
  data::Sparse inputs;  ///< Rows of the other side, each with a weight.
  std::vector<Summary> summaries;
  std::vector<Range> targets;
};

}  // namespace recsys::models
