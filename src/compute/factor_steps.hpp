#pragma once

#include <cstdint>
#include <span>

#include "compute/memory.hpp"

/// Stochastic gradient steps on two tables of factors, whose width is a multiple of kLanes. Examples are taken kLanes
/// at a time: first all their errors, and then their updates in order. No step then waits for the one before.
namespace recsys::compute {

/// How numbers take a step: x = keep x + rate gradient.
struct Pace {
  float rate;
  float keep;
};

/// All of a row but its factors, in one piece so that a step fetches it at once.
struct alignas(32) RowState {
  Pace factor_pace;
  Pace bias_pace;
  float bias;
};

struct MatrixCell {
  uint32_t user;
  uint32_t item;
  float value;
};

struct Triple {
  uint32_t user;
  uint32_t liked;
  uint32_t other;
};

struct Factors {
  View<float> users;
  View<float> items;
  RowState* user_states;
  RowState* item_states;
};

/// Descends on (value - user . item - both biases)^2 / 2. Unless `anchors` is null, it is laid out as the users, and
/// each user decays towards their row of it, and not towards zero.
void rating_steps(const Factors& factors, const float* anchors, std::span<const MatrixCell> cells);

/// Ascends on log sigmoid(score(liked) - score(other)), where a score is user . item + the item's bias.
void ranking_steps(const Factors& factors, std::span<const Triple> triples);

/// table[rows[i]] += weights[i] x
void add_to_rows(View<float> table, std::span<const uint32_t> rows, const float* weights, const float* x);

}  // namespace recsys::compute
