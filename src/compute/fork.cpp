#include "compute/fork.hpp"

#include <pthread.h>

#include <thread>

namespace recsys::compute {

std::atomic<uint32_t> fork_depth = 0;

namespace {

// Not a shared mutex: that lets a stream of holders starve the fork, and the child could not unlock it.
std::atomic<int> holders = 0;
std::atomic<int> pauses = 0;

void wait_for_zero(const std::atomic<int>& count) {
  while (count > 0) std::this_thread::sleep_for(std::chrono::microseconds(50));
}

void start_child() {
  holders = 0;
  pauses = 0;
  ++fork_depth;
}

[[gnu::constructor]] void watch_forks() { pthread_atfork(ForkDelay::pause_all, ForkDelay::resume_all, start_child); }

}  // namespace

void ForkDelay::sleep_briefly() {
  release();
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  hold();
}

void ForkDelay::pause_all() {
  ++pauses;
  wait_for_zero(holders);
}

void ForkDelay::resume_all() { --pauses; }

void ForkDelay::hold() {
  for (++holders; pauses > 0; ++holders) {
    release();
    wait_for_zero(pauses);
  }
}

void ForkDelay::release() { --holders; }

}  // namespace recsys::compute
