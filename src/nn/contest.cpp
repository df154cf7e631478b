#include "nn/contest.hpp"

#include <array>
#include <numeric>

#include "compute/layers.hpp"
#include "compute/vectors.hpp"
#include "nn/layers.hpp"
#include "nn/tables.hpp"

namespace recsys::nn {
namespace {

/// Examples are scored this many at a time, so that their scores never leave the cache.
constexpr size_t kRun = 64;
constexpr float kHopeless = -1e6F;

}  // namespace

Contest::Contest(Tape& tape, const Parameter& table, Rivals rivals, RankingLoss loss, float penalty)
    : tape_(tape),
      table_(table),
      rivals_(rivals),
      loss_(loss),
      penalty_(penalty),
      rival_rows_(rows_of(tape, table.value, rivals.rows)),
      rival_columns_(columns_of(tape, table.value, rivals.rows)),
      rival_gradient_(tape.matrix(rivals.rows.size(), table.value.cols)) {}

void Contest::add(Tensor x, std::span<const uint32_t> targets, std::span<const Exemption> exemptions,
                  const float* weights) {
  const Tensor target_scores = dots(tape_, x, look_up(tape_, table_, targets), {});
  for (size_t first = 0; first < x.rows(); first += kRun) {
    const size_t count = std::min(kRun, x.rows() - first);
    const Tape::Scope scope(tape_);
    const Factor examples = as_columns(tape_, rows_of(tape_, x.value.slice(first, count)));
    const View<float> scores = tape_.matrix(rivals_.rows.size(), examples.count);
    multiply(rival_rows_, examples, scores);
    const auto column_of = [=](size_t example) { return std::clamp(example, first, first + count) - first; };
    for (const Exemption& exemption : exemptions) {
      float* const row = scores[exemption.place].data();
      std::fill(row + column_of(exemption.first), row + column_of(exemption.end), kHopeless);
    }
    add_run(x.slice(first, count), scores, targets.subspan(first, count), target_scores.slice(first, count),
            weights != nullptr ? weights + first : nullptr);
  }
}

void Contest::add_run(Tensor x, View<float> scores, std::span<const uint32_t> targets, Tensor target_scores,
                      const float* weights) {
  const size_t count = x.rows();
  std::array<uint32_t, kRun> padded_targets{};
  std::array<float, kRun> slopes{};
  std::array<float, kRun> factors;
  std::array<float, kRun> losses;
  std::ranges::copy(targets, padded_targets.begin());
  std::copy_n(target_scores.value.data, count, slopes.begin());
  compute::rank({loss_, penalty_, rivals_.rows.data(), rivals_.weights.data(), padded_targets.data(), scores,
                 slopes.data(), factors.data(), losses.data()});
  for (size_t i = 0; weights != nullptr && i < count; ++i) {
    for (float* term : {&losses[i], &slopes[i], &factors[i]}) *term *= weights[i];
  }
  tape_.add_loss(std::accumulate(losses.begin(), losses.begin() + count, 0.0));
  std::copy_n(slopes.begin(), count, target_scores.gradient.data);

  // The factors go on the examples' side of each product, which is much the smaller.
  const View<float> scaled = tape_.zeros(count, x.cols());
  compute::add_scaled(x.value, factors.data(), scaled);
  {
    const Tape::Scope inner(tape_);
    const Factor vectors = columns_of(tape_, scaled);
    multiply(rows_of(tape_, scores).first(scores.rows, vectors.depth), vectors, rival_gradient_,
             std::exchange(into_gradient_, compute::Into::kAdd));
  }
  multiply(columns_of(tape_, scores), rival_columns_, scaled);
  compute::add_scaled(scaled, factors.data(), x.gradient);
}

void Contest::finish() {
  if (Gradient* const gradient = tape_.gradient_of(table_.index)) gradient->add(rival_gradient_, nullptr, rivals_.rows);
}

}  // namespace recsys::nn
