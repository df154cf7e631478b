#include "compute/workers.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "compute/fork.hpp"
#include "compute/machine.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace recsys::compute {
namespace {

/// Denormals make arithmetic many times slower, and decaying weights drift into them.
class FlushDenormals {
#ifdef __x86_64__
 public:
  FlushDenormals() { _mm_setcsr(_MM_MASK_MASK | _MM_FLUSH_ZERO_ON | kDenormalsAreZero); }
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned kDenormalsAreZero = 0x40;
  unsigned saved_ = _mm_getcsr();
#endif
};

/// Tasks that any number of threads take in turn.
class TaskQueue {
 public:
  TaskQueue(size_t count, FunctionRef<void(size_t)> task) : count_(count), task_(task) {}

  void drain() noexcept {
    [[maybe_unused]] const FlushDenormals flush;
    for (size_t i = next_++; i < count_; i = next_++) {
      try {
        task_(i);
      } catch (...) {
        next_ = count_;
        const std::scoped_lock lock(mutex_);
        if (i < failed_task_) std::tie(failed_task_, failure_) = std::pair(i, std::current_exception());
      }
    }
  }

  /// Rethrows the failure of the lowest task, which is the one that a single thread would have met.
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  size_t count_;
  FunctionRef<void(size_t)> task_;
  std::atomic<size_t> next_ = 0;
  std::mutex mutex_;
  size_t failed_task_ = count_;
  std::exception_ptr failure_;
};

/// The fork depth of the process that started oneTBB's threads. Its children lack them, and cannot start others.
constexpr uint32_t kNotStarted = UINT32_MAX;
std::atomic<uint32_t> pool_owner = kNotStarted;

size_t threads_for(size_t wanted) {
  if (wanted == 1 || (pool_owner != kNotStarted && pool_owner != fork_depth)) return 1;
  // oneTBB prints a warning when it is asked for more threads than there are cores.
  return std::min(wanted == 0 ? SIZE_MAX : wanted, usable_cores());
}

}  // namespace

class Workers::Team {
 public:
  explicit Team(size_t threads) : arena_(static_cast<int>(threads)) {}

  void drain(TaskQueue& queue, size_t threads) {
#ifdef RECSYS_THREAD_SANITIZED
    // ThreadSanitizer cannot see the synchronisation inside a packaged oneTBB. With plain threads it checks our tasks,
    // and needs no suppressions that could hide a real race.
    std::vector<std::jthread> helpers;
    for (size_t i = 1; i < threads; ++i) helpers.emplace_back([&] { queue.drain(); });
    queue.drain();
#else
    pool_owner.store(fork_depth, std::memory_order_relaxed);
    arena_.execute([&] { tbb::parallel_for(size_t{0}, threads, [&](size_t) { queue.drain(); }); });
#endif
  }

 private:
  tbb::task_arena arena_;
};

Workers::Workers(size_t threads)
    : threads_(threads_for(threads)), team_(threads_ > 1 ? std::make_unique<Team>(threads_) : nullptr) {}

Workers::~Workers() = default;

void Workers::run(size_t count, FunctionRef<void(size_t)> task) {
  TaskQueue queue(count, task);
  if (count > 1 && team_ && !busy_.test_and_set()) {
    const auto release = [](std::atomic_flag* busy) { busy->clear(); };
    const std::unique_ptr<std::atomic_flag, decltype(release)> held(&busy_);
    team_->drain(queue, std::min(count, threads_));
  } else {
    queue.drain();
  }
  queue.rethrow();
}

}  // namespace recsys::compute
