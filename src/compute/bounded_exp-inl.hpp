// Exponentials for loops that do little else. Highway includes this once for each target, so the guard toggles.
#if defined(RECSYS_COMPUTE_BOUNDED_EXP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RECSYS_COMPUTE_BOUNDED_EXP_INL
#undef RECSYS_COMPUTE_BOUNDED_EXP_INL
#else
#define RECSYS_COMPUTE_BOUNDED_EXP_INL
#endif

#include <numbers>

#include "compute/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {

constexpr float kExpBound = 50;

/// e^x to six digits, with x held within kExpBound of 0. Needing no care for overflow halves the work.
template <class D>
HWY_INLINE hn::Vec<D> bounded_exp(D d, hn::Vec<D> x) {
  x = hn::Min(hn::Set(d, kExpBound), hn::Max(hn::Set(d, -kExpBound), x));
  // Adding this rounds to a whole n, and leaves the exponent of 2^n in the low bits.
  const auto rounder = hn::Set(d, 0x1.8p23F + 127);
  const auto shifted = hn::MulAdd(x, hn::Set(d, std::numbers::log2e_v<float>), rounder);
  const auto rest = hn::NegMulAdd(hn::Sub(shifted, rounder), hn::Set(d, std::numbers::ln2_v<float>), x);
  auto series = hn::Set(d, 1.0F / 720);
  for (const float factorial : {120, 24, 6, 2, 1, 1}) series = hn::MulAdd(series, rest, hn::Set(d, 1 / factorial));
  return hn::Mul(series, hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<D>(), shifted))));
}

template <class D>
HWY_INLINE hn::Vec<D> bounded_sigmoid(D d, hn::Vec<D> x) {
  return hn::Div(hn::Set(d, 1), hn::Add(hn::Set(d, 1), bounded_exp(d, hn::Neg(x))));
}

template <class D>
HWY_INLINE hn::Vec<D> bounded_tanh(D d, hn::Vec<D> x) {
  return hn::MulSub(hn::Set(d, 2), bounded_sigmoid(d, hn::Add(x, x)), hn::Set(d, 1));
}

/// The slope of the sigmoid where it gave `y`.
template <class Vector>
HWY_INLINE Vector sigmoid_slope(Vector y) {
  return hn::NegMulAdd(y, y, y);
}

/// to[0...] += terms
template <class D>
HWY_INLINE void add_to(D d, hn::Vec<D> terms, float* to) {
  hn::StoreU(hn::Add(hn::LoadU(d, to), terms), d, to);
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
