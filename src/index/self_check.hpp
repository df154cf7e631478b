#pragma once

#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "base/random.hpp"
#include "index/approximate_search.hpp"

namespace recsys::index {

/// A query such as the index will meet.
struct Sample {
  std::vector<float> query;
  std::vector<ItemId> blocked;
};

/// Sets the doubts of an approximate search, by comparing its answers with exact ones.
struct SelfCheck {
  /// It has no use for more samples than this.
  static constexpr size_t kSamples = 400;

  /// The least depth that the approximate search is to answer, or 0 for none, and the recall that was measured there.
  struct Finding {
    size_t depth = 0;
    double recall = 0;
  };
  struct Verdict {
    ApproximateSearch::Doubts doubts{};
    Finding dot;
    Finding cosine;
  };

  /// `samples` are for the dot product, in no meaningful order; for the cosine it asks for the neighbours of random
  /// items. A depth is left to the exact search unless the recall is reached with at most half of that one's work.
  /// `progress` hears the fraction that is done, on the calling thread.
  Verdict run(std::span<const Sample> samples, Random random, FunctionRef<void(double)> progress) const;

  const ExactSearch& exact;
  const ApproximateSearch& approximate;
  const ItemRows& items;
  const data::Snapshot& data;
  double recall;
  compute::Workers& workers;
};

}  // namespace recsys::index
