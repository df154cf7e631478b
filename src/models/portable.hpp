#pragma once

#include "models/recipe.hpp"

/// What a model needs in order to serve in an engine that lacks the events which it learned from.
namespace recsys::models {

/// Refuses a model that `reads_live_events`, and one that has such a member or is asked to try it.
void require_portable(const Recipe& recipe);

/// Adds to the weights what the model otherwise reads from `data` at a query.
void make_portable(Weights& weights, const data::Snapshot& data);

}  // namespace recsys::models
