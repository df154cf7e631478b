// Ridge regression of each item on the others, as in ease, for catalogues whose matrix of all pairs would not fit. With
// G the Gram matrix of the likes, normalised by both sides' degrees and scaled to a largest eigenvalue of 1, the
// weights are
//
//     D^-p G (G + lambda I)^-1 D^p          where D holds the items' degrees.
//
// A quadratic in G stands for the inverse, so a few columns at a time come from products with the sparse likes alone,
// and only the largest weights of each are kept.

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#include "compute/products.hpp"
#include "compute/vectors.hpp"
#include "models/graph.hpp"
#include "models/neighbour_table.hpp"
#include "models/table.hpp"

namespace recsys::models {
namespace {

using compute::Matrix;
using compute::View;

constexpr size_t kColumnsAtOnce = 32;

/// G, as its two sparse factors.
class Gram {
 public:
  Gram(data::Sparse likes, std::span<const uint32_t> degrees, double activity_discount)
      : by_visitor_(std::move(likes)) {
    normalise(by_visitor_, degrees, activity_discount);
    by_item_ = by_visitor_.transposed();
    const float scale = 1 / std::sqrt(largest_eigenvalue());
    for (data::Sparse* factor : {&by_visitor_, &by_item_}) compute::scale_add(0, factor->values, scale, factor->values);
  }

  size_t visitors() const { return by_visitor_.rows(); }
  size_t items() const { return by_item_.rows(); }

  /// A step of Horner's rule: replaces `columns`, which are not read if they `are_zero`, by G times them, plus
  /// `diagonal` times G's own columns from `first` on.
  void step(View<float> columns, bool are_zero, Row first, float diagonal, View<float> of_visitors) const {
    if (are_zero) {
      std::fill_n(of_visitors.data, of_visitors.rows * of_visitors.cols, 0.0F);
    } else {
      multiply_rows(by_visitor_, columns, of_visitors, 0, visitors());
    }
    for (Row item = first; item < std::min(items(), first + columns.cols); ++item) {
      for (uint32_t i = by_item_.starts[item]; i < by_item_.starts[item + 1]; ++i) {
        of_visitors[by_item_.columns[i]][item - first] += diagonal * by_item_.values[i];
      }
    }
    multiply_rows(by_item_, of_visitors, columns, 0, items());
  }

 private:
  float largest_eigenvalue() const {
    constexpr int kPowers = 12;
    Matrix<float> vector(items());
    Matrix<float> of_visitors(visitors());
    std::ranges::fill(vector.flat(), 1.0F);
    float length = 0;
    for (int power = 0; power < kPowers; ++power) {
      step(vector.view(), false, 0, 0, of_visitors.view());
      length = std::sqrt(compute::dot(vector.flat(), vector.flat()));
      compute::scale_add(0, vector.flat(), 1 / length, vector.flat());
    }
    return length;
  }

  data::Sparse by_visitor_;
  data::Sparse by_item_;
};

/// The coefficients, highest first, of the quadratic that meets 1 / (x + lambda) at the Chebyshev nodes of [0, 1].
std::array<float, 3> inverse_as_quadratic(double lambda) {
  // It is (w(x) - w(-lambda)) / (x + lambda) / -w(-lambda), where w(x) = x^3 - 3/2 x^2 + 9/16 x - 1/32 has those roots.
  const double linear = -1.5 - lambda;
  const double constant = 9.0 / 16 - lambda * linear;
  const double scale = 1 / (1.0 / 32 + lambda * constant);
  return {static_cast<float>(scale), static_cast<float>(scale * linear), static_cast<float>(scale * constant)};
}

Weights train_sparse_ease(Training& training) {
  const Options& options = training.options;
  data::Interactions likes = likes_of_top_items(training);
  const size_t items = likes.items.size();
  const size_t neighbours = std::min<size_t>(options.integer("neighbours"), items);
  const double working_floats = kColumnsAtOnce * (2.0 * items + likes.matrix.rows()) * training.workers.threads();
  training.need_memory(16.0 * likes.matrix.size() + 8.0 * items * neighbours + 4 * working_floats,
                       "lower \"neighbours\"");
  const std::vector<uint32_t> degrees = likes.item_counts();
  const Gram gram(std::move(likes.matrix), degrees, options.real("activity_discount"));
  const std::array coefficients = inverse_as_quadratic(options.real("regularization"));
  std::vector<float> scales(items);
  for (Row item = 0; item < items; ++item)
    scales[item] = static_cast<float>(std::pow(degrees[item], options.real("popularity")));

  NeighbourTable table(items, neighbours);
  training.in_steps("solving", compute::ceil_div(items, kColumnsAtOnce), [&](size_t begin, size_t end) {
    Matrix<float> columns(items, kColumnsAtOnce);
    Matrix<float> of_visitors(gram.visitors(), kColumnsAtOnce);
    Matrix<float> rows(kColumnsAtOnce, items);
    index::Best best;
    for (Row first = begin * kColumnsAtOnce; first < end * kColumnsAtOnce; first += kColumnsAtOnce) {
      for (size_t i = 0; i < coefficients.size(); ++i)
        gram.step(columns.view(), i == 0, first, coefficients[i], of_visitors.view());
      compute::copy_to_columns(compute::Factor::rows(columns.view()), rows.view());
      for (Row item = first; item < std::min(items, first + kColumnsAtOnce); ++item) {
        const std::span<float> row = rows[item - first];
        std::ranges::transform(row, scales, row.begin(),
                               [own = 1 / scales[item]](float weight, float scale) { return weight * scale * own; });
        row[item] = 0;
        best.reset(neighbours);
        best.offer_each(row, FLT_MIN, [&](size_t other) { best.offer(other, row[other]); });
        table.set(item, best.finish());
      }
    }
  });
  return std::move(table).weights(likes.items, training.data);
}

}  // namespace

Kind sparse_ease() {
  return {
      "sparse-ease",
      "ease for larger, sparse catalogues. Its time grows with the items times the likes.",
      {Option::integer("neighbours", 300, 1, 10000, "How many of each item's weights to keep."),
       Option::real("regularization", 0.4, 0.05, 100, "Higher is nearer to item-knn."),
       Option::real("activity_discount", 0.6, 0, 2, "How much less a visitor who likes a lot says about each pair."),
       Option::real("popularity", 0.35, 0, 1, "How much popular items are raised, and rare ones in the history count."),
       Option::integer("max_items", 100000, 1, 1e7, "Rank only the most liked so many.")},
      train_sparse_ease,
      load_neighbour_table};
}

}  // namespace recsys::models
