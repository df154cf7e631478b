#include "models/vector_model.hpp"

#include "base/error.hpp"
#include "base/per_thread.hpp"
#include "compute/vectors.hpp"

namespace recsys::models {
namespace {

compute::View<const float> table_in(const Weights& weights, size_t items) {
  constexpr size_t kWidest = 16384;
  const auto table = weights.matrix("item.vectors", items);
  if (table.cols == 0 || table.cols > kWidest) {
    fail(RECSYS_CORRUPT, "item.vectors", "the model is damaged: it has {} vectors of {} numbers", items, table.cols);
  }
  return table;
}

}  // namespace

VectorModel::VectorModel(const Loading& loading)
    : Model(loading),
      item_vectors_(table_in(weights(), items().size())),
      search_(weights(), item_vectors_, loading.workers),
      cache_(item_vectors_.cols) {
  if (weights().has("user.vectors"))
    user_vectors_ = weights().matrix("user.vectors", users().size(), item_vectors_.cols);
}

void VectorModel::index_if_large(Model& model, Weights& weights, Training& training) {
  if (auto* const indexed = dynamic_cast<VectorModel*>(&model)) indexed->search_.add_index(model, weights, training);
}

void VectorModel::recommend(const Query& query, index::TopK& top) const {
  const std::span<const float> vector = vector_of(query);
  if (!vector.empty()) search_.search(vector, index::Measure::kDot, items(), top);
}

void VectorModel::similar(const Query& /*query*/, std::span<const ItemId> items, index::TopK& top) const {
  Basket& basket = basket_of(items);
  if (basket.rows.empty()) return;
  // Against the mean of the unit vectors, a score is the mean cosine.
  for (size_t i = 0; i < basket.rows.size(); ++i) {
    basket.weights[i] = search_.inverse_length(basket.rows[i]) / static_cast<float>(basket.rows.size());
  }
  const std::span<float> mean = zero_vector();
  compute::add_rows(item_vectors_, basket.rows, basket.weights.data(), mean.data());
  search_.search(mean, index::Measure::kCosine, this->items(), top);
}

std::span<const float> VectorModel::vector_of(const Query& query) const {
  if (const Row row = trained_user(query); row < user_vectors_.rows) return user_vectors_[row];
  const std::span<float> vector = zero_vector();
  if (cache_.find(query.history, vector)) return vector;
  if (!fold_in(query.history, vector) || !compute::all_finite(vector)) return {};
  cache_.keep(query.history, vector);
  return vector;
}

std::span<float> VectorModel::zero_vector() const {
  auto& vector = per_thread<std::vector<float>, VectorModel>();
  vector.assign(item_vectors_.cols, 0);
  return vector;
}

}  // namespace recsys::models
