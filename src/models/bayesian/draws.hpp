#pragma once

#include <algorithm>
#include <cmath>

#include "base/random.hpp"

/// The conditional distributions that a Gibbs sampler of Gaussians needs.
namespace recsys::models {

/// A Gaussian, as the density exp(pull x - precision x^2 / 2). The beliefs from independent evidence add up.
struct Belief {
  static Belief around(float mean, float precision) { return {mean * precision, precision}; }

  Belief operator+(Belief other) const { return {pull + other.pull, precision + other.precision}; }
  /// About x - shift.
  Belief less(float shift) const { return {pull - precision * shift, precision}; }
  /// About x plus noise of this precision.
  Belief blurred(float noise) const {
    return {pull * noise / (noise + precision), precision * noise / (noise + precision)};
  }

  float draw(Random& random) const { return (pull + random.normal() * std::sqrt(precision)) / precision; }

  float pull = 0;
  float precision = 0;
};

/// The precision of `count` Gaussians whose squared distances from their means add up to `squares`, under a prior that
/// is worth one of them, of variance 1. The gamma is Wilson and Hilferty's cube of a normal.
inline float draw_precision(double count, double squares, Random& random) {
  const double spread = 2 / (9 * (count + 1));
  const double root = std::max(0.1, 1 - spread + random.normal() * std::sqrt(spread));
  return static_cast<float>(root * root * root * (count + 1) / (squares + 1));
}

}  // namespace recsys::models
