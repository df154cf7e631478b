#include "compute/dispatch.hpp"
// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/log_sum.cpp"
#include <hwy/foreach_target.h>

#include <cmath>

#include "compute/bounded_exp-inl.hpp"
#include "compute/log_sum.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {

float log_sum_exp_kernel(std::span<const float> values) {
  constexpr hn::CappedTag<float, kLanes> kFloats;
  constexpr size_t kWidth = hn::MaxLanes(kFloats);
  const std::span<const float> rest = values.last(values.size() % kWidth);
  const size_t whole = values.size() - rest.size();

  auto tops = hn::Set(kFloats, -INFINITY);
  for (size_t i = 0; i < whole; i += kWidth) tops = hn::Max(tops, hn::LoadU(kFloats, &values[i]));
  float top = hn::GetLane(hn::MaxOfLanes(kFloats, tops));
  for (const float value : rest) top = std::max(top, value);

  auto sums = hn::Zero(kFloats);
  for (size_t i = 0; i < whole; i += kWidth) {
    sums = hn::Add(sums, bounded_exp(kFloats, hn::Sub(hn::LoadU(kFloats, &values[i]), hn::Set(kFloats, top))));
  }
  float sum = hn::GetLane(hn::SumOfLanes(kFloats, sums));
  for (const float value : rest) sum += std::exp(value - top);
  return top + std::log(sum);
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(log_sum_exp_kernel);

float log_sum_exp(std::span<const float> values) { return RECSYS_DISPATCH(log_sum_exp_kernel)(values); }

}  // namespace recsys::compute
#endif
