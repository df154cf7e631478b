#pragma once

#include "models/sequences/course.hpp"
#include "models/sequences/sampler.hpp"
#include "nn/fit.hpp"

/// The two ways to teach a network. What they are given must outlive them.
namespace recsys::models {

struct Lesson {
  const SequenceNetwork& network;
  const Course& course;
  const Sampler& sampler;
  nn::RankingLoss loss = nn::RankingLoss::kCrossEntropy;
  float penalty = 0;  ///< As in compute::Ranking.
};

/// A shard's windows pass forward and back in lots of at least this many steps, which fit the cache.
inline constexpr size_t kStepsInLot = 160;

/// An example is a window. Every step predicts the next item, and gradients pass back through all before it.
nn::Objective by_windows(const Lesson& lesson);

/// An example is a turn of `Lanes`, and a batch must be one of theirs. Each lane carries its state from batch to batch,
/// as a constant, and the targets of the other lanes are among its rivals.
nn::Objective by_lanes(const Lesson& lesson, size_t lanes, Random random);

}  // namespace recsys::models
