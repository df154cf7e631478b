#pragma once

#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "compute/factor_steps.hpp"

namespace recsys::models {

/// The visitors or the items during stochastic gradient descent: for each, a vector, a bias, and the pace of its steps.
/// A row with many examples takes small steps, as it would come to under AdaGrad, but with nothing to keep up while
/// training. So rare items learn in as few epochs as popular ones.
class Side {
 public:
  /// The regularisation that each example of a row bears. An infinite one holds a bias at zero.
  struct Penalties {
    float on_factors;
    float on_bias;
  };

  /// `counts` has the number of examples of each row, which `penalties` is asked about.
  Side(compute::Matrix<float> vectors, std::span<const uint32_t> counts, FunctionRef<Penalties(float)> penalties);

  compute::View<const float> vectors() const { return vectors_.view(); }
  float bias(size_t row) const { return states_[row].bias; }
  void set_bias(size_t row, float bias) { states_[row].bias = bias; }

  /// Both sides, ready for an epoch at this learning rate.
  friend compute::Factors at_rate(float rate, Side& visitors, Side& items);

 private:
  struct Constants {
    float share_of_rate;
    Penalties penalties;
  };

  compute::RowState* paced(float rate);

  compute::Matrix<float> vectors_;
  std::vector<Constants> constants_;
  std::vector<compute::RowState> states_;
};

}  // namespace recsys::models
