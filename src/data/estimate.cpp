#include "data/estimate.hpp"

#include <cmath>
#include <numeric>

namespace recsys::data {

Estimate Estimate::mean(std::span<const double> sums, std::span<const double> counts) {
  const double cases = std::accumulate(counts.begin(), counts.end(), 0.0);
  Estimate mean;
  mean.value_ = std::accumulate(sums.begin(), sums.end(), 0.0) / cases;
  for (size_t i = 0; i < sums.size(); ++i) mean.influences_.push_back((sums[i] - mean.value_ * counts[i]) / cases);
  return mean;
}

double Estimate::margin() const {
  constexpr double kNormalQuantile = 1.959964;
  const auto visitors = static_cast<double>(influences_.size());
  if (visitors < 2) return NAN;
  const double squares = std::inner_product(influences_.begin(), influences_.end(), influences_.begin(), 0.0);
  return kNormalQuantile * std::sqrt(squares * visitors / (visitors - 1));
}

Estimate Estimate::root() const {
  Estimate root = *this;
  root.value_ = std::sqrt(value_);
  const double slope = value_ > 0 ? 0.5 / root.value_ : 0;
  for (double& influence : root.influences_) influence *= slope;
  return root;
}

Estimate Estimate::operator-(const Estimate& other) const {
  Estimate difference = *this;
  difference.value_ -= other.value_;
  for (size_t i = 0; i < influences_.size(); ++i) difference.influences_[i] -= other.influences_[i];
  return difference;
}

}  // namespace recsys::data
