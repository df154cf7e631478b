#include "models/factors/side.hpp"

#include <cmath>

namespace recsys::models {
namespace {

/// The penalty is applied after the step, and implicitly, so that none is large enough to overshoot zero.
compute::Pace pace_of(float step, float penalty) {
  const float keep = 1 / (1 + step * penalty);
  return {step * keep, keep};
}

}  // namespace

Side::Side(compute::Matrix<float> vectors, std::span<const uint32_t> counts, FunctionRef<Penalties(float)> penalties)
    : vectors_(std::move(vectors)), states_(counts.size()) {
  constexpr float kHeadStart = 20;
  for (const uint32_t count : counts) {
    const auto examples = static_cast<float>(std::max(count, 1U));
    constants_.push_back({1 / std::sqrt(examples + kHeadStart), penalties(examples)});
  }
}

compute::RowState* Side::paced(float rate) {
  constexpr float kBiasRate = 0.3F;  // A bias has a far larger effect than any one factor.
  for (size_t row = 0; row < states_.size(); ++row) {
    const auto& [share_of_rate, penalties] = constants_[row];
    // A rate that had decayed to nothing would make no number with an infinite penalty.
    const float step = std::max(rate, 1e-20F) * share_of_rate;
    states_[row].factor_pace = pace_of(step, penalties.on_factors);
    states_[row].bias_pace = pace_of(kBiasRate * step, penalties.on_bias);
  }
  return states_.data();
}

compute::Factors at_rate(float rate, Side& visitors, Side& items) {
  return {visitors.vectors_.view(), items.vectors_.view(), visitors.paced(rate), items.paced(rate)};
}

}  // namespace recsys::models
