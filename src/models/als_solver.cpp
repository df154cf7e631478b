// Implicit alternating least squares (Hu 2008), in the form of Rendle et al. 2021. It minimises
//
//     sum over likes of c (p . q - 1)^2  +  a sum over all pairs of (p . q)^2  +  sum over vectors of lambda |v|^2
//
// where c is the like's confidence, a is "unobserved_weight", and lambda grows with the weight on that vector. With one
// side fixed, each vector of the other is a small linear system, which conjugate gradients solve without forming it.

#include "models/als_solver.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "compute/conjugate_gradients.hpp"
#include "compute/matmul.hpp"
#include "compute/vectors.hpp"

namespace recsys::models::ials {
namespace {

using compute::Matrix;
using compute::View;

/// In training, each solve starts from the last epoch's answer, and a few steps keep up with it.
constexpr int kTrainingSteps = 3;
constexpr int kFoldInSteps = 32;
/// A solve ends when its residual has shrunk by this factor.
constexpr float kTolerance = 3e-3F;

}  // namespace

// The constants were chosen on validation slices of five public data sets.
void choose_options(const Totals& totals, Options& options) {
  const double per_visitor = totals.likes / totals.visitors;
  const double per_item = totals.likes / totals.items;
  // A wider catalogue has more niches, up to where the vectors of very many visitors would take gigabytes.
  const double wanted = std::min(1.25 * std::sqrt(totals.items), 1e8 / (totals.visitors + totals.items));
  options.chosen("factors",
                 std::clamp<size_t>(compute::round_up(static_cast<size_t>(wanted), compute::kLanes), 64, 256));
  const double a = options.chosen_real("unobserved_weight", 1.4 * std::sqrt(per_visitor / totals.items));
  // A typical lambda shrinks singular values by as much, so it is set against those that mere noise would have.
  const double noise_level = data::Sparse::noise_level(totals.visitors, totals.items, totals.likes);
  const double typical_weight = std::sqrt((per_visitor + a * totals.items) * (per_item + a * totals.visitors));
  options.chosen_real("regularization", 0.45 * noise_level / typical_weight);
}

size_t width_for(const Options& options) { return compute::round_up(options.integer("factors"), compute::kLanes); }

Matrix<float> draw_items(size_t count, const Options& options, Random& random) {
  const size_t factors = options.integer("factors");
  const float spread = 0.35F / std::sqrt(static_cast<float>(factors));
  Matrix<float> items(count, width_for(options));
  for (size_t item = 0; item < count; ++item) {
    for (float& value : items[item].first(factors)) value = spread * (random.uniform() - 0.5F);
  }
  return items;
}

void put_items(Weights& weights, Matrix<float> vectors, const Totals& totals) {
  weights.put("item.vectors", std::move(vectors));
  weights.put_values("mean_confidence", std::array{totals.mean_confidence()});
}

FixedSide::FixedSide(View<const float> all, const Options& options, compute::Workers& workers)
    : FixedSide(all, all.rows, compute::gram(all, workers), options) {}

FixedSide::FixedSide(View<const float> some, size_t count, Matrix<float> gram, const Options& options)
    : vectors_(some),
      count_(count),
      unobserved_(std::move(gram)),
      unobserved_weight_(static_cast<float>(options.real("unobserved_weight"))),
      regularization_(static_cast<float>(options.real("regularization"))) {
  compute::scale_add(0, unobserved_.flat(), unobserved_weight_, unobserved_.flat());
}

void FixedSide::improve(const data::Sparse& likes, View<float> vectors, compute::Workers& workers) const {
  workers.run_ranges(likes.rows(), 32, [&](size_t begin, size_t end) {
    for (Row row = begin; row < end; ++row) {
      solve(likes.columns_of(row), likes.values_of(row), kTrainingSteps, vectors[row],
            likes.columns_of(std::min<size_t>(row + 1, end - 1)));
    }
  });
}

void FixedSide::fold_in(std::span<const Row> rows, std::span<const float> confidences, std::span<float> vector) const {
  solve(rows, confidences, kFoldInSteps, vector, {});
}

/// Meanwhile it has the `upcoming` rows fetched from memory.
void FixedSide::solve(std::span<const Row> rows, std::span<const float> confidences, int steps, std::span<float> vector,
                      std::span<const Row> upcoming) const {
  const float weight = std::reduce(confidences.begin(), confidences.end(), unobserved_weight_ * count_);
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

/// Takes a few off `rows`: no more than the CPU can wait for at once, and none where the table fits its cache.
inline void FixedSide::fetch_some(std::span<const Row>& rows) const {
  constexpr size_t kFloatsInCache = size_t{2} << 20;
  constexpr size_t kFloatsAtOnce = 512;
  if (vectors_.rows * vectors_.cols < kFloatsInCache) return;
  for (size_t floats = 0; floats < kFloatsAtOnce && !rows.empty(); floats += vectors_.cols, rows = rows.subspan(1)) {
    for (size_t col = 0; col < vectors_.cols; col += compute::kLanes) __builtin_prefetch(&vectors_[rows[0]][col]);
  }
}

}  // namespace recsys::models::ials
