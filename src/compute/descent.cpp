#include "compute/dispatch.hpp"
// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/descent.cpp"
#include <hwy/foreach_target.h>

#include <cmath>

#include "compute/descent.hpp"
#include "compute/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {

constexpr float kMeanKept = 0.9F;
constexpr float kSquareKept = 0.999F;

template <Method kMethod>
HWY_INLINE void descend_by(float rate, Damping damping, std::span<const RowStep> rows, size_t cols) {
  for (size_t r = 0; r < rows.size(); ++r) {
    const RowStep& coming = rows[std::min(r + kAhead, rows.size() - 1)];
    prefetch({coming.weights, cols});
    prefetch({coming.memory, damping.memory(kMethod) * cols});
    prefetch({coming.gradient, cols});
    if (coming.more != nullptr) prefetch({coming.more, cols});
    for_lanes(cols, [=, row = rows[r]](auto d, size_t i) HWY_ATTR {
      const auto weights = hn::LoadU(d, row.weights + i);
      auto direction = hn::MulAdd(hn::Set(d, row.decay), weights, hn::LoadU(d, row.gradient + i));
      if (row.more != nullptr) direction = hn::Add(direction, hn::LoadU(d, row.more + i));
      const auto remember = [&](float* memory, float kept, float taken, auto news) HWY_ATTR {
        const auto blend = hn::MulAdd(hn::Set(d, kept), hn::LoadU(d, memory), hn::Mul(hn::Set(d, taken), news));
        hn::StoreU(blend, d, memory);
        return blend;
      };
      if constexpr (kMethod != Method::kSgd) {
        auto square = hn::Mul(direction, direction);
        if constexpr (kMethod == Method::kAdam) {
          square = remember(row.memory + i, kSquareKept, 1 - kSquareKept, square);
          direction = remember(row.memory + cols + i, kMeanKept, 1 - kMeanKept, direction);
        } else {
          square = remember(row.memory + i, 1, 1, square);
        }
        // Three digits are plenty for the length of a step, and cost a tenth of a root and a division.
        direction = hn::Mul(direction, hn::ApproximateReciprocalSqrt(hn::Add(square, hn::Set(d, damping.epsilon))));
      }
      if (damping.carries(kMethod)) {
        direction = remember(row.memory + static_cast<size_t>(kMethod) * cols + i, damping.momentum, 1, direction);
      }
      hn::StoreU(hn::NegMulAdd(hn::Set(d, rate), direction, weights), d, row.weights + i);
    });
  }
}

void descend_kernel(const Descent& descent, std::span<const RowStep> rows, size_t cols) {
  if (descent.method == Method::kSgd) descend_by<Method::kSgd>(descent.rate, descent.damping, rows, cols);
  if (descent.method == Method::kAdaGrad) descend_by<Method::kAdaGrad>(descent.rate, descent.damping, rows, cols);
  if (descent.method == Method::kAdam) {
    const auto filled = [&](float kept) { return 1 - std::pow(kept, static_cast<float>(descent.step)); };
    descend_by<Method::kAdam>(descent.rate * std::sqrt(filled(kSquareKept)) / filled(kMeanKept), descent.damping, rows,
                              cols);
  }
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(descend_kernel);

void descend(const Descent& descent, std::span<const RowStep> rows, size_t cols) {
  RECSYS_DISPATCH(descend_kernel)(descent, rows, cols);
}

}  // namespace recsys::compute
#endif
