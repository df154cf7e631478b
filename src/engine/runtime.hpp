#pragma once

#include "base/options.hpp"
#include "compute/workers.hpp"

namespace recsys::engine {

/// The options of one open engine, with the threads that they ask for. Configuring makes a new one, and work that is
/// under way keeps the old.
struct Runtime {
  /// recsys_open documents each.
  static std::span<const Option> declared();

  explicit Runtime(Options given);

  size_t memory_limit() const;

  Options options;
  /// Apart, so that a batch of queries does not wait for a training.
  mutable compute::Workers training_workers;
  mutable compute::Workers query_workers;
};

}  // namespace recsys::engine
