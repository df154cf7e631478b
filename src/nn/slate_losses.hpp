#pragma once

#include <span>

#include "nn/tape.hpp"

/// Losses over slates: groups of rows of one column of scores, of which some were chosen and the others passed over.
namespace recsys::nn {

/// What became of one row.
struct Fate {
  float gain = 0;    ///< What choosing it was worth; 0 if it was passed over.
  float weight = 0;  ///< How many rows it stands for; 0 for padding.
};

/// For each chosen row: its gain times minus the log of its softmax against the rows that were passed over.
void slate_softmax_loss(Tape& tape, Tensor scores, std::span<const Fate> fates, size_t group);

/// Weighted logistic regression (Covington et al. 2016), where a chosen row counts once more as one passed over. At
/// the optimum, e to the score is the mean gain.
void expected_gain_loss(Tape& tape, Tensor scores, std::span<const Fate> fates);

}  // namespace recsys::nn
