#pragma once

#include "support/engine.hpp"

namespace recsys::test {

/// Writes a numbered series of changes, and later tells from a file how many of them it holds. Most add a batch of
/// events, live or as an import; some put attributes, and some train.
struct Ledger {
  enum class Change { kAdd, kImport, kPut, kTrain };

  static Change change_at(uint64_t step);

  /// `progress` hears a training.
  static void write(const Engine& engine, uint64_t step, const Engine::Progress& progress = nullptr);

  /// Throws unless the engine holds just the first so many steps, each whole, and answers from their last model.
  static uint64_t steps_in(const Engine& engine);
};

}  // namespace recsys::test
