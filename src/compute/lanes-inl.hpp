// What the kernels of neural networks share. Highway includes this once for each target, so the guard toggles.
#if defined(RECSYS_COMPUTE_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RECSYS_COMPUTE_LANES_INL
#undef RECSYS_COMPUTE_LANES_INL
#else
#define RECSYS_COMPUTE_LANES_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>
#include <span>

#include "compute/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Covers [0, size) with calls of `visit(d, i)`, where the tag `d` says how many floats to take from `i` on.
template <class Visit>
HWY_INLINE void for_lanes(size_t size, Visit visit) {
  constexpr hn::CappedTag<float, kLanes> kWide;
  size_t i = 0;
  for (; i + hn::MaxLanes(kWide) <= size; i += hn::MaxLanes(kWide)) visit(kWide, i);
  for (; i < size; ++i) visit(hn::CappedTag<float, 1>(), i);
}

/// The rows of a table are met in an order that the CPU cannot guess, so they are asked for this many turns early.
constexpr size_t kAhead = 4;

/// Only the start: a long row is a stream that the CPU follows once it has begun.
HWY_INLINE void prefetch(std::span<const float> row) {
  for (size_t i = 0; i < std::min(row.size(), 12 * kLanes); i += kLanes) __builtin_prefetch(&row[i]);
}

/// e^-|x|, which cannot overflow. Highway would turn a NaN into 0, and hide that a training has diverged.
template <class D>
HWY_INLINE hn::Vec<D> exp_of_minus_abs(D d, hn::Vec<D> x) {
  return hn::IfThenElse(hn::IsNaN(x), x, hn::Exp(d, hn::Neg(hn::Abs(x))));
}

template <class D>
HWY_INLINE hn::Vec<D> sigmoid(D d, hn::Vec<D> x) {
  const auto one = hn::Set(d, 1);
  const auto small = exp_of_minus_abs(d, x);
  return hn::Div(hn::IfThenElse(hn::Lt(x, hn::Zero(d)), small, one), hn::Add(one, small));
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
