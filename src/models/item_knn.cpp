// Item-kNN. Two items are as similar as the visitors who liked both, over the geometric mean of those who liked each,
// plus a shrink term. An item scores the sum of its similarities to the history.

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "base/error.hpp"
#include "index/sums.hpp"
#include "models/table.hpp"

namespace recsys::models {
namespace {

/// Finds one item's neighbours at a time, through the visitors who liked it.
class NeighbourFinder {
 public:
  NeighbourFinder(const data::Sparse& by_visitor, const data::Sparse& by_item, std::span<const float> roots,
                  float shrink)
      : by_visitor_(by_visitor), by_item_(by_item), roots_(roots), shrink_(shrink) {}

  std::span<const index::Scored> find(Row item, size_t count) {
    best_.reset(count);
    size_t pairs = 0;
    for (const Row visitor : by_item_.columns_of(item)) pairs += by_visitor_.size(visitor);
    if (pairs > roots_.size() / 2) {
      count_densely(item);
    } else {
      count_sparsely(item);
    }
    return best_.finish();
  }

 private:
  float similarity(float shared, Row item, Row other) const {
    return shared / (roots_[item] * roots_[other] + shrink_);
  }

  void count_sparsely(Row item) {
    sums_.reset(roots_.size());
    for (const Row visitor : by_item_.columns_of(item)) {
      for (const Row other : by_visitor_.columns_of(visitor)) sums_.add(other, 1);
    }
    sums_.drain([&](Row other, float shared) {
      if (other != item) best_.offer(other, similarity(shared, item, other));
    });
  }

  /// Where most items are met anyway, one pass over all of them is cheaper than noting which.
  void count_densely(Row item) {
    counts_.assign(roots_.size(), 0);
    scores_.resize(roots_.size());
    for (const Row visitor : by_item_.columns_of(item)) {
      for (const Row other : by_visitor_.columns_of(visitor)) ++counts_[other];
    }
    counts_[item] = 0;
    for (size_t other = 0; other < scores_.size(); ++other) {
      scores_[other] = similarity(static_cast<float>(counts_[other]), item, other);
    }
    best_.offer_each(scores_, FLT_MIN, [&](size_t other) { best_.offer(other, scores_[other]); });
  }

  const data::Sparse& by_visitor_;
  const data::Sparse& by_item_;
  std::span<const float> roots_;  ///< Of each item's number of visitors.
  float shrink_;
  index::Best best_;
  index::Sums sums_;
  std::vector<int32_t> counts_;
  std::vector<float> scores_;
};

Weights train_item_knn(Training& training) {
  data::Interactions likes = training.likes();
  likes.keep_latest(training.options.integer("max_history"));
  const size_t items = likes.items.size();
  const size_t neighbours = std::min<size_t>(training.options.integer("neighbours"), items);
  training.need_memory(16.0 * likes.matrix.size() + 8.0 * items * neighbours, "lower \"neighbours\"");

  const data::Sparse by_item = likes.matrix.transposed();
  std::vector<float> roots(items);
  for (Row item = 0; item < items; ++item) roots[item] = std::sqrt(std::max<float>(by_item.size(item), 1));
  const auto shrink = static_cast<float>(training.options.real("shrink"));

  // A row ends at its first zero.
  compute::Matrix<uint32_t> rows(items, neighbours);
  compute::Matrix<float> similarities(items, neighbours);
  training.in_steps("finding neighbours", items, [&](size_t begin, size_t end) {
    NeighbourFinder finder(likes.matrix, by_item, roots, shrink);
    for (Row item = begin; item < end; ++item) {
      const auto found = finder.find(item, neighbours);
      std::ranges::transform(found, rows[item].begin(), &index::Scored::number);
      std::ranges::transform(found, similarities[item].begin(), &index::Scored::score);
    }
  });

  Weights weights;
  put_ids(weights, likes.items, training.data);
  weights.put("item.neighbours", std::move(rows));
  weights.put("item.similarities", std::move(similarities));
  return weights;
}

class ItemKnn final : public Model {
 public:
  explicit ItemKnn(const Loading& loading)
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
    thread_local index::Sums per_thread;
    index::Sums& sums = per_thread;
    sums.reset(items().size());
    for (size_t i = 0; i < basket.rows.size(); ++i) {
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

Kind item_knn() {
  return {"item-knn",
          "Items liked by the same visitors as the history's. Quick to train, for catalogues of any size.",
          {Option::integer("neighbours", 100, 1, 10000, "How many similar items to keep for each item."),
           Option::real("shrink", 10, 0, 1e6, "Lowers similarities that rest on few visitors."),
           Option::integer("max_history", 5000, 2, 1e9,
                           "Learn from each visitor's latest so many items; the cost grows with its square.")},
          train_item_knn,
          load<ItemKnn>};
}

}  // namespace recsys::models
