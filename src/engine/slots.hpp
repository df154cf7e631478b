#pragma once

#include "engine/writer.hpp"
#include "models/training.hpp"

/// The writes that change which model a slot serves.
namespace recsys::engine {

/// A model on its way into a slot.
struct NewModel {
  const models::Weights& weights;
  std::shared_ptr<const models::Model> ready;  ///< Loaded for the engine's own data.
  uint32_t meaning;                            ///< The meaning version of the events that it learned from.
};

/// Stores the model and serves it, and returns its `report` with "version" and "time". `confirm` has the last word,
/// with the file locked: it throws to refuse, or returns records that follow the model's.
Json publish(Writer& writer, const NewModel& model, Json report, models::Progress progress, Writer::Prepare confirm);

/// recsys_rollback and recsys_drop_model document these.
Json roll_back(Writer& writer, const std::string& slot);
void drop_model(Writer& writer, const std::string& slot);

}  // namespace recsys::engine
