#include "compute/dispatch.hpp"
// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/losses.cpp"
#include <hwy/foreach_target.h>

#include <array>
#include <cmath>
#include <numeric>

#include "compute/lanes-inl.hpp"
#include "compute/losses.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {

float sum_losses_kernel(Loss loss, const float* scores, const float* labels, size_t size, float* gradient) {
  float sum = 0;
  for_lanes(size, [&](auto d, size_t i) HWY_ATTR {
    const auto add = [&](auto value, auto slope) HWY_ATTR {
      sum += hn::GetLane(hn::SumOfLanes(d, value));
      hn::StoreU(hn::Add(slope, hn::LoadU(d, gradient + i)), d, gradient + i);
    };
    const auto s = hn::LoadU(d, scores + i);
    const auto y = hn::LoadU(d, labels + i);
    const auto one = hn::Set(d, 1);
    if (loss == Loss::kSquare) {
      const auto error = hn::Sub(s, y);
      add(hn::Mul(error, error), hn::Add(error, error));
    } else if (loss == Loss::kLogistic) {
      const auto softplus = hn::Add(hn::ZeroIfNegative(s), hn::Log(d, hn::Add(one, exp_of_minus_abs(d, s))));
      add(hn::NegMulAdd(y, s, softplus), hn::Sub(sigmoid(d, s), y));
    } else {
      const auto minus_t = hn::Sub(one, hn::Add(y, y));
      const auto shortfall = hn::MulAdd(minus_t, s, one);
      const auto is_met = hn::Le(shortfall, hn::Zero(d));
      add(hn::IfThenZeroElse(is_met, shortfall), hn::IfThenZeroElse(is_met, minus_t));
    }
  });
  return sum;
}

float softmax_kernel(float* scores, size_t size, float total) {
  // Each lane keeps a maximum and then a sum of its own, so that no step of the loops runs across lanes.
  std::array<float, kLanes> lanes;
  lanes.fill(-INFINITY);
  for_lanes(size, [&](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::Max(hn::LoadU(d, scores + i), hn::LoadU(d, lanes.data())), d, lanes.data());
  });
  const float top = std::ranges::max(lanes);

  lanes.fill(0);
  for_lanes(size, [&](auto d, size_t i) HWY_ATTR {
    const auto power = hn::Exp(d, hn::Sub(hn::LoadU(d, scores + i), hn::Set(d, top)));
    hn::StoreU(power, d, scores + i);
    hn::StoreU(hn::Add(power, hn::LoadU(d, lanes.data())), d, lanes.data());
  });
  const float sum = std::accumulate(lanes.begin(), lanes.end(), 0.0F);

  for_lanes(size, [=, scale = total / sum](auto d, size_t i)
                      HWY_ATTR { hn::StoreU(hn::Mul(hn::LoadU(d, scores + i), hn::Set(d, scale)), d, scores + i); });
  return top + std::log(sum);
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(sum_losses_kernel);
HWY_EXPORT(softmax_kernel);

float sum_losses(Loss loss, std::span<const float> scores, const float* labels, float* gradient) {
  return RECSYS_DISPATCH(sum_losses_kernel)(loss, scores.data(), labels, scores.size(), gradient);
}

float softmax(std::span<float> scores, float total) {
  return RECSYS_DISPATCH(softmax_kernel)(scores.data(), scores.size(), total);
}

}  // namespace recsys::compute
#endif
