// Implicit alternating least squares (Hu 2008), in the form of Rendle et al. 2021. It minimises
//
//     sum over likes of c (p . q - 1)^2  +  a sum over all pairs of (p . q)^2  +  sum over vectors of lambda |v|^2
//
// where c is the like's confidence, a is "unobserved_weight", and lambda grows with the weight on that vector. With one
// side fixed, each vector of the other is a small linear system, which conjugate gradients solve without forming it.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compute/conjugate_gradients.hpp"
#include "compute/matmul.hpp"
#include "compute/vectors.hpp"
#include "models/table.hpp"
#include "models/vector_model.hpp"

namespace recsys::models {
namespace {

using compute::Matrix;
using compute::View;

/// In training, each solve starts from the last epoch's answer, and a few steps keep up with it.
constexpr int kTrainingSteps = 3;
constexpr int kFoldInSteps = 32;
/// A solve ends when its residual has shrunk by this factor.
constexpr float kTolerance = 3e-3F;

/// The side that is held fixed while vectors of the other are solved.
class FixedSide {
 public:
  FixedSide(View<const float> vectors, const Options& options, compute::Workers& workers)
      : vectors_(vectors),
        unobserved_(compute::gram(vectors, workers)),
        unobserved_weight_(static_cast<float>(options.real("unobserved_weight"))),
        regularization_(static_cast<float>(options.real("regularization"))) {
    compute::scale_add(0, unobserved_.flat(), unobserved_weight_, unobserved_.flat());
  }

  /// Improves `vector`, whose likes are `rows` of this side. Meanwhile it has the `upcoming` rows fetched from memory.
  void solve(std::span<const Row> rows, std::span<const float> confidences, int steps, std::span<float> vector,
             std::span<const Row> upcoming = {}) const {
    const float weight = std::reduce(confidences.begin(), confidences.end(), unobserved_weight_ * vectors_.rows);
    const float lambda = regularization_ * weight;

    // Half the gradient at v, for a target of 1; for a target of 0, the system's matrix times v.
    const auto apply = [&](std::span<const float> v, float target, std::span<float> out) {
      fetch_some(upcoming);
      std::ranges::transform(v, out.begin(), [&](float x) { return lambda * x; });
      compute::add_all_rows(unobserved_.view(), v.data(), out.data());
      compute::add_errors_times_rows(vectors_, rows, confidences.data(), v.data(), target, out.data());
    };

    compute::conjugate_gradients(
        vector, steps, kTolerance, [&](auto v, auto out) { apply(v, 1, out); },
        [&](auto v, auto out) { apply(v, 0, out); });
  }

 private:
  /// Takes a few off `rows`: no more than the CPU can wait for at once, and none where the table fits its cache.
  void fetch_some(std::span<const Row>& rows) const {
    constexpr size_t kFloatsInCache = size_t{2} << 20;
    constexpr size_t kFloatsAtOnce = 512;
    if (vectors_.rows * vectors_.cols < kFloatsInCache) return;
    for (size_t floats = 0; floats < kFloatsAtOnce && !rows.empty(); floats += vectors_.cols, rows = rows.subspan(1)) {
      for (size_t col = 0; col < vectors_.cols; col += compute::kLanes) __builtin_prefetch(&vectors_[rows[0]][col]);
    }
  }

  View<const float> vectors_;
  Matrix<float> unobserved_;  ///< a V'V: what every pair contributes, liked or not.
  float unobserved_weight_;
  float regularization_;
};

void solve_side(const Training& training, const data::Sparse& likes, View<const float> fixed, View<float> vectors) {
  const FixedSide other(fixed, training.options, training.workers);
  training.workers.run_ranges(likes.rows(), 32, [&](size_t begin, size_t end) {
    for (Row row = begin; row < end; ++row) {
      other.solve(likes.columns_of(row), likes.values_of(row), kTrainingSteps, vectors[row],
                  likes.columns_of(std::min<size_t>(row + 1, end - 1)));
    }
  });
}

/// Fills in the options that were left at 0. The constants were chosen on validation slices of five public data sets.
void choose_options(const data::Sparse& likes, Options& options) {
  const auto visitors = static_cast<double>(likes.rows());
  const auto items = static_cast<double>(likes.cols);
  const auto size = static_cast<double>(likes.size());
  if (options.integer("factors") == 0) {
    // A wider catalogue has more niches, up to where the vectors of very many visitors would take gigabytes.
    const double wanted = std::min(1.25 * std::sqrt(items), 1e8 / (visitors + items));
    options.set_integer("factors",
                        std::clamp<int64_t>(compute::round_up(static_cast<size_t>(wanted), compute::kLanes), 64, 256));
  }
  if (options.real("unobserved_weight") == 0)
    options.set_real("unobserved_weight", 1.4 * std::sqrt(size / visitors / items));
  if (options.real("regularization") == 0) {
    // A typical lambda shrinks singular values by as much, so it is set against those that mere noise would have.
    const double a = options.real("unobserved_weight");
    const double typical_weight = std::sqrt((size / visitors + a * items) * (size / items + a * visitors));
    options.set_real("regularization", 0.45 * likes.noise_level() / typical_weight);
  }
}

Weights train_als(Training& training) {
  Options& options = training.options;
  data::Interactions likes = training.likes();
  data::Sparse& by_visitor = likes.matrix;
  choose_options(by_visitor, options);
  const size_t factors = options.integer("factors");
  const size_t width = compute::round_up(factors, compute::kLanes);
  training.need_memory(16.0 * by_visitor.size() + 4.0 * width * (by_visitor.rows() + by_visitor.cols + 20.0 * width),
                       "lower \"factors\"");

  // With a mean confidence of 1, the options mean the same whatever the event types weigh.
  const auto unit =
      static_cast<float>(std::accumulate(by_visitor.values.begin(), by_visitor.values.end(), 0.0) / by_visitor.size());
  compute::scale_add(0, by_visitor.values, 1 / unit, by_visitor.values);
  const data::Sparse by_item = by_visitor.transposed();

  // The columns past `factors` start as zeros, and so stay zeros.
  Matrix<float> visitors(by_visitor.rows(), width);
  Matrix<float> items(by_item.rows(), width);
  const float spread = 0.35F / std::sqrt(static_cast<float>(factors));
  for (Row item = 0; item < items.rows(); ++item) {
    for (float& value : items[item].first(factors)) value = spread * (training.random.uniform() - 0.5F);
  }

  for (int64_t epoch = 0; epoch < options.integer("epochs"); ++epoch) {
    training.progress("solving", static_cast<double>(epoch) / options.integer("epochs"));
    solve_side(training, by_visitor, items.view(), visitors.view());
    solve_side(training, by_item, visitors.view(), items.view());
    if (training.out_of_time()) options.set_integer("epochs", epoch + 1);
  }
  // Users go last, so that a trained row is what folding that user in would give.
  solve_side(training, by_visitor, items.view(), visitors.view());

  Weights weights;
  put_ids(weights, likes.items, training.data);
  put_ids(weights, likes.users, training.data);
  weights.put("item.vectors", std::move(items));
  weights.put("user.vectors", std::move(visitors).first_rows(likes.users.size()));
  weights.put_values("mean_confidence", std::array{unit});
  return weights;
}

class Als final : public VectorModel {
 public:
  explicit Als(const Loading& loading)
      : VectorModel(loading),
        items_(weights().matrix("item.vectors", items().size(),
                                compute::round_up(loading.options.integer("factors"), compute::kLanes)),
               loading.options, loading.workers),
        mean_confidence_(weights().values("mean_confidence", 1)[0]) {}

 private:
  bool fold_in(data::History& history, std::span<float> vector) const override {
    Basket& basket = liked_basket(history);
    if (basket.rows.empty()) return false;
    compute::scale_add(0, basket.weights, 1 / mean_confidence_, basket.weights);
    items_.solve(basket.rows, basket.weights, kFoldInSteps, vector);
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
