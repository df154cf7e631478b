#include "models/factors/descent.hpp"

#include "base/error.hpp"
#include "compute/vectors.hpp"
#include "models/epochs.hpp"
#include "models/model.hpp"

namespace recsys::models {
namespace {

/// Scores are of the order of 1 to 10, so sound vectors are far shorter than this on average.
bool has_blown_up(compute::View<const float> table) {
  constexpr float kLongest = 30;
  const std::span<const float> all(table.data, table.rows * table.cols);
  const float squares = compute::dot(all, all);
  return std::isnan(squares) || squares > kLongest * kLongest * static_cast<float>(table.rows);
}

}  // namespace

void require_company(const Training& training, const data::Interactions& interactions) {
  if (interactions.matrix.rows() > 1) return;
  fail(RECSYS_UNSUITABLE_DATA, "", "{} learns from what visitors have in common, and there is only one to learn from",
       training.model);
}

data::Interactions likes_to_rank(const Training& training) {
  data::Interactions likes = training.likes();
  require_company(training, likes);
  if (likes.matrix.size() == likes.matrix.rows() * likes.matrix.cols) {
    fail(RECSYS_UNSUITABLE_DATA, "", "{} has nothing to rank: every visitor liked the same items", training.model);
  }
  return likes;
}

size_t padded(size_t factors) { return compute::round_up(factors, compute::kLanes); }

compute::Matrix<float> random_factors(size_t rows, size_t factors, float length, Random random) {
  const float range = length * std::sqrt(12 / static_cast<float>(std::max<size_t>(factors, 1)));
  compute::Matrix<float> table(rows, padded(factors));
  for (size_t row = 0; row < rows && length > 0; ++row) {
    for (float& value : table[row].first(factors)) value = range * (random.uniform() - 0.5F);
  }
  return table;
}

compute::Matrix<float> widened(compute::View<const float> table, size_t rows, size_t factors, size_t extra) {
  compute::Matrix<float> wide(rows, padded(factors + extra));
  for (size_t row = 0; row < rows; ++row) std::ranges::copy(table[row].first(factors), wide[row].begin());
  return wide;
}

Weights vector_weights(const Training& training, const data::Interactions& interactions, compute::Matrix<float> items,
                       compute::Matrix<float> users) {
  Weights weights;
  put_ids(weights, interactions.items, training.data);
  put_ids(weights, interactions.users, training.data);
  weights.put("item.vectors", std::move(items));
  weights.put("user.vectors", std::move(users));
  return weights;
}

Option decay_option() {
  return Option::real("decay", 0, 0, 1, "What each epoch leaves of the learning rate. 0: 5% is left at the end.");
}

void descend(Training& training, compute::View<const float> watched, FunctionRef<void(float, Random)> epoch) {
  constexpr double kLeftAtEnd = 0.05;
  Options& options = training.options;
  const int64_t epochs = options.integer("epochs");
  options.chosen_real("decay", std::pow(kLeftAtEnd, 1.0 / static_cast<double>(epochs)));

  double rate = options.real("learning_rate");
  run_epochs(training, "descending", [&](int64_t number) {
    epoch(static_cast<float>(rate), Random(training.random.bits()));
    if (has_blown_up(watched)) {
      fail(RECSYS_DIVERGED, "learning_rate", "{} diverged in epoch {}; lower \"learning_rate\"", training.model,
           number + 1);
    }
    rate *= options.real("decay");
  });
}

}  // namespace recsys::models
