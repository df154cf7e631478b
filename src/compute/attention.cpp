#include "compute/dispatch.hpp"
// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/attention.cpp"
#include <hwy/foreach_target.h>

#include <cmath>

#include "compute/attention.hpp"
#include "compute/bounded_exp-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {

constexpr hn::CappedTag<float, kLanes> kFloats;
constexpr size_t kWidth = hn::MaxLanes(kFloats);

HWY_INLINE void softmax_of_first(float* row, size_t cols, size_t seen, float scale, bool favours_recent) {
  // 1 for the query's own key, and 0 or less for those that it does not see.
  const auto age = [=](size_t k) HWY_ATTR {
    return hn::Sub(hn::Set(kFloats, static_cast<float>(seen) - static_cast<float>(k)), hn::Iota(kFloats, 0));
  };
  const auto sees = [=](size_t k) HWY_ATTR { return hn::Gt(age(k), hn::Zero(kFloats)); };

  auto top = hn::Set(kFloats, -INFINITY);
  for (size_t k = 0; k < seen; k += kWidth)
    top = hn::IfThenElse(sees(k), hn::Max(top, hn::LoadU(kFloats, row + k)), top);
  top = hn::MaxOfLanes(kFloats, top);

  auto sum = hn::Zero(kFloats);
  for (size_t k = 0; k < seen; k += kWidth) {
    auto power = bounded_exp(kFloats, hn::Mul(hn::Set(kFloats, scale), hn::Sub(hn::LoadU(kFloats, row + k), top)));
    power = hn::IfThenElseZero(sees(k), favours_recent ? hn::Div(power, age(k)) : power);
    hn::StoreU(power, kFloats, row + k);
    sum = hn::Add(sum, power);
  }
  const auto share = hn::Div(hn::Set(kFloats, 1), hn::SumOfLanes(kFloats, sum));
  for (size_t k = 0; k < cols; k += kWidth) {
    hn::StoreU(k < seen ? hn::Mul(share, hn::LoadU(kFloats, row + k)) : hn::Zero(kFloats), kFloats, row + k);
  }
}

void causal_softmax_kernel(View<float> scores, size_t keys, float scale, bool favours_recent) {
  for (size_t q = 0; q < scores.rows; ++q) {
    softmax_of_first(scores[q].data(), scores.cols, keys - scores.rows + q + 1, scale, favours_recent);
  }
}

void partial_softmax_kernel(View<float> scores, View<const uint32_t> counts) {
  for (size_t r = 0; r < scores.rows; ++r) {
    // With the width known, the loops vanish, and the CPU works on several rows at once.
    if (scores.cols == kWidth) {
      softmax_of_first(scores[r].data(), kWidth, std::clamp<size_t>(counts[r][0], 1, kWidth), 1, false);
    } else {
      softmax_of_first(scores[r].data(), scores.cols, counts[r][0], 1, false);
    }
  }
}

void pass_softmax_kernel(View<const float> shares, float scale, View<float> gradient) {
  for (size_t q = 0; q < shares.rows; ++q) {
    const float* const share = shares[q].data();
    float* const slope = gradient[q].data();
    auto mean = hn::Zero(kFloats);
    for (size_t k = 0; k < shares.cols; k += kWidth) {
      mean = hn::MulAdd(hn::LoadU(kFloats, share + k), hn::LoadU(kFloats, slope + k), mean);
    }
    mean = hn::SumOfLanes(kFloats, mean);
    for (size_t k = 0; k < shares.cols; k += kWidth) {
      const auto scaled = hn::Mul(hn::Set(kFloats, scale), hn::LoadU(kFloats, share + k));
      hn::StoreU(hn::Mul(scaled, hn::Sub(hn::LoadU(kFloats, slope + k), mean)), kFloats, slope + k);
    }
  }
}

HWY_INLINE auto gate_at(const Additive<const float>& values, size_t q, size_t k, size_t i) {
  return bounded_sigmoid(kFloats,
                         hn::Add(hn::LoadU(kFloats, &values.queries[q][i]), hn::LoadU(kFloats, &values.keys[k][i])));
}

void additive_scores_kernel(Additive<const float> values, View<float> scores) {
  for (size_t q = 0; q < scores.rows; ++q) {
    for (size_t k = 0; k <= values.keys.rows - scores.rows + q; ++k) {
      auto sum = hn::Zero(kFloats);
      for (size_t i = 0; i < values.keys.cols; i += kWidth) {
        sum = hn::MulAdd(gate_at(values, q, k, i), hn::LoadU(kFloats, values.weights + i), sum);
      }
      scores[q][k] = hn::GetLane(hn::SumOfLanes(kFloats, sum));
    }
  }
}

/// Works the gates out again: there are too many to keep.
void pass_additive_scores_kernel(Additive<const float> values, View<const float> gradient, Additive<float> sums) {
  for (size_t q = 0; q < gradient.rows; ++q) {
    for (size_t k = 0; k <= values.keys.rows - gradient.rows + q; ++k) {
      const auto given = hn::Set(kFloats, gradient[q][k]);
      for (size_t i = 0; i < values.keys.cols; i += kWidth) {
        const auto gate = gate_at(values, q, k, i);
        const auto slope = hn::Mul(hn::Mul(given, hn::LoadU(kFloats, values.weights + i)), sigmoid_slope(gate));
        add_to(kFloats, slope, &sums.queries[q][i]);
        add_to(kFloats, slope, &sums.keys[k][i]);
        add_to(kFloats, hn::Mul(given, gate), sums.weights + i);
      }
    }
  }
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(causal_softmax_kernel);
HWY_EXPORT(partial_softmax_kernel);
HWY_EXPORT(pass_softmax_kernel);
HWY_EXPORT(additive_scores_kernel);
HWY_EXPORT(pass_additive_scores_kernel);

void causal_softmax(View<float> scores, size_t keys, float scale, bool favours_recent) {
  RECSYS_DISPATCH(causal_softmax_kernel)(scores, keys, scale, favours_recent);
}

void partial_softmax(View<float> scores, View<const uint32_t> counts) {
  RECSYS_DISPATCH(partial_softmax_kernel)(scores, counts);
}

void pass_softmax(View<const float> shares, float scale, View<float> gradient) {
  RECSYS_DISPATCH(pass_softmax_kernel)(shares, scale, gradient);
}

void additive_scores(const Additive<const float>& values, View<float> scores) {
  RECSYS_DISPATCH(additive_scores_kernel)(values, scores);
}

void pass_additive_scores(const Additive<const float>& values, View<const float> gradient,
                          const Additive<float>& sums) {
  RECSYS_DISPATCH(pass_additive_scores_kernel)(values, gradient, sums);
}

}  // namespace recsys::compute
#endif
