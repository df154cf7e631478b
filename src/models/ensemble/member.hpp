#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

#include "models/recipe.hpp"

namespace recsys::models {

/// A model within an ensemble: a recipe, with the keys "then" and "weight" beside its own.
struct Member {
  /// Reads the list `option`. A member with no seed gets one from `random`.
  static std::vector<Member> all_in(const Options& options, std::string_view option, Random random = Random(0));
  Json to_json() const;

  /// Its training on everything. `rehearsed` are its weights from the rehearsal, which `then` needs. What the run
  /// chooses is written back.
  Trained finish(const data::Snapshot& data, const Means& means, const Weights* rehearsed);

  Recipe recipe;
  /// With these changes to its options, it goes on from its weights of the rehearsal. If null, it starts afresh.
  Json then;
  std::optional<double> weight;  ///< Of a rater.
};

}  // namespace recsys::models
