#include "models/neural/holdout.hpp"

#include <algorithm>
#include <numeric>

#include "data/metrics.hpp"

namespace recsys::models {
namespace {

using data::Row;

/// Rows are judged this many at a time, against the same rivals, which then stay in cache.
constexpr size_t kRun = 32;

size_t share_of(size_t size) { return size < 2 ? 0 : held_of(size); }

}  // namespace

Holdout::Holdout(Training& training, const data::Sparse& matrix)
    : workers_(training.workers), random_(training.random.bits()), kept_{.cols = matrix.cols} {
  size_t offered = 0;
  for (Row row = 0; row < matrix.rows(); ++row) offered += share_of(matrix.size(row));
  const size_t wanted =
      std::min({static_cast<size_t>(training.options.integer("validation")), matrix.size() / 20, offered});
  kept_.columns.reserve(matrix.size());
  kept_.values.reserve(matrix.size());

  for (Row row = 0; row < matrix.rows(); ++row) {
    size_t to_hold = wanted >= kLeastHeld && random_.below(offered) < wanted ? share_of(matrix.size(row)) : 0;
    if (to_hold > 0) held_rows_.push_back(row);
    for (uint32_t entry = matrix.starts[row], end = matrix.starts[row + 1]; entry < end; ++entry) {
      const bool is_held = to_hold > 0 && random_.below(end - entry) < to_hold;
      (is_held ? held_ : kept_).add(matrix.columns[entry], matrix.values[entry]);
      if (is_held && --to_hold == 0) held_.end_row();
    }
    kept_.end_row();
  }
}

Holdout::Validation Holdout::by_rank(const Negatives& negatives, Scorer scorer) const {
  // A larger catalogue needs more rivals for the top of the sample to resemble the top of a real list.
  const size_t rivals = std::clamp<size_t>(kept_.cols / 16, 48, 1024);
  return mean_over_entries([this, &negatives, scorer = std::move(scorer), rivals](size_t i) {
    const auto held = held_.columns_of(i);
    std::vector<Row> items(held.begin(), held.end());
    Random random = random_.fork(i / kRun);
    for (size_t draw = 0; draw < rivals; ++draw) {
      const Row item = random.below(kept_.cols);
      if (negatives.could_draw(held_rows_[i], item) && std::ranges::find(held, item) == held.end())
        items.push_back(item);
    }
    std::vector<float> scores(items.size());
    scorer(held_rows_[i], items, scores);
    double sum = 0;
    for (const float score : std::span(scores).first(held.size())) {
      const auto rank =
          std::count_if(scores.begin() + held.size(), scores.end(), [=](float rival) { return rival >= score; });
      sum += data::discount(rank);
    }
    return sum;
  });
}

Holdout::Validation Holdout::by_error(Scorer scorer) const {
  return mean_over_entries([this, scorer = std::move(scorer)](size_t i) {
    std::vector<float> scores(held_.size(i));
    scorer(held_rows_[i], held_.columns_of(i), scores);
    return std::inner_product(scores.begin(), scores.end(), held_.values_of(i).begin(), 0.0, std::minus(),
                              [](double score, double value) { return (score - value) * (score - value); });
  });
}

Holdout::Validation Holdout::mean_over_entries(std::function<double(size_t)> sum_of_row) const {
  if (held_.size() == 0) return nullptr;
  return [this, sum_of_row = std::move(sum_of_row)] {
    std::vector<double> sums(held_.rows());
    workers_.run_ranges(sums.size(), kRun, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) sums[i] = sum_of_row(i);
    });
    return std::accumulate(sums.begin(), sums.end(), 0.0) / held_.size();
  };
}

}  // namespace recsys::models
