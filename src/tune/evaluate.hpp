#pragma once

#include "base/error.hpp"
#include "models/training.hpp"
#include "serve/state.hpp"

namespace recsys::tune {

/// Compares models on a split of the state's data, or on the events of `test` unless that is null. recsys_evaluate
/// documents the options and the report.
Json evaluate(const serve::State& state, const data::Snapshot* test, const Json& options, const models::Means& means);

/// Takes the memory that a split of `data` needs out of `means`, or refuses.
void set_memory_aside_for_split(const data::Snapshot& data, models::Means& means);

}  // namespace recsys::tune
