// SVD++ (Koren 2008): what a visitor chose to look at tells of their taste, whatever they made of it. Their vector is
//
//     z_u = p_u + anchor_u,      anchor_u = n^-1/2 (sum over their n items of y_j)
//
// The usual descent touches every y of a visitor at each rating, so no two visitors can go at once. This takes turns
// instead: an epoch of mf on z and q, in which z decays towards its anchor; then, with z fixed so that no prediction
// changes, a sweep over y that leaves as little as it can to p. Both descend on the one loss.

#include <algorithm>

#include "compute/vectors.hpp"
#include "models/factors/descent.hpp"
#include "models/factors/rating_model.hpp"
#include "models/factors/rating_problem.hpp"
#include "models/table.hpp"

namespace recsys::models {
namespace {

using compute::kLanes;
using compute::Matrix;

/// The rows of the items that the visitor rated or liked.
void find_chosen(data::History& history, const index::ItemRows& items, Basket& chosen) {
  chosen.rows.clear();
  for (const data::Preference& preference : history.preferences()) {
    const Row row = items.row(preference.item);
    if (row != data::kNoRow && (preference.rated() || preference.liked())) chosen.rows.push_back(row);
  }
  chosen.weights.assign(chosen.rows.size(), 1 / std::sqrt(static_cast<float>(chosen.rows.size())));
}

/// By visitor, each item with its weight in the anchor.
data::Sparse choices_of(const data::Snapshot& data, const data::Interactions& ratings) {
  data::Sparse choices{.cols = ratings.items.size()};
  data::History history;
  Basket chosen;
  for (const data::Visitor visitor : ratings.visitors) {
    history.load(data, visitor);
    find_chosen(history, ratings.items, chosen);
    choices.columns.insert(choices.columns.end(), chosen.rows.begin(), chosen.rows.end());
    choices.values.insert(choices.values.end(), chosen.weights.begin(), chosen.weights.end());
    choices.end_row();
  }
  return choices;
}

/// Minimises, over y, the sum of the penalties of every p and every y.
class AnchorFit {
 public:
  AnchorFit(const Training& training, const data::Interactions& ratings, size_t width)
      : workers_(training.workers),
        choosers_(choices_of(training.data, ratings).transposed()),
        pulls_(choosers_.size()),
        inputs_(choosers_.rows(), width),
        anchors_(ratings.matrix.rows(), width) {
    const auto regularization = static_cast<float>(training.options.real("choice_regularization"));
    for (Row item = 0; item < choosers_.rows(); ++item) {
      const float penalty = rating_penalty(choosers_.size(item), regularization);
      float curvature = penalty;
      for (size_t i = choosers_.starts[item]; i < choosers_.starts[item + 1]; ++i) {
        pulls_[i] = choosers_.values[i] * rating_penalty(ratings.matrix.size(choosers_.columns[i]), 1);
        curvature += pulls_[i] * choosers_.values[i];
      }
      for (size_t i = choosers_.starts[item]; i < choosers_.starts[item + 1]; ++i) pulls_[i] /= curvature;
      decays_.push_back(penalty / curvature);
    }
  }

  /// Solves for each y in turn. Factors do not bear on each other here, so threads take a strip of them each.
  void sweep(compute::View<const float> visitors) {
    workers_.run(visitors.cols / kLanes, [&](size_t strip) {
      const size_t first = strip * kLanes;
      Matrix<float> own(visitors.rows, kLanes);  // p
      for (Row row = 0; row < visitors.rows; ++row) {
        for (size_t i = 0; i < kLanes; ++i) own[row][i] = visitors[row][first + i] - anchors_[row][first + i];
      }
      for (Row item = 0; item < choosers_.rows(); ++item) solve(item, inputs_[item].subspan(first, kLanes), own);
      for (Row row = 0; row < visitors.rows; ++row) {
        for (size_t i = 0; i < kLanes; ++i) anchors_[row][first + i] = visitors[row][first + i] - own[row][i];
      }
    });
  }

  const float* anchors() const { return anchors_.data(); }
  Matrix<float> inputs() && { return std::move(inputs_); }

 private:
  void solve(Row item, std::span<float> input, Matrix<float>& own) const {
    std::array<float, kLanes> change{};
    compute::add_rows(own.view(), choosers_.columns_of(item), &pulls_[choosers_.starts[item]], change.data());
    for (size_t i = 0; i < kLanes; ++i) {
      change[i] = decays_[item] * input[i] - change[i];
      input[i] -= change[i];
    }
    compute::add_to_rows(own.view(), choosers_.columns_of(item), choosers_.values_of(item).data(), change.data());
  }

  compute::Workers& workers_;
  data::Sparse choosers_;      ///< By item.
  std::vector<float> pulls_;   ///< By entry of `choosers_`: how far that visitor's p moves the item's y.
  std::vector<float> decays_;  ///< By item: how far its y moves towards zero.
  Matrix<float> inputs_;       ///< y
  Matrix<float> anchors_;
};

Weights train_svdpp(Training& training) {
  const RatingProblem problem = RatingProblem::from(training, 1);
  RatingFit fit(training, problem.grid, problem.biases);
  AnchorFit anchor_fit(training, problem.ratings, fit.items().vectors().cols);
  descend(training, fit.items().vectors(), [&](float rate, Random random) {
    fit.epoch(rate, random, anchor_fit.anchors());
    anchor_fit.sweep(fit.visitors().vectors());
  });
  Weights weights = problem.weights(training, fit);
  weights.put("item.inputs", std::move(anchor_fit).inputs());
  return weights;
}

class Svdpp final : public RatingModel {
 public:
  explicit Svdpp(const Loading& loading)
      : RatingModel(loading), inputs_(weights().matrix("item.inputs", items().size(), padded(factors()))) {}

 private:
  bool add_anchor(data::History& history, std::span<float> vector) const override {
    Basket& chosen = basket_of({});
    find_chosen(history, items(), chosen);
    compute::add_rows(inputs_, chosen.rows, chosen.weights.data(), vector.data());
    return !chosen.rows.empty();
  }

  compute::View<const float> inputs_;
};

}  // namespace

Kind svdpp() {
  std::vector<Option> options = rating_options(Option::integer("factors", 64, 1, 2048, "The length of each vector."));
  options.push_back(Option::real("choice_regularization", 1, 0.001, 1000,
                                 "Higher trusts less in which items a user chose, beside how they rated them."));
  return {"svd++",     "mf that also learns from which items a user chose, rated or not. More accurate, and slower.",
          options,     train_svdpp,
          load<Svdpp>, true};
}

}  // namespace recsys::models
