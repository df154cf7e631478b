#pragma once

#include <vector>

#include "models/ensemble/ranker.hpp"
#include "models/ensemble/rehearsal.hpp"

namespace recsys::models {

/// The options of the ranker, as every model that has one declares them.
std::vector<Option> ranker_options(bool as_youtube);

Rehearsal::Plan rehearsal_plan(const Options& options);
Ranker::Shape ranker_shape(const Options& options, size_t members, const Weights& tables, const data::Snapshot& data);

}  // namespace recsys::models
