// Matrix factorisation for ratings: with biases (Koren et al. 2009), or without (Salakhutdinov and Mnih 2007).

#include "models/factors/rating_model.hpp"
#include "models/factors/rating_problem.hpp"
#include "models/table.hpp"

namespace recsys::models {
namespace {

Weights train_mf(Training& training) {
  const RatingProblem problem = RatingProblem::from(training, 0);
  if (!problem.factors_help) {
    training.options.set_integer("factors", 0);
    training.notes.emplace_back(
        "factors predicted held-out ratings no better than luck would, so there are none; set \"regularization\" to "
        "keep them");
  }
  RatingFit fit(training, problem.grid, problem.biases);
  if (training.options.integer("factors") > 0) fit.run(training);
  return problem.weights(training, fit);
}

}  // namespace

Kind mf() {
  std::vector<Option> options =
      rating_options(Option::integer("factors", 64, 0, 2048, "The length of each vector. 0: biases alone."));
  options.push_back(Option::flag("biases", true, "Give each user and each item an offset from the mean rating."));
  return {"mf",
          "Matrix factorisation for ratings. Quick, and the first one to try for predicting them.",
          options,
          train_mf,
          load<RatingModel>,
          true};
}

}  // namespace recsys::models
