#pragma once

#include "engine/writer.hpp"
#include "models/training.hpp"

namespace recsys::engine {

/// Trains on a snapshot while writes and queries go on, stores the model, and publishes it. recsys_train documents the
/// options and the report.
Json train(Writer& writer, const Json& options, models::Progress progress);

}  // namespace recsys::engine
