#pragma once

#include "engine/writer.hpp"
#include "models/recipe.hpp"

namespace recsys::engine {

/// Trains on a snapshot while writes and queries go on, stores the model, and publishes it. recsys_train documents the
/// options and the report.
Json train(Writer& writer, const Json& options, models::Progress progress);

/// Trains what was `asked` for, which is the options of recsys_train without the slot, and adds to `report` how it
/// went.
models::Trained train_as_asked(const Json& asked, const data::Snapshot& data, const models::Means& means, Json& report);

}  // namespace recsys::engine
