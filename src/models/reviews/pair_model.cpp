#include "models/reviews/pair_model.hpp"

#include <numeric>

#include "base/per_thread.hpp"
#include "compute/vectors.hpp"
#include "models/factors/biases.hpp"

namespace recsys::models {
namespace {

/// Only so many of a history's latest ratings go through the network when it is folded in.
constexpr size_t kMostRatings = 128;
/// Where a history has likes but no rating, each counts as rated so many units above what the biases expect.
constexpr float kResidualOfLike = 1;

struct Workspace {
  std::vector<Row> rows;
  std::vector<float> ratings;
};

float number_at(const Weights& weights, size_t place) {
  return static_cast<float>(weights.values<double>("mean_unit_and_trust", 3)[place]);
}

}  // namespace

PairModel::PairModel(const Loading& loading, size_t learned, size_t given)
    : VectorModel(loading),
      item_biases_(weights().values("item.biases", items().size())),
      prior_(weights(), learned),
      mean_(number_at(weights(), 0)),
      unit_(number_at(weights(), 1)),
      trust_(number_at(weights(), 2)) {
  const auto all = weights().matrix(PairNetwork::kItems, items().size(), learned + given + compute::kLanes);
  items_ = {{all.block(0, 0, all.rows, learned)}, {all.block(0, learned, all.rows, given)}};
}

Vectors PairModel::parts_of(std::span<const float> vector) const {
  const size_t learned = items_.learned.value.cols;
  return {{{vector.data(), 1, learned}}, {{vector.data() + learned, 1, items_.given.value.cols}}};
}

void PairModel::recommend(const Query& query, index::TopK& top) const {
  const std::span<const float> vector = vector_of(query);
  if (vector.empty()) return;
  auto& [rows, ratings] = per_thread<Workspace>();
  if (top.eligibility().is_restricted()) {
    rows = basket_of(top.eligibility().candidates()).rows;
  } else {
    rows.resize(items().size());
    std::iota(rows.begin(), rows.end(), 0);
  }
  ratings.resize(rows.size());
  rate_rows(vector, rows, ratings);
  top.offer_each(ratings, [this, &rows = rows](size_t i) { return items().id(rows[i]); });
}

void PairModel::rate(const Query& query, std::span<const ItemId> items, std::span<float> ratings) const {
  const std::span<const float> vector = vector_of(query);
  const std::vector<Row>& rows = basket_of(items).rows;
  std::vector<float>& of_known = per_thread<Workspace>().ratings;
  of_known.resize(rows.size());
  rate_rows(vector, rows, of_known);
  const float of_unknown = mean_ + (vector.empty() ? 0 : vector.back());
  for (size_t i = 0, known = 0; i < items.size(); ++i) {
    ratings[i] = this->items().row(items[i]) != data::kNoRow ? of_known[known++] : of_unknown;
  }
}

void PairModel::rate_rows(std::span<const float> vector, std::span<const Row> rows, std::span<float> ratings) const {
  constexpr size_t kTile = 96;
  const float of_visitor = mean_ + (vector.empty() ? 0 : vector.back());
  std::ranges::transform(rows, ratings.begin(), [&](Row row) { return of_visitor + item_biases_[row]; });
  if (vector.empty() || trust_ == 0) return;
  for (size_t first = 0; first < rows.size(); first += kTile) {
    const std::span<const Row> tile = rows.subspan(first, std::min(kTile, rows.size() - first));
    nn::Tape& tape = nn::scratch_tape();
    const float* const residuals = head().residuals(tape, parts_of(vector), items_.look_up(tape, tile), 0).value.data;
    for (size_t i = 0; i < tile.size(); ++i) ratings[first + i] += trust_ * unit_ * residuals[i];
  }
}

float PairModel::remove_biases(Basket& basket) const {
  for (size_t i = 0; i < basket.rows.size(); ++i)
    basket.weights[i] = basket.weights[i] - mean_ - item_biases_[basket.rows[i]];
  const float bias = std::reduce(basket.weights.begin(), basket.weights.end()) /
                     (static_cast<float>(basket.rows.size()) + Biases::kVisitorZeros);
  for (float& residual : basket.weights) residual = (residual - bias) / unit_;
  return bias;
}

bool PairModel::fold_in(data::History& history, std::span<float> vector) const {
  Basket& basket = rated_basket(history);
  vector.back() = remove_biases(basket);
  const auto rated = static_cast<float>(basket.rows.size());
  if (basket.rows.empty()) std::ranges::fill(liked_basket(history).weights, kResidualOfLike);
  const std::span<float> learned = vector.first(items_.learned.value.cols);
  const bool is_described = describe(history, basket.rows, vector.subspan(learned.size(), items_.given.value.cols));
  std::ranges::copy(prior_.mean(), learned.begin());
  if (basket.rows.empty() || trust_ == 0) return is_described || !basket.rows.empty();

  const size_t count = std::min(basket.rows.size(), kMostRatings);
  const std::span<const Row> rows = std::span(basket.rows).last(count);
  const std::span<const float> residuals = std::span(basket.weights).last(count);
  const auto predict = [&](nn::Tape& tape, nn::Tensor user) {
    return head().residuals(tape, {user, parts_of(vector).given}, items_.look_up(tape, rows), 0);
  };
  prior_.fold_in(learned, [&](nn::Tape& tape, nn::Tensor user) {
    const nn::Tensor out = predict(tape, user);
    for (size_t i = 0; i < count; ++i) out.gradient.data[i] = trust_ * (trust_ * out.value.data[i] - residuals[i]);
  });
  // As in training, the bias gives up what the network explains.
  const float* const explained = predict(nn::scratch_tape(), parts_of(vector).learned).value.data;
  vector.back() -=
      trust_ * unit_ * std::reduce(explained, explained + count) / count * rated / (rated + Biases::kVisitorZeros);
  return true;
}

}  // namespace recsys::models
