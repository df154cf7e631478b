#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>

#include "base/function_ref.hpp"
#include "compute/memory.hpp"

namespace recsys::compute {

/// Runs numbered tasks on a few threads, the caller's among them. Callers cut their work into tasks whose bounds do not
/// depend on the threads, and add up partial results in task order; that makes every result reproducible.
class Workers {
 public:
  /// 0 is one per core. With 1, no thread is ever started.
  explicit Workers(size_t threads);
  ~Workers();

  size_t threads() const { return threads_; }

  /// Runs `task(0)` to `task(count - 1)` with denormals flushed to zero, and rethrows an exception of theirs. A caller
  /// that finds the workers busy, as a nested one does, does not wait for them: it runs its tasks itself.
  void run(size_t count, FunctionRef<void(size_t)> task);

  /// Runs `task(begin, end)` over [0, count) in ranges of `grain`.
  void run_ranges(size_t count, size_t grain, FunctionRef<void(size_t, size_t)> task) {
    run(ceil_div(count, grain), [&](size_t i) { task(i * grain, std::min(count, (i + 1) * grain)); });
  }

 private:
  class Team;

  size_t threads_;
  std::unique_ptr<Team> team_;
  std::atomic_flag busy_;
};

}  // namespace recsys::compute
