#include "compute/dispatch.hpp"
// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/ranking.cpp"
#include <hwy/foreach_target.h>

#include "compute/bounded_exp-inl.hpp"
#include "compute/ranking.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {

using Floats = hn::CappedTag<float, kLanes>;
using Vector = hn::Vec<Floats>;
constexpr Floats kFloats;

// Each lane is an example, so nothing runs across lanes. Exponentials are taken relative to the target's score, which
// saves the pass that would find the largest.

HWY_INLINE Vector one() { return hn::Set(kFloats, 1); }

/// Zeros for the examples whose own target this rival is.
HWY_INLINE Vector unless_target(const Ranking& ranking, size_t rival, size_t col, Vector value) {
  constexpr hn::RebindToUnsigned<Floats> kIds;
  const auto same = hn::Eq(hn::Set(kIds, ranking.rivals[rival]), hn::LoadU(kIds, ranking.targets + col));
  return hn::IfThenZeroElse(hn::RebindMask(kFloats, same), value);
}

/// The usual case takes one pass: the softmax's division is left to the caller, as the example's factor.
HWY_INLINE void rank_by_plain_cross_entropy(const Ranking& ranking, size_t col) {
  const Vector target = hn::LoadU(kFloats, ranking.target_scores + col);
  Vector total = hn::Zero(kFloats);
  Vector widest = hn::Zero(kFloats);
  for (size_t rival = 0; rival < ranking.scores.rows; ++rival) {
    float* const score = &ranking.scores[rival][col];
    const Vector lead = hn::Sub(hn::LoadU(kFloats, score), target);
    const Vector weight = unless_target(ranking, rival, col, hn::Set(kFloats, ranking.weights[rival]));
    const Vector odds = hn::Mul(weight, bounded_exp(kFloats, lead));
    hn::StoreU(odds, kFloats, score);
    total = hn::Add(total, odds);
    widest = hn::Max(widest, lead);
  }
  const Vector factor = hn::Div(one(), hn::Add(one(), total));
  // What the bound cut off still counts, or a training that blows up would go unnoticed.
  const Vector excess = hn::ZeroIfNegative(hn::Sub(widest, hn::Set(kFloats, kExpBound)));
  hn::StoreU(hn::Sub(excess, hn::Log(kFloats, factor)), kFloats, ranking.losses + col);
  hn::StoreU(hn::Neg(hn::Mul(total, factor)), kFloats, ranking.target_scores + col);
  hn::StoreU(factor, kFloats, ranking.factors + col);
}

template <RankingLoss kLoss>
HWY_INLINE Vector bound(Vector raw) {
  if constexpr (kLoss == RankingLoss::kCrossEntropy) return raw;
  if constexpr (kLoss != RankingLoss::kBprMax) return bounded_tanh(kFloats, raw);
  return hn::IfThenElse(hn::Gt(raw, hn::Zero(kFloats)), raw, hn::Sub(bounded_exp(kFloats, raw), one()));
}

template <RankingLoss kLoss>
HWY_INLINE Vector slope_of_bound(Vector score) {
  if constexpr (kLoss == RankingLoss::kCrossEntropy) return one();
  return kLoss == RankingLoss::kBprMax ? hn::Min(one(), hn::Add(one(), score)) : hn::NegMulAdd(score, score, one());
}

/// A rival against the targets.
struct Duel {
  HWY_INLINE Duel(const Ranking& ranking, size_t rival, size_t col, Vector score, Vector target)
      : counts(unless_target(ranking, rival, col, one())), square(hn::Mul(score, score)) {
    const Vector odds = bounded_exp(kFloats, hn::Sub(score, target));
    mass = hn::Mul(hn::Mul(counts, hn::Set(kFloats, ranking.weights[rival])), odds);
    won = hn::Div(one(), hn::Add(one(), odds));
  }

  Vector counts;  ///< 1 or 0.
  Vector square;
  Vector mass;  ///< w, times the sum of all masses.
  Vector won;   ///< sigmoid(t - s)
};

template <RankingLoss kLoss>
HWY_INLINE void rank_in_two_passes(const Ranking& ranking, size_t col) {
  using enum RankingLoss;
  const Vector target = bound<kLoss>(hn::LoadU(kFloats, ranking.target_scores + col));
  const Vector penalty = hn::Set(kFloats, ranking.penalty);
  // An example with no rival divides this by itself, and gets no slope.
  Vector count = hn::Set(kFloats, 1e-30F);
  Vector mass = count;
  Vector sum = kLoss == kBprMax ? count : hn::Zero(kFloats);
  Vector squares = hn::Zero(kFloats);
  for (size_t rival = 0; rival < ranking.scores.rows; ++rival) {
    float* const place = &ranking.scores[rival][col];
    const Vector score = bound<kLoss>(hn::LoadU(kFloats, place));
    hn::StoreU(score, kFloats, place);
    const Duel duel(ranking, rival, col, score, target);
    count = hn::Add(count, duel.counts);
    mass = hn::Add(mass, duel.mass);
    squares = hn::MulAdd(duel.mass, duel.square, squares);
    if constexpr (kLoss == kBprMax) sum = hn::MulAdd(duel.mass, duel.won, sum);
    if constexpr (kLoss == kBpr) sum = hn::NegMulAdd(duel.counts, hn::Log(kFloats, duel.won), sum);
    if constexpr (kLoss == kTop1) {
      sum = hn::MulAdd(duel.counts, hn::Add(hn::Sub(one(), duel.won), bounded_sigmoid(kFloats, duel.square)), sum);
    }
  }

  const Vector per_count = hn::Div(one(), count);
  const Vector per_mass = hn::Div(one(), mass);
  const Vector per_win = hn::Div(mass, sum);
  const Vector mean_square = hn::Mul(squares, per_mass);
  const Vector loss = kLoss == kCrossEntropy ? hn::Log(kFloats, hn::Add(one(), mass))
                      : kLoss == kBprMax     ? hn::Log(kFloats, per_win)
                                             : hn::Mul(sum, per_count);
  hn::StoreU(hn::MulAdd(penalty, mean_square, loss), kFloats, ranking.losses + col);

  Vector pulls = hn::Zero(kFloats);
  for (size_t rival = 0; rival < ranking.scores.rows; ++rival) {
    float* const place = &ranking.scores[rival][col];
    const Vector score = hn::LoadU(kFloats, place);
    const Duel duel(ranking, rival, col, score, target);
    const Vector w = hn::Mul(duel.mass, per_mass);
    const Vector share = hn::Mul(duel.counts, per_count);
    const Vector twice = hn::Add(score, score);
    // The part of the slope that goes by s - t, and so acts on the target too.
    const Vector pull = kLoss == kCrossEntropy ? hn::Div(duel.mass, hn::Add(one(), mass))
                        : kLoss == kBprMax     ? hn::Mul(w, hn::NegMulAdd(hn::Mul(duel.won, per_win), duel.won, one()))
                        : kLoss == kBpr        ? hn::NegMulAdd(share, duel.won, share)
                                               : hn::Mul(share, sigmoid_slope(duel.won));
    pulls = hn::Add(pulls, pull);
    Vector slope = hn::MulAdd(hn::Mul(penalty, w), hn::Add(twice, hn::Sub(duel.square, mean_square)), pull);
    if constexpr (kLoss == kTop1) {
      slope = hn::MulAdd(hn::Mul(share, twice), sigmoid_slope(bounded_sigmoid(kFloats, duel.square)), slope);
    }
    hn::StoreU(hn::Mul(slope, slope_of_bound<kLoss>(score)), kFloats, place);
  }
  hn::StoreU(hn::Neg(hn::Mul(pulls, slope_of_bound<kLoss>(target))), kFloats, ranking.target_scores + col);
  hn::StoreU(one(), kFloats, ranking.factors + col);
}

void rank_kernel(Ranking ranking) {
  using enum RankingLoss;
  for (size_t col = 0; col < ranking.scores.cols; col += hn::MaxLanes(kFloats)) {
    if (ranking.loss == kCrossEntropy && ranking.penalty == 0) rank_by_plain_cross_entropy(ranking, col);
    if (ranking.loss == kCrossEntropy && ranking.penalty != 0) rank_in_two_passes<kCrossEntropy>(ranking, col);
    if (ranking.loss == kBprMax) rank_in_two_passes<kBprMax>(ranking, col);
    if (ranking.loss == kBpr) rank_in_two_passes<kBpr>(ranking, col);
    if (ranking.loss == kTop1) rank_in_two_passes<kTop1>(ranking, col);
  }
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(rank_kernel);

void rank(const Ranking& ranking) { RECSYS_DISPATCH(rank_kernel)(ranking); }

}  // namespace recsys::compute
#endif
