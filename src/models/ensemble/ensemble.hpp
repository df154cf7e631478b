#pragma once

#include <optional>
#include <vector>

#include "models/ensemble/member.hpp"

/// Several models as one. The members propose candidates for a ranker, and the raters' predictions are averaged.
namespace recsys::models {

Kind ensemble();

/// An ensemble whose rehearsal is over.
struct Cast {
  std::vector<Member> members;
  std::vector<std::shared_ptr<const Weights>> rehearsed;  ///< Of each member that has `then`.
  std::optional<Weights> ranker;                          ///< Without one, there is one member, and it answers alone.
  std::vector<Member> raters;
  double seconds_for_raters = 0;  ///< Of the budget, which the members leave them.
};

/// Trains the cast on all the data, and writes it into the options, which are an ensemble's.
Weights perform(Training& training, Cast cast);

std::unique_ptr<Model> load_ensemble(const Loading& loading);

}  // namespace recsys::models
