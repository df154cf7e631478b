#include "models/neural/user_prior.hpp"

#include <algorithm>
#include <cmath>

#include "base/per_thread.hpp"
#include "compute/descent.hpp"
#include "compute/vectors.hpp"
#include "models/neural/fitting.hpp"
#include "nn/layers.hpp"

namespace recsys::models {
namespace {

using compute::Matrix;

constexpr int kSteps = 32;
/// The length of the first step, in standard deviations. The later ones fall to 0.
constexpr float kFirstStep = 3;

struct Search {
  std::vector<float> state;  ///< The point, and then Adam's memory.
};

/// Cholesky's method, in place. A direction with next to no variance of its own gets none.
void take_root(compute::View<float> covariance) {
  std::vector<float> least(covariance.rows);
  for (size_t i = 0; i < covariance.rows; ++i) least[i] = 1e-4F * covariance[i][i] + 1e-20F;
  for (size_t i = 0; i < covariance.rows; ++i) {
    const std::span<float> row = covariance[i];
    std::fill_n(row.begin(), i, 0.0F);
    compute::scale_add(0, row, row[i] > least[i] ? 1 / std::sqrt(row[i]) : 0, row);
    for (size_t below = i + 1; below < covariance.rows; ++below)
      compute::scale_add(-row[below], row, 1, covariance[below]);
  }
}

}  // namespace

void UserPrior::put(Weights& weights, compute::View<const float> vectors, compute::Workers& workers) {
  Matrix<float> deviations = copy_of(vectors);
  weights.put("prior.mean", centre(deviations.view()));
  Matrix<float> root = compute::gram(deviations.view(), workers);
  compute::scale_add(0, root.flat(), 1 / static_cast<float>(vectors.rows), root.flat());
  take_root(root.view());
  weights.put("prior.root", std::move(root));
}

UserPrior::UserPrior(const Weights& weights, size_t width)
    : mean_(weights.matrix("prior.mean", 1, width)), root_(weights.matrix("prior.root", width, width)) {}

void UserPrior::fold_in(std::span<float> vector, FunctionRef<void(nn::Tape&, nn::Tensor)> add_loss) const {
  const size_t width = vector.size();
  auto& state = per_thread<Search>().state;
  state.assign(3 * width, 0);
  float* const standard = state.data();
  float* const moments = standard + width;

  nn::Tape& tape = nn::scratch_tape();
  const auto vector_at = [&](nn::Tensor point) {
    return dense(tape, nn::Activation::kIdentity, point, {root_}, {mean_});
  };
  for (int step = 0; step < kSteps; ++step) {
    tape.reset(Random(step));
    const nn::Tensor point = tape.variable({standard, 1, width});
    add_loss(tape, vector_at(point));
    tape.backward();
    const float rate = kFirstStep / std::sqrt(static_cast<float>(width)) * (kSteps - step) / kSteps;
    const compute::RowStep row{.weights = standard, .memory = moments, .gradient = point.gradient.data, .decay = 1};
    compute::descend({nn::Method::kAdam, rate, step + 1}, {&row, 1}, width);
  }
  std::ranges::copy(vector_at({{standard, 1, width}}).value[0], vector.begin());
}

}  // namespace recsys::models
