#include "models/reviews/pair_network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compute/layers.hpp"
#include "compute/vectors.hpp"
#include "models/factors/biases.hpp"
#include "models/neural/fitting.hpp"
#include "models/neural/user_prior.hpp"
#include "nn/losses.hpp"

namespace recsys::models {
namespace {

using compute::Matrix;

template <class RatingAt>
nn::Tensor residuals_of(const PairNetwork& network, nn::Tape& tape, size_t count, RatingAt rating_at, float dropout) {
  const std::span<Row> users = tape.array<Row>(count);
  const std::span<Row> items = tape.array<Row>(count);
  for (size_t i = 0; i < count; ++i) {
    users[i] = rating_at(i).visitor;
    items[i] = rating_at(i).item;
  }
  const Vectors of_users = network.users.look_up(tape, users);
  return network.head.residuals(tape, of_users, network.items.look_up(tape, items), dropout);
}

/// The factor that best fits the predictions to the residuals, shrunk to 0 as it nears what luck would give.
double trust_in(std::span<const float> predictions, std::span<const PairRating> held) {
  if (held.empty()) return 1;
  double products = 0;
  double squared_products = 0;
  double squares = 1e-30;
  for (size_t i = 0; i < held.size(); ++i) {
    const double product = predictions[i] * held[i].residual;
    products += product;
    squared_products += product * product;
    squares += predictions[i] * predictions[i];
  }
  const double variance = squared_products - products * products / held.size();
  return products > 0 ? std::clamp((products - 2 * variance / products) / squares, 0.0, 1.0) : 0;
}

/// Fitted to all ratings, less `factor` times what the network says of each.
Biases biases_beside(const PairNetwork& network, double factor, data::Sparse ratings, compute::Workers& workers) {
  std::vector<PairRating> pairs;
  for (Row visitor = 0; visitor < ratings.rows() && factor > 0; ++visitor) {
    for (const Row item : ratings.columns_of(visitor)) pairs.push_back({visitor, item});
  }
  const std::vector<float> predictions = network.predict(pairs, workers);
  for (size_t i = 0; i < pairs.size(); ++i) ratings.values[i] -= static_cast<float>(factor * predictions[i]);
  return {ratings, false};
}

/// The first rows of a table as [learned, given], and a register of zeros.
Matrix<float> side_by_side(const VectorTable& table, size_t rows) {
  const size_t learned = table.learned.value.cols;
  const size_t given = table.given.value.cols;
  Matrix<float> all(rows, learned + given + compute::kLanes);
  compute::gather(table.learned.value, nullptr, all.view().block(0, 0, rows, learned));
  compute::gather(table.given.value, nullptr, all.view().block(0, learned, given > 0 ? rows : 0, given));
  return all;
}

}  // namespace

Vectors VectorTable::look_up(nn::Tape& tape, std::span<const Row> rows) const {
  return {nn::look_up(tape, learned, rows), given.value.cols > 0 ? nn::look_up(tape, given, rows) : nn::Tensor()};
}

void PairNetwork::add_loss(nn::Tape& tape, std::span<const PairRating> ratings, std::span<const uint32_t> examples,
                           float dropout, float weight) const {
  const auto rating_at = [&](size_t i) -> const PairRating& { return ratings[examples[i]]; };
  const nn::Tensor predictions = residuals_of(*this, tape, examples.size(), rating_at, dropout);
  float loss = 0;
  for (size_t i = 0; i < examples.size(); ++i) {
    const float error = predictions.value.data[i] - rating_at(i).residual;
    predictions.gradient.data[i] = 2 * weight * error;
    loss += error * error;
  }
  tape.add_loss(weight * loss);
}

std::vector<float> PairNetwork::predict(std::span<const PairRating> ratings, compute::Workers& workers) const {
  constexpr size_t kTile = 256;
  std::vector<float> predictions(ratings.size());
  workers.run_ranges(ratings.size(), kTile, [&](size_t first, size_t end) {
    const auto rating_at = [&](size_t i) -> const PairRating& { return ratings[first + i]; };
    std::copy_n(residuals_of(*this, nn::scratch_tape(), end - first, rating_at, 0).value.data, end - first,
                &predictions[first]);
  });
  return predictions;
}

double PairNetwork::squared_error(std::span<const PairRating> ratings, compute::Workers& workers) const {
  const std::vector<float> predictions = predict(ratings, workers);
  double sum = 0;
  for (size_t i = 0; i < ratings.size(); ++i) sum += std::pow(predictions[i] - ratings[i].residual, 2);
  return sum;
}

Weights PairNetwork::weights(Training& training, const RatedReviews& data, nn::Parameters parameters) const {
  const double trust = trust_in(predict(data.held, training.workers), data.held);
  if (trust == 0) {
    training.notes.emplace_back(
        "on held-out ratings the network was no better than plain biases, so ratings are theirs");
  } else if (trust < 1) {
    training.notes.push_back(
        fmt::format("held-out ratings bore out {:.0f}% of what the network adds to plain biases", 100 * trust));
  }

  const Biases biases = biases_beside(*this, trust * data.unit, data.ratings.matrix, training.workers);
  Matrix<float> user_vectors = side_by_side(users, data.ratings.users.size());
  for (Row user = 0; user < user_vectors.rows(); ++user) {
    user_vectors[user].back() = static_cast<float>(biases.of_visitors[user]);
  }
  Weights weights;
  weights.put(kUsers, std::move(user_vectors));
  weights.put(kItems, side_by_side(items, data.ratings.items.size()));
  weights.put_values("item.biases", std::vector<float>(biases.of_items.begin(), biases.of_items.end()));
  weights.put_values("mean_unit_and_trust", std::array{biases.mean, data.unit, trust});
  UserPrior::put(weights, users.learned.value, training.workers);
  put_ids(weights, data.ratings.items, training.data);
  put_ids(weights, data.ratings.users, training.data);
  weights.tensors.merge(weights_from(std::move(parameters), {kUsers, kItems}).tensors);
  return weights;
}

}  // namespace recsys::models
