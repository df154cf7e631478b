#include "nn/losses.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <numeric>

#include "compute/vectors.hpp"

namespace recsys::nn {
namespace {

using compute::Into;
using compute::Operand;

/// The softmax takes this many of the table's rows at a time: they stay in cache, and its products have few shapes.
constexpr size_t kTile = 256;

/// The rows of a table that one softmax scores.
struct Candidates {
  std::span<const uint32_t> rows;
  size_t certain;                     ///< The rows after this many were drawn by chance.
  float log_weight;                   ///< Of each of those.
  std::span<const uint32_t> targets;  ///< The place in `rows` of each listed row.
};

Candidates choose_candidates(Tape& tape, size_t table_rows, std::span<const uint32_t> targets, size_t samples) {
  // An open-addressed set of the candidates so far, so that the cost does not depend on the length of the table.
  const size_t most = std::min(table_rows, targets.size() + samples + kTile);
  const std::span<uint32_t> rows = tape.array<uint32_t>(most);
  const std::span<uint32_t> slots = tape.array<uint32_t>(std::bit_ceil(2 * most));
  std::ranges::fill(slots, UINT32_MAX);
  size_t count = 0;
  const auto place_of = [&](uint32_t row) {
    size_t slot = MixBits()(row) & (slots.size() - 1);
    while (slots[slot] != UINT32_MAX && rows[slots[slot]] != row) slot = (slot + 1) & (slots.size() - 1);
    if (slots[slot] == UINT32_MAX) rows[slots[slot] = count++] = row;
    return slots[slot];
  };

  const std::span<uint32_t> places = tape.array<uint32_t>(targets.size());
  std::ranges::transform(targets, places.begin(), place_of);
  const size_t certain = count;
  const size_t wanted = compute::round_up(certain + samples, table_rows > kTile ? kTile : compute::kLanes);
  if (wanted >= table_rows) {
    std::iota(rows.begin(), rows.end(), 0);
    return {rows, table_rows, 0, targets};
  }
  while (count < wanted) place_of(tape.random().below(table_rows));
  return {rows.first(wanted), certain, std::log(static_cast<float>(table_rows - certain) / (wanted - certain)), places};
}

}  // namespace

void pointwise_loss(Tape& tape, Loss loss, Tensor scores, std::span<const float> labels) {
  tape.add_loss(compute::sum_losses(loss, {scores.value.data, scores.rows()}, labels.data(), scores.gradient.data));
}

void pairwise_loss(Tape& tape, Loss loss, Tensor scores, size_t group) {
  const auto for_each_pair = [=](auto visit) {
    for (size_t first = 0, pair = 0; first < scores.rows(); first += group) {
      for (size_t other = first + 1; other < first + group; ++other) visit(pair++, first, other);
    }
  };
  const size_t pairs = scores.rows() / group * (group - 1);
  const View<float> margins = tape.matrix(pairs, 1);
  for_each_pair([&](size_t pair, size_t first, size_t other) {
    margins.data[pair] = scores.value.data[first] - scores.value.data[other];
  });
  const std::span<float> ones = tape.array<float>(pairs);
  std::ranges::fill(ones, 1.0F);
  const Tensor out = tape.variable(margins);
  pointwise_loss(tape, loss, out, ones);
  for_each_pair([&](size_t pair, size_t first, size_t other) {
    scores.gradient.data[first] += out.gradient.data[pair];
    scores.gradient.data[other] -= out.gradient.data[pair];
  });
}

void softmax_loss(Tape& tape, Tensor x, const Parameter& table, const Lists& targets, size_t samples) {
  const Candidates candidates = choose_candidates(tape, table.value.rows, targets.all_rows(), samples);
  const size_t count = candidates.rows.size();
  // One stride for any count, so that sampling brings no new shapes; and an odd number of cache lines, so that the rows
  // of a tile do not all fall into a few cache sets.
  const size_t stride = std::bit_ceil(count) + compute::kLanes;
  const View<float> scores = tape.matrix(x.rows(), stride).block(0, 0, x.rows(), count);
  const auto rows_from = [=](size_t first) { return candidates.rows.subspan(first, std::min(kTile, count - first)); };
  const auto scores_from = [=](size_t first) { return scores.block(0, first, scores.rows, rows_from(first).size()); };

  const Operand left = tape.operand(x.value);
  const std::span<Operand> tiles = tape.array<Operand>(compute::ceil_div(count, kTile));
  for (size_t first = 0; first < count; first += kTile) {
    std::construct_at(&tiles[first / kTile], tape.operand(table.value, rows_from(first)));
    compute::matmul(left, transpose(tiles[first / kTile]), scores_from(first));
  }

  // Each row of scores becomes its own gradient.
  for (size_t i = 0; i < targets.size(); ++i) {
    const std::span<float> row = scores[i];
    const auto weights = targets.values(i);
    const auto places = candidates.targets.subspan(targets.start(i), weights.size());
    for (float& score : row.subspan(candidates.certain)) score += candidates.log_weight;
    for (size_t t = 0; t < places.size(); ++t) tape.add_loss(-weights[t] * row[places[t]]);
    const float total = std::accumulate(weights.begin(), weights.end(), 0.0F);
    tape.add_loss(total * compute::softmax(row, total));
    for (size_t t = 0; t < places.size(); ++t) row[places[t]] -= weights[t];
  }

  tape.on_backward([=, &tape, gradient = tape.gradient_of(table.index)] {
    for (size_t first = 0; first < count; first += kTile) {
      const Tape::Scope scope(tape);
      const auto rows = rows_from(first);
      const Operand slopes = tape.operand(scores_from(first));
      if (x.has_gradient()) compute::matmul(slopes, tiles[first / kTile], x.gradient, Into::kAdd);
      if (gradient == nullptr) continue;
      const View<float> tile = tape.matrix(rows.size(), x.cols());
      compute::matmul(transpose(slopes), left, tile);
      gradient->add(tile, nullptr, rows);
    }
  });
}

}  // namespace recsys::nn
