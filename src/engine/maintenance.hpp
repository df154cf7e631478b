#pragma once

#include <mutex>
#include <string>
#include <thread>

#include "engine/writer.hpp"

namespace recsys::engine {

/// An engine's one background thread. It takes in other engines' writes, expires events, and retrains. It runs only
/// while the options allow it and there is something for it to do. Destroying this cancels a retrain, and waits for the
/// thread.
class Maintenance {
 public:
  explicit Maintenance(Writer& writer);

  /// Runs `change`, which may set the writer's options, and then starts or stops the thread to suit them.
  void reconfigure(FunctionRef<void()> change);

  /// Why the thread cannot read or write the file; empty if it can.
  std::string error() const;

 private:
  /// Work that comes round several times a second, and ever more rarely while it fails.
  class Chore {
   public:
    void run_if_due(FunctionRef<void()> work) noexcept;
    std::shared_ptr<const std::string> error() const { return error_.pin(); }

   private:
    Stopwatch since_last_;
    int failures_ = 0;
    Published<std::string> error_;
  };

  void work(const std::stop_token& stop);

  Writer& writer_;
  Chore following_;
  Chore expiring_;
  Chore retraining_;
  std::mutex reconfiguring_;
  std::jthread thread_;
};

}  // namespace recsys::engine
