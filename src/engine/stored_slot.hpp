#pragma once

#include <optional>
#include <string>

#include "base/json.hpp"
#include "data/ids.hpp"
#include "store/log.hpp"

namespace recsys::engine {

/// What the log says of a slot.
struct StoredSlot {
  struct Model {
    store::BundleId bundle = 0;
    uint64_t version = 0;
    std::string record;  ///< The JSON of its record.
    bool is_imported = false;
  };

  /// Applies a record that names this slot. It lies at `position` of the log, after so many `events`.
  void apply(store::Kind kind, const Json& record, int64_t position, data::EventIndex events);

  /// The current model's `report`, with "previous" and "retrain".
  Json describe(Json report) const;

  std::optional<Model> current, previous;
  uint64_t last_version = 0;
  int64_t changed_at = 0;  ///< The position of the last record that changed `current`.

  /// The last background retrain since then, as docs/retraining.md describes it; "{}" if there was none.
  std::string attempt = "{}";
  /// The next retrain counts its events and seconds from these.
  data::EventIndex settled_events = 0;
  double settled_time = 0;
};

}  // namespace recsys::engine
