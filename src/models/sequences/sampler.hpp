#pragma once

#include <span>
#include <vector>

#include "data/row_map.hpp"
#include "data/sparse.hpp"
#include "nn/contest.hpp"

namespace recsys::models {

struct Sampling {
  size_t samples;       ///< With as many as there are items, each item is a rival once, and nothing is drawn.
  double power;         ///< An item's chance goes by its number of events to this power.
  size_t in_batch = 0;  ///< How many of a batch's targets join the drawn items.
  /// The logQ correction: a rival counts for one over the times that it is expected, so that a softmax over the rivals
  /// has, on average, the denominator of one over all items.
  bool corrects = true;
};

/// Draws the rivals of a batch.
class Sampler {
 public:
  Sampler(const data::Sparse& sequences, const Sampling& sampling);

  /// The drawn items in rising order, and then `in_batch`.
  nn::Rivals draw(nn::Tape& tape, Random random, std::span<const data::Row> in_batch = {}) const;

 private:
  /// The items lie along a line of length `samples`, each as long as the times that it should be drawn. A draw takes
  /// one point from each unit of the line, which spreads it evenly and sorts it.
  std::vector<double> ends_;
  std::vector<data::Row> firsts_;  ///< The item at the start of each unit, and then the last item.
  std::vector<float> weights_;
};

}  // namespace recsys::models
