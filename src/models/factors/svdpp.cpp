#include "models/factors/svdpp.hpp"

#include <algorithm>

#include "compute/vectors.hpp"
#include "models/factors/descent.hpp"
#include "models/table.hpp"

namespace recsys::models {
namespace {

using compute::kLanes;
using compute::Matrix;

void find_chosen(data::History& history, const index::ItemRows& items, Basket& chosen) {
  chosen.rows.clear();
  for (const data::Preference& preference : history.preferences()) {
    const Row row = items.row(preference.item);
    if (row != data::kNoRow && (preference.rated() || preference.liked())) chosen.rows.push_back(row);
  }
  chosen.weights.assign(chosen.rows.size(), 1 / std::sqrt(static_cast<float>(chosen.rows.size())));
}

Weights train_svdpp(Training& training) {
  const RatingProblem problem = RatingProblem::from(training, 1);
  SvdppFit fit(training, problem.ratings, problem.grid, problem.biases);
  fit.run(training);
  return std::move(fit).weights(training, problem);
}

}  // namespace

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

AnchorFit::AnchorFit(const Training& training, const data::Interactions& ratings, size_t width)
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

void AnchorFit::sweep(compute::View<const float> visitors) {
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

void AnchorFit::solve(Row item, std::span<float> input, Matrix<float>& own) const {
  std::array<float, kLanes> change{};
  compute::add_rows(own.view(), choosers_.columns_of(item), &pulls_[choosers_.starts[item]], change.data());
  for (size_t i = 0; i < kLanes; ++i) {
    change[i] = decays_[item] * input[i] - change[i];
    input[i] -= change[i];
  }
  compute::add_to_rows(own.view(), choosers_.columns_of(item), choosers_.values_of(item).data(), change.data());
}

void SvdppFit::epoch(float rate, Random random) {
  factors_.epoch(rate, random, anchors().data);
  anchors_.sweep(factors_.visitors().vectors());
}

void SvdppFit::run(Training& training) {
  descend(training, factors_.items().vectors(), [&](float rate, Random random) { epoch(rate, random); });
}

Weights SvdppFit::weights(const Training& training, const RatingProblem& problem) && {
  Weights weights = problem.weights(training, factors_);
  weights.put("item.inputs", std::move(anchors_).inputs());
  return weights;
}

Svdpp::Svdpp(const Loading& loading, bool anchors_bias)
    : RatingModel(loading),
      inputs_(weights().matrix("item.inputs", items().size(), padded(factors() + (anchors_bias ? 1 : 0)))) {}

bool Svdpp::add_anchor(data::History& history, std::span<float> vector) const {
  Basket& chosen = basket_of({});
  find_chosen(history, items(), chosen);
  compute::add_rows(inputs_, chosen.rows, chosen.weights.data(), vector.data());
  return !chosen.rows.empty();
}

std::vector<Option> svdpp_options(double choice_regularization) {
  std::vector<Option> options = rating_options(Option::integer("factors", 64, 1, 2048, "The length of each vector."));
  options.push_back(Option::real("choice_regularization", choice_regularization, 0.001, 1000,
                                 "Higher trusts less in which items a user chose, beside how they rated them."));
  return options;
}

Kind svdpp() {
  return {
      "svd++",          "mf that also learns from which items a user chose, rated or not. More accurate, and slower.",
      svdpp_options(1), train_svdpp,
      load<Svdpp>,      true};
}

}  // namespace recsys::models
