// The ideal low-pass filter on the graph of likes (Shen et al. 2021). With the likes X normalised by the roots of both
// sides' degrees, and V its leading right singular vectors, a history x scores
//
//     x D^-p V V' D^p          where D holds the items' degrees.
//
// It keeps the broad communities of the graph and drops the rest, so it is the counterpart of item-knn, which sees only
// direct neighbours.

#include <algorithm>
#include <cmath>

#include "compute/matmul.hpp"
#include "compute/products.hpp"
#include "compute/vectors.hpp"
#include "models/epochs.hpp"
#include "models/graph.hpp"
#include "models/table.hpp"
#include "models/vector_model.hpp"

namespace recsys::models {
namespace {

using compute::Matrix;
using compute::View;

void multiply(const data::Sparse& sparse, View<const float> dense, View<float> out, compute::Workers& workers) {
  workers.run_ranges(sparse.rows(), 256,
                     [&](size_t begin, size_t end) { multiply_rows(sparse, dense, out, begin, end); });
}

/// The triangular T for which T' gram T is the identity: Gram-Schmidt under that inner product. A direction that those
/// before it already span gets zeros.
Matrix<float> whitening(View<const float> gram) {
  const size_t size = gram.rows;
  Matrix<float> directions(size, size);
  Matrix<float> images(size, size);  // Each direction times the gram.
  for (size_t k = 0; k < size; ++k) {
    directions[k][k] = 1;
    std::ranges::copy(gram[k], images[k].begin());
    for (size_t j = 0; j < k; ++j) {
      const float overlap = compute::dot(directions[j], images[k]);
      compute::scale_add(-overlap, directions[j], 1, directions[k]);
      compute::scale_add(-overlap, images[j], 1, images[k]);
    }
    const float square = compute::dot(directions[k], images[k]);
    const float scale = square > 1e-4F * gram[k][k] ? 1 / std::sqrt(square) : 0;
    for (auto* rows : {&directions, &images}) compute::scale_add(0, (*rows)[k], scale, (*rows)[k]);
  }
  Matrix<float> transform(size, size);
  compute::copy_to_columns(compute::Factor::rows(directions.view()), transform.view());
  return transform;
}

void orthonormalise(View<const float> vectors, View<float> out, compute::Workers& workers) {
  const Matrix<float> transform = whitening(compute::gram(vectors, workers).view());
  workers.run_ranges(vectors.rows, 96, [&](size_t begin, size_t end) {
    compute::multiply(compute::Factor::rows(vectors.slice(begin, end - begin)),
                      compute::Factor::columns(transform.view()), out.slice(begin, end - begin));
  });
}

Weights train_low_pass(Training& training) {
  Options& options = training.options;
  data::Interactions likes = training.likes();
  training.require_variety(likes);
  data::Sparse& by_visitor = likes.matrix;
  const size_t items = by_visitor.cols;
  const size_t factors = options.chosen("factors", std::clamp<size_t>(std::min(items, by_visitor.rows()) / 60, 4, 512));
  const size_t width = compute::round_up(factors, compute::kLanes);
  training.need_memory(16.0 * by_visitor.size() + 4.0 * width * (by_visitor.rows() + 3 * items + 20.0 * width),
                       "lower \"factors\"");
  const std::vector<uint32_t> degrees = likes.item_counts();
  normalise(by_visitor, degrees, 1);
  const data::Sparse by_item = by_visitor.transposed();

  // Subspace iteration. The columns past `factors` start as zeros, and so stay zeros.
  Matrix<float> basis(items, width);
  Matrix<float> visitors(by_visitor.rows(), width);
  Matrix<float> image(items, width);
  for (Row item = 0; item < items; ++item) {
    for (float& value : basis[item].first(factors)) value = training.random.uniform() - 0.5F;
  }
  run_epochs(training, "filtering", [&](int64_t /*epoch*/) {
    multiply(by_visitor, basis.view(), visitors.view(), training.workers);
    multiply(by_item, visitors.view(), image.view(), training.workers);
    orthonormalise(image.view(), basis.view(), training.workers);
  });

  std::vector<float> input_scales(items);
  for (Row item = 0; item < items; ++item) {
    const auto scale = static_cast<float>(std::pow(degrees[item], options.real("popularity")));
    compute::scale_add(0, basis[item], scale, basis[item]);
    input_scales[item] = 1 / (scale * scale);
  }
  Weights weights;
  put_ids(weights, likes.items, training.data);
  weights.put("item.vectors", std::move(basis));
  weights.put_values("item.input_scales", input_scales);
  return weights;
}

class LowPass final : public VectorModel {
 public:
  explicit LowPass(const Loading& loading)
      : VectorModel(loading), input_scales_(weights().values("item.input_scales", items().size())) {}

 private:
  bool fold_in(data::History& history, std::span<float> vector) const override {
    Basket& basket = liked_basket(history);
    for (size_t i = 0; i < basket.rows.size(); ++i) basket.weights[i] *= input_scales_[basket.rows[i]];
    compute::add_rows(item_vectors(), basket.rows, basket.weights.data(), vector.data());
    return !basket.rows.empty();
  }

  std::span<const float> input_scales_;
};

}  // namespace

Kind low_pass() {
  return {
      "low-pass",
      "A graph filter that keeps the broad communities of likes. For large, sparse data, beside item-knn.",
      {Option::integer("factors", 0, 0, 2048,
                       "How many of the graph's smoothest directions to keep. 0: chosen from the data."),
       Option::integer("epochs", 8, 1, 1000, "Passes over the data."),
       Option::real("popularity", 0.5, 0, 1, "How much popular items are raised, and rare ones in the history count.")},
      train_low_pass,
      load<LowPass>};
}

}  // namespace recsys::models
