#include "compute/background.hpp"

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <mutex>

#include "base/clock.hpp"

namespace recsys::compute {
namespace {

/// A thread inherits its mask, so one that is started meanwhile is never open to a signal, even for a moment.
class BlockSignals {
 public:
  BlockSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    // Blocked, a fault would end the process without a word to the host's crash reporter.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_SETMASK, &blocked, &saved_);
  }
  BlockSignals(const BlockSignals&) = delete;
  ~BlockSignals() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }

 private:
  sigset_t saved_{};
};

std::atomic<bool> exiting = false;
std::atomic<int> exit_delays = 0;

void wait_for_delays() {
  // Not for ever: the exiting thread may hold a lock that the work needs.
  constexpr double kLongestWait = 5;
  if (exiting.exchange(true)) return;
  for (const Stopwatch waited; exit_delays > 0 && waited.seconds() < kLongestWait;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

std::jthread start_background_thread(std::function<void(std::stop_token)> work) {
  const BlockSignals blocked;
  std::jthread thread(std::move(work));
  pthread_setname_np(thread.native_handle(), "recsys");
  return thread;
}

ExitDelay::ExitDelay() {
  static std::once_flag once;
  std::call_once(once, [] {
    pthread_atfork(nullptr, nullptr, [] { exit_delays = 0; });
    move_to_front();
  });
  ++exit_delays;
}

ExitDelay::~ExitDelay() { --exit_delays; }

bool ExitDelay::is_exiting() { return exiting; }

void ExitDelay::move_to_front() { std::atexit(wait_for_delays); }

}  // namespace recsys::compute
