#pragma once

#include <optional>
#include <vector>

#include "base/options.hpp"
#include "compute/workers.hpp"

namespace recsys::engine {

/// The options of one open engine, with the threads that they ask for. Configuring makes a new one, and work that is
/// under way keeps the old.
struct Runtime {
  /// recsys_open documents each.
  static std::vector<std::string_view> keys();

  /// Refuses options that are wrong, or that do not go together.
  explicit Runtime(const Json& given);

  /// All the options, with `changes` in place of their own values.
  Json with(const Json& changes) const;
  Json to_json() const;
  size_t memory_limit() const;

  Options options;                 ///< All but "retrain".
  std::optional<Options> retrain;  ///< None while it is off.
  /// Apart, so that a batch of queries does not wait for a training.
  mutable compute::Workers training_workers;
  mutable compute::Workers query_workers;
};

}  // namespace recsys::engine
