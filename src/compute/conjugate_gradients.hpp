#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "base/per_thread.hpp"
#include "compute/vectors.hpp"

namespace recsys::compute {

/// Moves `x` towards the minimum of a convex quadratic, without forming its matrix. `gradient(x, out)` writes the
/// gradient, and `multiply(v, out)` the Hessian times v. It ends after `steps`, or once the gradient has shrunk by the
/// factor `tolerance`.
template <class Gradient, class Multiply>
void conjugate_gradients(std::span<float> x, int steps, float tolerance, Gradient gradient, Multiply multiply) {
  auto& work = per_thread<Matrix<float>, struct ConjugateGradients>();
  if (work.cols() != x.size()) work = Matrix<float>(3, x.size());
  const auto residual = work[0];
  const auto direction = work[1];
  const auto product = work[2];

  gradient(x, residual);
  std::ranges::copy(residual, direction.begin());
  float squared = dot(residual, residual);
  const float enough = squared * tolerance * tolerance;
  for (int step = 0; step < steps && squared > enough; ++step) {
    multiply(direction, product);
    const float curvature = dot(direction, product);
    if (curvature <= 0) break;
    scale_add(-squared / curvature, direction, 1, x);
    scale_add(-squared / curvature, product, 1, residual);
    const float before = std::exchange(squared, dot(residual, residual));
    scale_add(1, residual, squared / before, direction);
  }
}

}  // namespace recsys::compute
