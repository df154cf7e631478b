#pragma once

#include "models/recipe.hpp"

namespace recsys::models {

/// The row of "auto". It is a procedure and no model, so it has neither `train` nor `load`.
Kind automatic();

/// Finds a model for the data within the budget. Its recipe is that of an ordinary model, and reproduces it.
Trained search(const Recipe& asked, const data::Snapshot& data, const Means& means);

}  // namespace recsys::models
