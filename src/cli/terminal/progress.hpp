#pragma once

#include <chrono>
#include <csignal>
#include <string_view>

#include "recsys_c.h"

namespace recsys::cli {

// Accompanies long work: it draws a bar on standard error if that is a terminal, and turns Ctrl-C and SIGTERM into a
// request to stop, so that the work can clean up. A second Ctrl-C ends the process at once.
class Progress {
 public:
  Progress();
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // Returns false once the user has asked to stop.
  bool update(std::string_view stage, double fraction);

  // A recsys_progress_callback whose `user_data` is one of these.
  static std::int32_t callback(const recsys_progress* state, void* progress) {
    return static_cast<Progress*>(progress)->update(state->stage, state->fraction) ? 0 : 1;
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct sigaction old_interrupt_{};
  struct sigaction old_terminate_{};
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_drawn_ = start_;
};

}  // namespace recsys::cli
