#include "models/bayesian/prior.hpp"

#include "compute/factor_steps.hpp"
#include "compute/vectors.hpp"
#include "models/bayesian/draws.hpp"

namespace recsys::models {
namespace {

/// The chain starts cautious, and the data loosens it.
constexpr float kFirstPrecision = 100;

void draw_precisions(compute::View<const float> values, std::span<float> precisions, Random& random) {
  std::vector<double> squares(precisions.size());
  for (size_t row = 0; row < values.rows; ++row) {
    for (size_t col = 0; col < squares.size(); ++col) squares[col] += values[row][col] * values[row][col];
  }
  for (size_t col = 0; col < squares.size(); ++col) precisions[col] = draw_precision(values.rows, squares[col], random);
}

}  // namespace

Prior::Prior(data::Sparse holders, size_t used, size_t width)
    : holders_(std::move(holders)),
      anchors_(holders_.cols, width),
      inputs_(holders_.rows(), width),
      precisions_(used, kFirstPrecision),
      input_precisions_(used, 3 * kFirstPrecision) {}

void Prior::sample(compute::View<const float> vectors, Random random) {
  // Meanwhile the anchors' memory holds what they leave.
  const std::span<const float> all(vectors.data, anchors_.flat().size());
  compute::scale_add(1, all, -1, anchors_.flat());
  sample_inputs(anchors_.view(), random);
  sample_mean_bias(anchors_.view(), random);
  draw_precisions(anchors_.view(), precisions_, random);
  draw_precisions(inputs_.view(), input_precisions_, random);
  compute::scale_add(1, all, -1, anchors_.flat());
}

void Prior::sample_inputs(compute::View<float> rest, Random& random) {
  std::vector<float> sums(rest.cols);
  std::vector<float> change(rest.cols);
  for (size_t feature = 0; feature < holders_.rows(); ++feature) {
    const std::span<const float> weights = holders_.values_of(feature);
    const float squares = compute::dot(weights, weights);
    std::ranges::fill(sums, 0.0F);
    compute::add_rows(rest, holders_.columns_of(feature), weights.data(), sums.data());
    for (size_t col = 0; col < precisions_.size(); ++col) {
      float& input = inputs_[feature][col];
      const float drawn =
          Belief{precisions_[col] * (sums[col] + squares * input), precisions_[col] * squares + input_precisions_[col]}
              .draw(random);
      change[col] = std::exchange(input, drawn) - drawn;
    }
    compute::add_to_rows(rest, holders_.columns_of(feature), weights.data(), change.data());
  }
}

void Prior::sample_mean_bias(compute::View<float> rest, Random& random) {
  const size_t col = precisions_.size() - 1;
  double sum = 0;
  for (size_t row = 0; row < rest.rows; ++row) sum += rest[row][col] += mean_bias_;
  mean_bias_ = Belief{precisions_[col] * static_cast<float>(sum), precisions_[col] * (rest.rows + 1.0F)}.draw(random);
  for (size_t row = 0; row < rest.rows; ++row) rest[row][col] -= mean_bias_;
}

}  // namespace recsys::models
