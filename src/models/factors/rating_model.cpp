#include "models/factors/rating_model.hpp"

#include <numeric>

#include "compute/conjugate_gradients.hpp"
#include "models/factors/descent.hpp"
#include "models/factors/rating_fit.hpp"

namespace recsys::models {
namespace {

constexpr int kFoldInSteps = 16;
constexpr float kTolerance = 3e-3F;
/// Where a history has likes but no rating, each counts as rated so many units above what the biases expect.
constexpr float kResidualOfLike = 1;

}  // namespace

RatingModel::RatingModel(const Loading& loading)
    : VectorModel(loading),
      factors_(loading.options.integer("factors")),
      regularization_(
          loading.options.declares("regularization") ? static_cast<float>(loading.options.real("regularization")) : 0),
      has_biases_(has_biases(loading.options)),
      mean_(weights().values<double>("mean_and_unit", 2)[0]),
      unit_(weights().values<double>("mean_and_unit", 2)[1]) {
  weights().matrix("item.vectors", items().size(), padded(factors_ + 2));
}

void RatingModel::rate(const Query& query, std::span<const ItemId> items, std::span<float> ratings) const {
  rate_by(vector_of(query), items, ratings);
}

void RatingModel::rate_by(std::span<const float> vector, std::span<const ItemId> items,
                          std::span<float> ratings) const {
  for (size_t i = 0; i < items.size(); ++i) {
    float sum = vector.empty() ? 0 : vector[factors_ + 1];
    if (const Row row = this->items().row(items[i]); row != data::kNoRow) {
      sum += vector.empty() ? item_vectors()[row][factors_] : compute::dot(vector, item_vectors()[row]);
    }
    ratings[i] = static_cast<float>(mean_ + unit_ * sum);
  }
}

bool RatingModel::fold_in(data::History& history, std::span<float> vector) const {
  const bool is_anchored = add_anchor(history, vector);
  Basket& basket = rated_basket(history);
  const bool has_ratings = !basket.rows.empty();
  if (has_ratings) {
    to_residuals(history, basket);
  } else {
    std::ranges::fill(liked_basket(history).weights, kResidualOfLike);  // It is the same basket.
  }
  if (basket.rows.empty() && !is_anchored) return false;

  const size_t count = std::min(basket.rows.size(), kMostRatings);
  regress(std::span(basket.rows).last(count), std::span(basket.weights).last(count), has_ratings && has_biases_,
          vector.first(factors_ + 1));
  vector[factors_ + 1] = std::exchange(vector[factors_], 1);
  return true;
}

void RatingModel::to_residuals(data::History& /*history*/, Basket& basket) const {
  for (size_t i = 0; i < basket.rows.size(); ++i) {
    basket.weights[i] =
        static_cast<float>((basket.weights[i] - mean_) / unit_) - item_vectors()[basket.rows[i]][factors_];
  }
}

float RatingModel::penalty(float ratings) const { return rating_penalty(ratings, regularization_); }

void RatingModel::regress(std::span<const Row> rows, std::span<const float> residuals, bool with_bias,
                          std::span<float> x) const {
  const auto table = item_vectors().block(0, 0, items().size(), factors_);
  const float penalty = this->penalty(static_cast<float>(rows.size()));
  std::array<float, kMostRatings> memory;
  const std::span<float> errors(memory.data(), rows.size());
  const auto predict = [&](std::span<const float> v) {
    compute::dot_rows(table, rows, v.data(), errors.data());
    for (float& error : errors) error += v.back();
  };
  const auto add_gradient_of_errors = [&](std::span<float> out) {
    compute::add_rows(table, rows, errors.data(), out.data());
    if (with_bias) out.back() += std::reduce(errors.begin(), errors.end());
  };

  const auto gradient_at_anchor = [&](std::span<const float> anchor, std::span<float> out) {
    predict(anchor);
    compute::scale_add(-1, residuals, 1, errors);
    std::ranges::fill(out, 0);
    add_gradient_of_errors(out);
  };
  const auto multiply = [&](std::span<const float> v, std::span<float> out) {
    predict(v);
    std::ranges::transform(v, out.begin(), [&](float value) { return penalty * value; });
    out.back() = Biases::kVisitorZeros * v.back();
    add_gradient_of_errors(out);
  };
  compute::conjugate_gradients(x, kFoldInSteps, kTolerance, gradient_at_anchor, multiply);
}

}  // namespace recsys::models
