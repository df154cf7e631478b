// Matrix factorisation for likes, trained in one engine. als_solver.cpp has the arithmetic.

#include <numeric>

#include "compute/vectors.hpp"
#include "models/als_solver.hpp"
#include "models/epochs.hpp"
#include "models/table.hpp"
#include "models/vector_model.hpp"

namespace recsys::models {
namespace {

using compute::Matrix;
using ials::FixedSide;

Weights train_als(Training& training) {
  Options& options = training.options;
  data::Interactions likes = training.likes();
  data::Sparse& by_visitor = likes.matrix;
  const ials::Totals totals{static_cast<double>(by_visitor.rows()), static_cast<double>(by_visitor.cols),
                            static_cast<double>(by_visitor.size()),
                            std::accumulate(by_visitor.values.begin(), by_visitor.values.end(), 0.0)};
  ials::choose_options(totals, options);
  const size_t width = ials::width_for(options);
  training.need_memory(16.0 * totals.likes + 4.0 * width * (totals.visitors + totals.items + 20.0 * width),
                       "lower \"factors\"");

  compute::scale_add(0, by_visitor.values, 1 / totals.mean_confidence(), by_visitor.values);
  const data::Sparse by_item = by_visitor.transposed();
  Matrix<float> visitors(by_visitor.rows(), width);
  Matrix<float> items = ials::draw_items(by_item.rows(), options, training.random);
  const auto solve = [&](Matrix<float>& vectors, const data::Sparse& their_likes, const Matrix<float>& fixed) {
    FixedSide(fixed.view(), options, training.workers).improve(their_likes, vectors.view(), training.workers);
  };

  run_epochs(training, "solving", [&](int64_t /*epoch*/) {
    solve(visitors, by_visitor, items);
    solve(items, by_item, visitors);
  });
  // Users go last, so that a trained row is what folding that user in would give.
  solve(visitors, by_visitor, items);

  Weights weights;
  put_ids(weights, likes.items, training.data);
  put_ids(weights, likes.users, training.data);
  ials::put_items(weights, std::move(items), totals);
  weights.put("user.vectors", std::move(visitors).first_rows(likes.users.size()));
  return weights;
}

class Als final : public VectorModel {
 public:
  explicit Als(const Loading& loading)
      : VectorModel(loading),
        items_(weights().matrix("item.vectors", items().size(), ials::width_for(loading.options)), loading.options,
               loading.workers),
        mean_confidence_(weights().values("mean_confidence", 1)[0]) {}

 private:
  bool fold_in(data::History& history, std::span<float> vector) const override {
    Basket& basket = liked_basket(history);
    if (basket.rows.empty()) return false;
    compute::scale_add(0, basket.weights, 1 / mean_confidence_, basket.weights);
    items_.fold_in(basket.rows, basket.weights, vector);
    return true;
  }

  FixedSide items_;
  float mean_confidence_;
};

}  // namespace

Kind als() {
  return {"als",
          "Matrix factorisation for likes. Accurate, quick to train and to ask, for catalogues of any size.",
          {Option::integer("factors", 0, 0, 2048, "The length of each vector. 0: chosen from the data."),
           Option::integer("epochs", 12, 1, 1000, "Passes over the data."),
           Option::real("unobserved_weight", 0, 0, 100,
                        "What a pair with no event counts for, beside 1 for a like. 0: chosen from the data."),
           Option::real("regularization", 0, 0, 100, "Higher is smoother. 0: chosen from the data.")},
          train_als,
          load<Als>};
}

}  // namespace recsys::models
