#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "models/table.hpp"

namespace recsys::models {

struct Trained;

/// All that decides a model besides its data.
struct Recipe {
  /// Reads the keys "model", "options" and "seed", and passes over any other.
  static Recipe from(const Json& json);
  Json to_json() const;

  /// Refuses a run whose weights are not finite.
  Trained train(const data::Snapshot& data, const Means& means, const Weights* start = nullptr) const;

  const Kind* kind;
  Options options;
  uint64_t seed = 0;
};

struct Trained {
  Recipe recipe;  ///< With all that the run chose filled in: it reproduces the model with no budget.
  std::shared_ptr<const Weights> weights;
  std::shared_ptr<const Model> model;
  std::vector<std::string> notes;
  double seconds = 0;
  std::string search;  ///< JSON: what a procedure, such as auto, tried. Empty for a model.
};

/// Whether a training failed for a reason that need not stop another model's.
bool is_fault_of_one_model(const Error& error);

/// Reads the key "budget"; infinite without it.
double budget_from(const Json& json);

}  // namespace recsys::models
