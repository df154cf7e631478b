#pragma once

#include <functional>
#include <stop_token>
#include <thread>

/// What a library needs in order to keep a thread in somebody else's process.
namespace recsys::compute {

/// Starts a thread, named "recsys", that never receives the host's signals. Only its own faults reach a handler.
std::jthread start_background_thread(std::function<void(std::stop_token)> work);

/// A host may exit without closing its engines, and oneDNN and oneTBB then tear down what a background thread is using.
/// So `exit` first waits, for a few seconds at most, until none of these is left. Their holders watch `is_exiting`.
class ExitDelay {
 public:
  ExitDelay();
  ExitDelay(const ExitDelay&) = delete;
  ~ExitDelay();

  static bool is_exiting();

  /// Exit handlers run latest first, so this puts the wait before all that there are by now. Each call takes memory.
  static void move_to_front();
};

}  // namespace recsys::compute
