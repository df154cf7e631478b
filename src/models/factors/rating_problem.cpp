#include "models/factors/rating_problem.hpp"

#include <optional>

#include "data/estimate.hpp"
#include "models/factors/descent.hpp"

namespace recsys::models {
namespace {

/// What suits dense ratings. Sparse ones may want several times as much, and those with little noise a fraction.
constexpr double kUsualRegularization = 1.1;

/// A random tenth of the ratings, and the rest.
struct Trial {
  data::Sparse held_out;
  data::Sparse rest;
};

Trial trial_of(const data::Sparse& ratings, Random random) {
  Trial trial{{.cols = ratings.cols}, {.cols = ratings.cols}};
  for (Row visitor = 0; visitor < ratings.rows(); ++visitor) {
    for (size_t i = ratings.starts[visitor]; i < ratings.starts[visitor + 1]; ++i) {
      (i > 0 && random.below(10) == 0 ? trial.held_out : trial.rest).add(ratings.columns[i], ratings.values[i]);
    }
    trial.held_out.end_row();
    trial.rest.end_row();
  }
  return trial;
}

data::Estimate mean_squared_error(const RatingFit& fit, const data::Sparse& ratings) {
  std::vector<double> squares(ratings.rows());
  std::vector<double> counts(ratings.rows());
  for (Row visitor = 0; visitor < ratings.rows(); ++visitor) {
    for (size_t i = ratings.starts[visitor]; i < ratings.starts[visitor + 1]; ++i) {
      const float error = ratings.values[i] - fit.predict(visitor, ratings.columns[i]);
      squares[visitor] += error * error;
      ++counts[visitor];
    }
  }
  return data::Estimate::mean(squares, counts);
}

struct Choice {
  double regularization;
  bool factors_help;
};

/// Walks from the usual value, up or else down, for as long as held-out ratings are predicted better. It takes at most
/// half of the budget.
Choice choose_by_trials(const Training& training, const data::Sparse& ratings) {
  constexpr double kStride = 1.3;
  constexpr int kMostStrides = 6;
  Trial trial = trial_of(ratings, training.random.fork(2));
  const Biases biases(trial.rest, !has_biases(training.options));
  biases.standardise(trial.rest);
  biases.standardise(trial.held_out);
  const Grid grid(trial.rest, training.random.fork(3), training.workers);
  const auto progress = [&](std::string_view, double fraction) {
    training.progress("choosing regularization", fraction);
  };
  const auto error_at = [&](double regularization) -> std::optional<data::Estimate> {
    Training run = training;
    run.progress = progress;
    run.budget /= 2;
    if (run.out_of_time()) return std::nullopt;
    run.options.set_real("regularization", regularization);
    RatingFit fit(run, grid, biases);
    fit.run(run);
    if (run.out_of_time()) return std::nullopt;
    return mean_squared_error(fit, trial.held_out);
  };

  double best = kUsualRegularization;
  auto least_error = trial.held_out.size() > 0 ? error_at(best) : std::nullopt;
  if (!least_error) return {best, true};
  for (const double stride : {kStride, 1 / kStride}) {
    for (int i = 0; i < kMostStrides; ++i) {
      const double next = std::round(best * stride * 100) / 100;
      auto error = error_at(next);
      if (!error || error->value() >= least_error->value()) break;
      best = next;
      least_error = std::move(error);
    }
    if (best != kUsualRegularization) break;
  }
  const data::Estimate gain = mean_squared_error(RatingFit(training, grid, biases), trial.held_out) - *least_error;
  return {best, gain.value() > gain.margin()};
}

}  // namespace

std::vector<Option> rating_options(Option factors) {
  return {
      std::move(factors), Option::integer("epochs", 20, 1, 10000, "Passes over the ratings."),
      Option::real("learning_rate", 0.7, 1e-6, 1000, "The size of the first epoch's steps."), decay_option(),
      Option::real("regularization", 0, 0, 100,
                   "Higher is nearer to plain biases. 0: chosen by a few trial runs, which take most of the time.")};
}

RatingProblem RatingProblem::from(Training& training, size_t more_tables) {
  Options& options = training.options;
  data::Interactions ratings = training.ratings();
  data::Sparse& matrix = ratings.matrix;
  const size_t factors = options.integer("factors");
  if (factors > 0) require_company(training, ratings);
  const double row_bytes = 64 + 4.0 * padded(factors + 2) * (2.25 + more_tables);
  training.need_memory((30.0 + 16.0 * more_tables) * matrix.size() + row_bytes * (matrix.rows() + matrix.cols),
                       "lower \"factors\"");

  Grid::shelve(ratings);
  Choice choice{options.real("regularization"), true};
  if (factors > 0 && choice.regularization == 0) choice = choose_by_trials(training, matrix);
  options.set_real("regularization", choice.regularization);
  Biases biases(matrix, !has_biases(options));
  biases.standardise(matrix);
  Grid grid(matrix, training.random.fork(1), training.workers);
  return {std::move(ratings), std::move(biases), std::move(grid), choice.factors_help};
}

Weights RatingProblem::weights(const Training& training, const RatingFit& fit) const {
  const size_t factors = training.options.integer("factors");
  compute::Matrix<float> items = widened(fit.items().vectors(), ratings.items.size(), factors, 2);
  compute::Matrix<float> users = widened(fit.visitors().vectors(), ratings.users.size(), factors, 2);
  for (Row item = 0; item < items.rows(); ++item) items[item][factors] = fit.items().bias(item);
  for (Row user = 0; user < users.rows(); ++user) {
    users[user][factors] = 1;
    users[user][factors + 1] = fit.visitors().bias(user);
  }
  Weights weights = vector_weights(training, ratings, std::move(items), std::move(users));
  weights.put_values("mean_and_unit", std::array{biases.mean, biases.unit});
  return weights;
}

}  // namespace recsys::models
