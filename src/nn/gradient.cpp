#include "nn/gradient.hpp"

#include <algorithm>
#include <numeric>

#include "compute/layers.hpp"

namespace recsys::nn {

void Gradient::clear() {
  for (const uint32_t row : touched()) places_[row] = kNowhere;
  count_ = 0;
}

View<float> Gradient::whole() {
  if (count_ == 0) {
    count_ = places_.size();
    std::iota(places_.begin(), places_.end(), 0);
    std::iota(touched_.begin(), touched_.end(), 0);
    std::ranges::fill(sums_.flat(), 0);
  }
  return sums_.view();
}

void Gradient::add(View<const float> x, const float* weights, std::span<const uint32_t> rows) {
  if (rows.empty()) return;
  if (targets_.size() < rows.size()) targets_.resize(2 * rows.size());
  auto count = static_cast<uint32_t>(count_);
  size_t i = 0;
  // Whether a row is new cannot be predicted, so nothing branches on it. In a short table, soon none is.
  for (; i < rows.size() && count < places_.size(); ++i) {
    const uint32_t row = rows[i];
    const uint32_t place = places_[row];
    targets_[i] = places_[row] = std::min(place, count);
    touched_[count] = row;
    count += place == kNowhere ? 1 : 0;
  }
  for (; i < rows.size(); ++i) targets_[i] = places_[rows[i]];
  std::fill(sums_[count_].data(), sums_[count].data(), 0.0F);
  count_ = count;
  compute::scatter_add(x, weights, {targets_.data(), rows.size()}, sums_.view());
}

}  // namespace recsys::nn
