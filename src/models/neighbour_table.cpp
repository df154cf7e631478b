#include "models/neighbour_table.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/per_thread.hpp"
#include "compute/vectors.hpp"
#include "index/sums.hpp"

namespace recsys::models {
namespace {

constexpr size_t kRowsAhead = 2;

class NeighbourModel final : public Model {
 public:
  explicit NeighbourModel(const Loading& loading)
      : Model(loading),
        neighbours_(weights().matrix<uint32_t>("item.neighbours", items().size())),
        similarities_(weights().matrix("item.similarities", items().size(), neighbours_.cols)) {
    const std::span all(neighbours_.data, neighbours_.rows * neighbours_.cols);
    if (std::ranges::any_of(all, [&](Row row) { return row >= items().size(); })) {
      fail(RECSYS_CORRUPT, "", "the model is damaged: an item has a neighbour that does not exist");
    }
  }

  void recommend(const Query& query, index::TopK& top) const override { score(liked_basket(query.history), top); }

  void similar(const Query& /*query*/, std::span<const ItemId> items, index::TopK& top) const override {
    score(basket_of(items), top);
  }

 private:
  void score(const Basket& basket, index::TopK& top) const {
    auto& sums = per_thread<index::Sums>();
    sums.reset(items().size());
    for (size_t i = 0; i < basket.rows.size(); ++i) {
      const Row coming = basket.rows[std::min(i + kRowsAhead, basket.rows.size() - 1)];
      for (size_t n = 0; n < neighbours_.cols; n += compute::kLanes) {
        __builtin_prefetch(&neighbours_[coming][n]);
        __builtin_prefetch(&similarities_[coming][n]);
      }
      const auto neighbours = neighbours_[basket.rows[i]];
      const auto similarities = similarities_[basket.rows[i]];
      const float weight = basket.weights[i];
      for (size_t n = 0; n < neighbours.size() && similarities[n] > 0; ++n)
        sums.add(neighbours[n], weight * similarities[n]);
    }
    sums.drain([&](Row row, float sum) { top.offer(items().id(row), sum); });
  }

  compute::View<const uint32_t> neighbours_;
  compute::View<const float> similarities_;
};

}  // namespace

void NeighbourTable::set(Row item, std::span<const index::Scored> neighbours) {
  std::ranges::transform(neighbours, rows_[item].begin(), &index::Scored::number);
  std::ranges::transform(neighbours, similarities_[item].begin(), &index::Scored::score);
}

Weights NeighbourTable::weights(const index::ItemRows& items, const data::Snapshot& data) && {
  Weights weights;
  put_ids(weights, items, data);
  weights.put("item.neighbours", std::move(rows_));
  weights.put("item.similarities", std::move(similarities_));
  return weights;
}

std::unique_ptr<Model> load_neighbour_table(const Loading& loading) {
  return std::make_unique<NeighbourModel>(loading);
}

}  // namespace recsys::models
