#include "models/factors/rating_fit.hpp"

#include "compute/vectors.hpp"
#include "models/factors/descent.hpp"

namespace recsys::models {
namespace {

/// Visitors start at zero, so that the first predictions are those of the biases.
constexpr float kFirstItemLength = 0.3F;

Side side_of(const Training& training, std::span<const uint32_t> counts, float first_length, float bias_zeros) {
  const Options& options = training.options;
  const auto regularization = static_cast<float>(options.real("regularization"));
  const float bias_penalty = has_biases(options) ? bias_zeros : INFINITY;
  return {random_factors(counts.size(), options.integer("factors"), first_length, training.random.fork(0)), counts,
          [&](float count) {
            return Side::Penalties{rating_penalty(count, regularization) / count, bias_penalty / count};
          }};
}

}  // namespace

float rating_penalty(float ratings, float regularization) {
  constexpr float kHeadStart = 10;  // Keeps the factors of rows with a handful of ratings near zero.
  return regularization * std::sqrt(ratings + kHeadStart);
}

bool has_biases(const Options& options) { return !options.declares("biases") || options.flag("biases"); }

RatingFit::RatingFit(const Training& training, const Grid& ratings, const Biases& start)
    : workers_(training.workers),
      grid_(ratings),
      visitors_(side_of(training, ratings.visitor_counts(), 0, Biases::kVisitorZeros)),
      items_(side_of(training, ratings.item_counts(), kFirstItemLength, Biases::kItemZeros)) {
  const auto copy = [&](const std::vector<double>& biases, Side& side) {
    for (size_t row = 0; row < biases.size(); ++row) side.set_bias(row, static_cast<float>(biases[row] / start.unit));
  };
  copy(start.of_visitors, visitors_);
  copy(start.of_items, items_);
}

void RatingFit::epoch(float rate, Random random, const float* anchors) {
  const compute::Factors factors = at_rate(rate, visitors_, items_);
  grid_.sweep(random, workers_,
              [&](const Grid::Block& block) { compute::rating_steps(factors, anchors, block.cells); });
}

void RatingFit::run(Training& training) {
  descend(training, items_.vectors(), [&](float rate, Random random) { epoch(rate, random); });
}

float RatingFit::predict(data::Row visitor, data::Row item) const {
  return visitors_.bias(visitor) + items_.bias(item) +
         compute::dot(visitors_.vectors()[visitor], items_.vectors()[item]);
}

}  // namespace recsys::models
