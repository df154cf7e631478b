// EASE (Steck 2019): the ridge regression of each item on all the others, in closed form. With P the inverse of
// X'X + lambda I, item i gives item j the weight -P[i][j] / P[j][j], and itself none.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/per_thread.hpp"
#include "compute/inverse.hpp"
#include "compute/vectors.hpp"
#include "models/graph.hpp"
#include "models/table.hpp"

namespace recsys::models {
namespace {

/// Turns confidences into the entries of X.
void damp(std::span<float> confidences, float power) {
  for (float& value : confidences) value = value == 1 ? 1 : std::pow(value, power);
}

/// Damps the directions of X'X that are no stronger than noise would make them.
double choose_regularization(const data::Sparse& likes) {
  const double squares = std::inner_product(likes.values.begin(), likes.values.end(), likes.values.begin(), 0.0);
  return 1.5 * std::pow(likes.noise_level(), 2) * squares / likes.size();
}

compute::SymmetricMatrix ridge_gram(const Training& training, const data::Sparse& likes, float regularization) {
  const data::Sparse by_item = likes.transposed();
  const data::Sparse sorted = by_item.transposed();
  compute::SymmetricMatrix gram(likes.cols);
  training.in_steps("counting pairs", likes.cols, [&](size_t begin, size_t end) {
    std::vector<float> row;
    for (Row item = begin; item < end; ++item) {
      row.assign(item + 1, 0);
      for (uint32_t entry = by_item.starts[item]; entry < by_item.starts[item + 1]; ++entry) {
        const float value = by_item.values[entry];
        // The visitor's items rise, and this one is among them.
        uint32_t other = sorted.starts[by_item.columns[entry]];
        do {
          row[sorted.columns[other]] += value * sorted.values[other];
        } while (sorted.columns[other++] != item);
      }
      row[item] += regularization;
      gram.set_row(item, row);
    }
  });
  return gram;
}

Weights train_ease(Training& training) {
  Options& options = training.options;
  data::Interactions likes = likes_of_top_items(training);
  const size_t items = likes.items.size();
  const size_t width = compute::round_up(items, compute::kLanes);
  training.need_memory(compute::SymmetricMatrix::bytes_for(items) + 4.0 * items * width + 24.0 * likes.matrix.size(),
                       "lower \"max_items\"");

  damp(likes.matrix.values, static_cast<float>(options.real("confidence_power")));
  if (options.real("regularization") == 0) options.set_real("regularization", choose_regularization(likes.matrix));
  compute::SymmetricMatrix inverse =
      ridge_gram(training, likes.matrix, static_cast<float>(options.real("regularization")));
  inverse.invert(training.workers, [&](double fraction) { training.progress("inverting", fraction); });

  compute::Matrix<float> table(items, width);
  inverse.expand(table.view(), training.workers);
  std::vector<float> factors(items);
  for (Row item = 0; item < items; ++item) factors[item] = -1 / table[item][item];
  training.workers.run_ranges(items, 64, [&](size_t begin, size_t end) {
    for (Row item = begin; item < end; ++item) {
      std::ranges::transform(factors, table[item], table[item].begin(), std::multiplies());
      table[item][item] = 0;
    }
  });

  Weights weights;
  put_ids(weights, likes.items, training.data);
  weights.put("item.weights", std::move(table));
  return weights;
}

class Ease final : public Model {
 public:
  explicit Ease(const Loading& loading)
      : Model(loading),
        table_(weights().matrix("item.weights", items().size(), compute::round_up(items().size(), compute::kLanes))),
        confidence_power_(static_cast<float>(loading.options.real("confidence_power"))) {}

  void recommend(const Query& query, index::TopK& top) const override {
    Basket& basket = liked_basket(query.history);
    damp(basket.weights, confidence_power_);
    score(basket, top);
  }

  void similar(const Query& /*query*/, std::span<const ItemId> items, index::TopK& top) const override {
    score(basket_of(items), top);
  }

 private:
  void score(const Basket& basket, index::TopK& top) const {
    if (basket.rows.empty()) return;
    auto& scores = per_thread<std::vector<float>, Ease>();
    scores.assign(table_.cols, 0);
    compute::add_rows(table_, basket.rows, basket.weights.data(), scores.data());
    top.offer_rows(scores, items());
  }

  compute::View<const float> table_;
  float confidence_power_;
};

}  // namespace

Kind ease() {
  return {"ease",
          "A linear model of each item on all others. Often the most accurate, up to some 20,000 items.",
          {Option::real("regularization", 0, 0, 1e9, "Higher is smoother. 0: chosen from the data."),
           Option::real("confidence_power", 1, 0, 2, "How much repeats, values and strong types count. 0: not at all."),
           Option::integer("max_items", 20000, 1, 200000,
                           "Rank only the most liked so many. Memory grows with its square, and time with its cube.")},
          train_ease,
          load<Ease>};
}

}  // namespace recsys::models
