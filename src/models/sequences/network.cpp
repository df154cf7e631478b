#include "models/sequences/network.hpp"

#include "compute/vectors.hpp"
#include "nn/regularizers.hpp"

namespace recsys::models {

size_t Blueprint::width(std::string_view name) const {
  return compute::round_up(options.integer(name), compute::kLanes);
}

nn::Tensor Pass::dropout(nn::Tensor x, float rate, nn::Tensor base) const {
  return nn::dropout(tape, x, is_training ? rate : 0, base);
}

nn::View<float> Pass::carried(size_t cols) {
  if (state.rows == 0) return {};
  const nn::View<float> rest = std::exchange(state, state.block(0, cols, state.rows, state.cols - cols));
  return rest.block(0, 0, rest.rows, cols);
}

nn::Tensor Pass::with_past(nn::Tensor step, size_t length) {
  if (state.rows == 0) return step;
  const nn::View<float> steps{carried(length * step.cols()).data, past + 1, step.cols()};
  std::ranges::copy(step.value[0], steps[past].begin());
  return {steps};
}

}  // namespace recsys::models
