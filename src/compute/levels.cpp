#include "compute/dispatch.hpp"
// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/levels.cpp"
#include <hwy/foreach_target.h>

#include "compute/lanes-inl.hpp"
#include "compute/levels.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {

constexpr float kFurthest = 6;

void normalise_kernel(View<const float> x, View<const float> scales, View<float> out) {
  for_lanes(x.cols, [=](auto d, size_t i) HWY_ATTR {
    const auto scale = [=](size_t row) HWY_ATTR { return hn::LoadU(d, scales[row].data() + i); };
    for (size_t r = 0; r < x.rows; ++r) {
      const auto value = hn::LoadU(d, x[r].data() + i);
      const auto is_missing = hn::IsNaN(value);
      float* const to = out[r].data() + i;
      const auto standard = hn::Mul(hn::Sub(value, scale(kMean)), scale(kInverseSpread));
      hn::StoreU(hn::IfThenZeroElse(is_missing, hn::Clamp(standard, hn::Set(d, -kFurthest), hn::Set(d, kFurthest))), d,
                 to);
      if (out.cols == x.cols) continue;

      auto level = scale(kLowestLevel);
      for (size_t row = kFirstSegment; row < scales.rows; row += 3) {
        level =
            hn::Add(level, hn::Clamp(hn::Mul(hn::Sub(value, scale(row)), scale(row + 1)), hn::Zero(d), scale(row + 2)));
      }
      level = hn::IfThenZeroElse(is_missing, level);
      hn::StoreU(level, d, to + x.cols);
      hn::StoreU(hn::Mul(level, level), d, to + 2 * x.cols);
      hn::StoreU(hn::Sqrt(level), d, to + 3 * x.cols);
    }
  });
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(normalise_kernel);

void normalise(View<const float> x, View<const float> scales, View<float> out) {
  RECSYS_DISPATCH(normalise_kernel)(x, scales, out);
}

}  // namespace recsys::compute
#endif
