#pragma once

#include <string>
#include <vector>

#include "engine/writer.hpp"
#include "models/training.hpp"

/// Training a slot's model again, unasked. docs/retraining.md gives the rules.
namespace recsys::engine {

/// The slots that the engine's option "retrain" finds due.
std::vector<std::string> due_slots(Writer& writer);

/// Unless another engine was first, trains a challenger, and publishes it if it is no worse than the slot's model. The
/// outcome goes into the file, a failure too. It throws only where that cannot be written.
void retrain(Writer& writer, const std::string& slot, models::Progress progress);

}  // namespace recsys::engine
