#pragma once

#include <cstdint>

#include "compute/memory.hpp"

/// The SIMD kernel for losses that set the score t of an example's target against the scores s of many rivals.
namespace recsys::compute {

/// Below, w is the softmax of the rivals' scores alone. All but the first bound the scores before they compare them.
enum class RankingLoss {
  kCrossEntropy,  ///< -ln softmax(t, s) at t
  kBprMax,        ///< -ln sum of w sigmoid(t - s), after an ELU.
  kBpr,           ///< The mean of -ln sigmoid(t - s), after tanh.
  kTop1,          ///< The mean of sigmoid(s - t) + sigmoid(s^2), after tanh.
};

/// A row for each rival and a column for each example. The columns fill whole registers.
struct Ranking {
  RankingLoss loss;
  float penalty;  ///< This times the sum of w s^2 joins the loss.

  const uint32_t* rivals;  ///< A rival that is an example's own target is left out for that example.
  const float* weights;    ///< How many times each rival counts in a softmax.
  const uint32_t* targets;

  View<float> scores;    ///< They become their slopes, but for a factor for each example.
  float* target_scores;  ///< They become their slopes.
  float* factors;
  float* losses;
};

void rank(const Ranking& ranking);

}  // namespace recsys::compute
