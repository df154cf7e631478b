#pragma once

#include "engine/writer.hpp"
#include "models/training.hpp"

namespace recsys::engine {

/// Evaluates on snapshots, and writes nothing. `test` holds the test events, or is null. recsys_evaluate documents the
/// options and the report.
Json evaluate(Writer& writer, Writer* test, const Json& options, models::Progress progress);

}  // namespace recsys::engine
