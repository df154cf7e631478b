#pragma once

#include "models/recipe.hpp"

/// What a model needs in order to serve in an engine that lacks the events which it learned from.
namespace recsys::models {

/// False for a model that answers from other visitors' events as they stand.
bool is_portable(std::string_view model);

/// Refuses such a model, and one that has it as a member or is asked to try it.
void require_portable(const Recipe& recipe);

/// Adds to the weights what the model otherwise reads from `data` at a query.
void make_portable(Weights& weights, const data::Snapshot& data);

}  // namespace recsys::models
