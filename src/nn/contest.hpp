#pragma once

#include <span>

#include "compute/ranking.hpp"
#include "nn/products.hpp"

namespace recsys::nn {

using compute::RankingLoss;

/// Rows of a table, perhaps with repeats, and how many times each counts in a softmax.
struct Rivals {
  std::span<const uint32_t> rows;
  std::span<const float> weights;
};

/// For the examples from `first` to before `end`, the rival at `place` among the rivals is left out.
struct Exemption {
  uint32_t place;
  uint32_t first;
  uint32_t end;
};

/// A loss that wants each example to score its target above rivals that all examples share. A score is the example's
/// vector times a row of the table, and no other rows are read.
///
/// The rivals are laid out once, and examples may come in several lots, each with a backward pass of its own.
class Contest {
 public:
  /// `penalty` is as in compute::Ranking.
  Contest(Tape& tape, const Parameter& table, Rivals rivals, RankingLoss loss, float penalty);

  /// `x` is a variable, and `targets` must last until the backward pass. Exemptions are for the cross-entropy alone.
  /// Unless `weights` is null, each example's loss is multiplied by its own.
  void add(Tensor x, std::span<const uint32_t> targets, std::span<const Exemption> exemptions = {},
           const float* weights = nullptr);

  /// Gives the table the rivals' gradient from all the lots.
  void finish();

 private:
  void add_run(Tensor x, View<float> scores, std::span<const uint32_t> targets, Tensor target_scores,
               const float* weights);

  Tape& tape_;
  Parameter table_;
  Rivals rivals_;
  RankingLoss loss_;
  float penalty_;
  Factor rival_rows_;
  Factor rival_columns_;
  View<float> rival_gradient_;
  compute::Into into_gradient_ = compute::Into::kOverwrite;
};

}  // namespace recsys::nn
