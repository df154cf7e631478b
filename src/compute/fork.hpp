#pragma once

#include <atomic>
#include <cstdint>

/// A child of fork has a copy of all its parent's memory, but only the thread that forked.
namespace recsys::compute {

/// One more in a child of fork than in its parent. What remembers it can tell whether it was inherited.
extern std::atomic<uint32_t> fork_depth;

/// While one of these lives, `fork` waits. Hold it over a call into a library that takes process-wide locks, which a
/// child would otherwise find locked for ever. A thread holds one at a time, and runs no callback of the host's under
/// it.
class ForkDelay {
 public:
  ForkDelay() { hold(); }
  ForkDelay(const ForkDelay&) = delete;
  ~ForkDelay() { release(); }

  /// For a holder that has nothing locked, and is about to wait: it lets forks pass meanwhile.
  static void sleep_briefly();

  /// For a fork handler that needs every holder gone before it runs. In the child, no resuming is needed.
  static void pause_all();
  static void resume_all();

 private:
  static void hold();
  static void release();
};

}  // namespace recsys::compute
