#pragma once

#include "engine/writer.hpp"
#include "models/training.hpp"

/// The writes that change which model a slot serves.
namespace recsys::engine {

/// A model on its way into a slot.
struct NewModel {
  const models::Weights& weights;
  std::shared_ptr<const models::Model> ready;  ///< Loaded for `data`, or null.
  const data::Snapshot& data;                  ///< The engine's, when the training began.
  data::EventIndex learned;                    ///< It learned from the events before this one.
};

/// Stores the model and serves it, and returns its `report` with "version" and "time". `confirm` has the last word,
/// with the file locked: it throws to refuse, or returns records that follow the model's.
Json publish(Writer& writer, const NewModel& model, Json report, models::Progress progress, Writer::Prepare confirm);

/// The one that the options name, or else the default.
std::string slot_in(const Json& options);

/// Refuses a slot that holds no model.
const StoredSlot& occupied(const Replica& replica, const std::string& slot);

/// recsys_rollback and recsys_drop_model document these.
Json roll_back(Writer& writer, const std::string& slot);
void drop_model(Writer& writer, const std::string& slot);

}  // namespace recsys::engine
