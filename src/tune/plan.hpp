#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/recipe.hpp"
#include "serve/state.hpp"
#include "tune/exam.hpp"

namespace recsys::tune {

/// A model to be evaluated.
struct Entrant {
  std::string name;
  models::Recipe recipe;
  double budget = INFINITY;
  /// A slot's model, where it can be taken as it is, since it never saw the test events. Otherwise it is trained.
  const serve::Deployment* served = nullptr;
};

/// The options of recsys_evaluate, checked, and with all that they leave open decided.
struct Plan {
  /// `test` has the test events, or is null. The plan points into `state`.
  static Plan from(const Json& options, const serve::State& state, const data::Snapshot* test);

  std::optional<data::Holdout> holdout;  ///< None where the test events are given.
  Protocol protocol;
  std::vector<Entrant> entrants;  ///< The baseline leads.
  size_t samples = 0;
  bool has_learning_curves = false;
};

/// As the options spell them.
std::string_view name_of(Task task);
std::string_view name_of(data::Holdout::By by);

}  // namespace recsys::tune
