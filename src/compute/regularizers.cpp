#include "compute/dispatch.hpp"
// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/regularizers.cpp"
#include <hwy/foreach_target.h>

#include "compute/bounded_exp-inl.hpp"
#include "compute/regularizers.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {

constexpr hn::CappedTag<float, kLanes> kFloats;
constexpr size_t kWidth = hn::MaxLanes(kFloats);

/// Uniform in [0, 2^24) for each of the counters from `first` on, by the finaliser of MurmurHash3.
template <class D>
HWY_INLINE hn::Vec<D> random_lanes(D d, uint32_t first) {
  const hn::RebindToUnsigned<D> words;
  auto bits = hn::Add(hn::Set(words, first), hn::Iota(words, 0));
  bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<16>(bits)), hn::Set(words, 0x85EBCA6B));
  bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<13>(bits)), hn::Set(words, 0xC2B2AE35));
  return hn::ConvertTo(d, hn::BitCast(hn::RebindToSigned<D>(), hn::ShiftRight<8>(bits)));
}

void drop_kernel(View<const float> x, float rate, uint32_t seed, View<const float> base, View<float> out) {
  const float survivor = 1 / (1 - rate);
  for (size_t r = 0; r < x.rows; ++r) {
    for_lanes(x.cols, [=](auto d, size_t i) HWY_ATTR {
      const auto stays = hn::Ge(random_lanes(d, seed + r * x.cols + i), hn::Set(d, rate * 0x1p24F));
      const auto start = base.rows != 0 ? hn::LoadU(d, &base[r][i]) : hn::Zero(d);
      hn::StoreU(hn::MulAdd(hn::IfThenElseZero(stays, hn::Set(d, survivor)), hn::LoadU(d, &x[r][i]), start), d,
                 &out[r][i]);
    });
  }
}

/// In every lane: the mean of `term(i)` over a row.
template <class Term>
HWY_INLINE auto mean_of(size_t cols, Term term) {
  auto sum = hn::Zero(kFloats);
  for (size_t i = 0; i < cols; i += kWidth) sum = hn::Add(sum, term(i));
  return hn::Mul(hn::SumOfLanes(kFloats, sum), hn::Set(kFloats, 1 / static_cast<float>(cols)));
}

void normalize_kernel(Normalization norm, View<const float> x, const float* bias, View<float> out) {
  constexpr float kLeastVariance = 1e-5F;
  for (size_t r = 0; r < x.rows; ++r) {
    const auto mean = mean_of(x.cols, [=](size_t i) HWY_ATTR { return hn::LoadU(kFloats, &x[r][i]); });
    const auto centred = [=](size_t i) HWY_ATTR { return hn::Sub(hn::LoadU(kFloats, &x[r][i]), mean); };
    const auto variance = mean_of(x.cols, [=](size_t i) HWY_ATTR { return hn::Mul(centred(i), centred(i)); });
    const float scale = norm.scales[r] = 1 / std::sqrt(hn::GetLane(variance) + kLeastVariance);
    for (size_t i = 0; i < x.cols; i += kWidth) {
      const auto standard = hn::Mul(centred(i), hn::Set(kFloats, scale));
      hn::StoreU(standard, kFloats, &norm.standard[r][i]);
      const auto shifted = hn::Add(standard, hn::LoadU(kFloats, bias + i));
      hn::StoreU(hn::MulAdd(standard, hn::LoadU(kFloats, norm.gain + i), shifted), kFloats, &out[r][i]);
    }
  }
}

void pass_normalize_kernel(Normalization norm, View<const float> given, View<float> of_x, float* of_gain,
                           float* of_bias) {
  for (size_t r = 0; r < given.rows; ++r) {
    const auto of_out = [=](size_t i) HWY_ATTR { return hn::LoadU(kFloats, &given[r][i]); };
    const auto standard = [=](size_t i) HWY_ATTR { return hn::LoadU(kFloats, &norm.standard[r][i]); };
    const auto of_standard = [=](size_t i) HWY_ATTR {
      return hn::MulAdd(of_out(i), hn::LoadU(kFloats, norm.gain + i), of_out(i));
    };
    const auto mean = mean_of(given.cols, of_standard);
    const auto along = mean_of(given.cols, [=](size_t i) HWY_ATTR { return hn::Mul(of_standard(i), standard(i)); });
    for (size_t i = 0; i < given.cols; i += kWidth) {
      const auto slope = hn::NegMulAdd(along, standard(i), hn::Sub(of_standard(i), mean));
      add_to(kFloats, hn::Mul(slope, hn::Set(kFloats, norm.scales[r])), &of_x[r][i]);
      add_to(kFloats, hn::Mul(of_out(i), standard(i)), of_gain + i);
      add_to(kFloats, of_out(i), of_bias + i);
    }
  }
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(drop_kernel);
HWY_EXPORT(normalize_kernel);
HWY_EXPORT(pass_normalize_kernel);

void drop(View<const float> x, float rate, uint32_t seed, View<const float> base, View<float> out) {
  RECSYS_DISPATCH(drop_kernel)(x, rate, seed, base, out);
}

void Normalization::forward(View<const float> x, const float* bias, View<float> out) const {
  RECSYS_DISPATCH(normalize_kernel)(*this, x, bias, out);
}

void Normalization::backward(View<const float> given, View<float> of_x, float* of_gain, float* of_bias) const {
  RECSYS_DISPATCH(pass_normalize_kernel)(*this, given, of_x, of_gain, of_bias);
}

}  // namespace recsys::compute
#endif
