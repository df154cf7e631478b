#include "compute/background.hpp"

#include <pthread.h>
#include <unistd.h>

#include <csignal>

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

}  // namespace

std::jthread start_background_thread(std::function<void(std::stop_token)> work) {
  const BlockSignals blocked;
  std::jthread thread(std::move(work));
  pthread_setname_np(thread.native_handle(), "recsys");
  return thread;
}

int64_t process_id() { return getpid(); }

}  // namespace recsys::compute
