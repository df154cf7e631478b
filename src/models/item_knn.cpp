// Item-kNN. An item scores the sum of its similarities to the history, where
//
//     similarity(from, to) = shared / (n(from)^(1 - p) n(to)^p + shrink)
//
// n counts an item's visitors, and `shared` those who liked both, each weighted by their number of likes to the power
// of -a. With p = 1/2 and a = 0 it is the cosine.

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "index/sums.hpp"
#include "models/neighbour_table.hpp"
#include "models/table.hpp"

namespace recsys::models {
namespace {

/// The likes both ways round, with the terms of the formula.
struct Graph {
  Graph(const data::Sparse& likes, const Options& options)
      : by_visitor(likes), by_item(likes.transposed()), shrink(static_cast<float>(options.real("shrink"))) {
    double total = 0;
    for (Row visitor = 0; visitor < likes.rows(); ++visitor) {
      visitor_weights.push_back(static_cast<float>(std::pow(likes.size(visitor), -options.real("activity_discount"))));
      total += visitor_weights.back() * likes.size(visitor);
    }
    // The mean like weighs 1, so that `shared` stays on the scale of a count.
    for (float& weight : visitor_weights) weight *= static_cast<float>(likes.size() / total);
    const double power = options.real("popularity_discount");
    for (Row item = 0; item < by_item.rows(); ++item) {
      const double count = std::max<double>(by_item.size(item), 1);
      from_factors.push_back(static_cast<float>(std::pow(count, 1 - power)));
      to_factors.push_back(static_cast<float>(std::pow(count, power)));
    }
  }

  float similarity(float shared, Row from, Row to) const {
    return shared / (from_factors[from] * to_factors[to] + shrink);
  }

  /// Calls `visit(other, weight)` for every like of every visitor who liked `item`.
  template <class Visit>
  void for_each_path(Row item, Visit visit) const {
    for (const Row visitor : by_item.columns_of(item)) {
      const float weight = visitor_weights[visitor];
#pragma GCC unroll 4  // Rolled up, its speed varies by a quarter with where the linker puts it.
      for (const Row other : by_visitor.columns_of(visitor)) visit(other, weight);
    }
  }

  const data::Sparse& by_visitor;
  data::Sparse by_item;
  float shrink;
  std::vector<float> visitor_weights, from_factors, to_factors;
};

/// Finds one item's neighbours at a time.
class NeighbourFinder {
 public:
  explicit NeighbourFinder(const Graph& graph) : graph_(graph), items_(graph.by_item.rows()) {}

  std::span<const index::Scored> find(Row item, size_t count) {
    best_.reset(count);
    size_t paths = 0;
    for (const Row visitor : graph_.by_item.columns_of(item)) paths += graph_.by_visitor.size(visitor);
    if (paths > items_ / 2) {
      count_densely(item);
    } else {
      count_sparsely(item);
    }
    return best_.finish();
  }

 private:
  void count_sparsely(Row item) {
    sums_.reset(items_);
    graph_.for_each_path(item, [&](Row other, float weight) { sums_.add(other, weight); });
    sums_.drain([&](Row other, float shared) {
      if (other != item) best_.offer(other, graph_.similarity(shared, item, other));
    });
  }

  /// Where most items are met anyway, one pass over all of them is cheaper than noting which.
  void count_densely(Row item) {
    scores_.assign(items_, 0);
    graph_.for_each_path(item, [&](Row other, float weight) { scores_[other] += weight; });
    scores_[item] = 0;
    for (Row other = 0; other < items_; ++other) scores_[other] = graph_.similarity(scores_[other], item, other);
    best_.offer_each(scores_, FLT_MIN, [&](size_t other) { best_.offer(other, scores_[other]); });
  }

  const Graph& graph_;
  Row items_;
  index::Best best_;
  index::Sums sums_;
  std::vector<float> scores_;
};

Weights train_item_knn(Training& training) {
  data::Interactions likes = training.likes();
  likes.keep_latest(training.options.integer("max_history"));
  const size_t items = likes.items.size();
  const size_t neighbours = std::min<size_t>(training.options.integer("neighbours"), items);
  training.need_memory(16.0 * likes.matrix.size() + 8.0 * items * neighbours, "lower \"neighbours\"");
  const Graph graph(likes.matrix, training.options);

  NeighbourTable table(items, neighbours);
  training.in_steps("finding neighbours", items, [&](size_t begin, size_t end) {
    NeighbourFinder finder(graph);
    for (Row item = begin; item < end; ++item) table.set(item, finder.find(item, neighbours));
  });
  return std::move(table).weights(likes.items, training.data);
}

}  // namespace

Kind item_knn() {
  return {
      "item-knn",
      "Items liked by the same visitors as the history's. Quick to train, for catalogues of any size.",
      {Option::integer("neighbours", 100, 1, 10000, "How many similar items to keep for each item."),
       Option::real("shrink", 10, 0, 1e6, "Lowers similarities that rest on few visitors."),
       Option::real("activity_discount", 0.75, 0, 2, "How much less a visitor who likes a lot says about each pair."),
       Option::real("popularity_discount", 0.5, 0, 1, "How much popular neighbours are held back. 0.5 is the cosine."),
       Option::integer("max_history", 5000, 2, 1e9,
                       "Learn from the so many items that each visitor met last; the cost grows with its square.")},
      train_item_knn,
      load_neighbour_table};
}

}  // namespace recsys::models
