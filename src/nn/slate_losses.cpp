#include "nn/slate_losses.hpp"

#include <algorithm>
#include <cmath>

#include "compute/losses.hpp"

namespace recsys::nn {
namespace {

float softplus(float x) { return std::max(x, 0.0F) + std::log1p(std::exp(-std::abs(x))); }
float sigmoid(float x) { return 1 / (1 + std::exp(-x)); }

}  // namespace

void slate_softmax_loss(Tape& tape, Tensor scores, std::span<const Fate> fates, size_t group) {
  constexpr float kHopeless = -1e6F;
  const std::span<float> shares = tape.array<float>(group);
  for (size_t first = 0; first < scores.rows(); first += group) {
    const float* const score = scores.value.data + first;
    float* const slope = scores.gradient.data + first;
    const std::span<const Fate> slate = fates.subspan(first, group);
    for (size_t i = 0; i < group; ++i) {
      shares[i] = slate[i].gain == 0 && slate[i].weight > 0 ? score[i] + std::log(slate[i].weight) : kHopeless;
    }
    const float rivals = compute::softmax(shares, 1);
    float total_slope = 0;
    for (size_t i = 0; i < group; ++i) {
      if (slate[i].gain == 0) continue;
      const float gain = slate[i].gain * slate[i].weight;
      tape.add_loss(gain * softplus(rivals - score[i]));
      slope[i] -= gain * sigmoid(rivals - score[i]);
      total_slope += gain * sigmoid(rivals - score[i]);
    }
    for (size_t i = 0; i < group; ++i) slope[i] += total_slope * shares[i];
  }
}

void expected_gain_loss(Tape& tape, Tensor scores, std::span<const Fate> fates) {
  for (size_t i = 0; i < fates.size(); ++i) {
    const auto [gain, weight] = fates[i];
    const float score = scores.value.data[i];
    tape.add_loss(weight * ((1 + gain) * softplus(score) - gain * score));
    scores.gradient.data[i] += weight * ((1 + gain) * sigmoid(score) - gain);
  }
}

}  // namespace recsys::nn
