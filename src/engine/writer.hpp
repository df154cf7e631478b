#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/published.hpp"
#include "compute/fork.hpp"
#include "engine/replica.hpp"
#include "engine/runtime.hpp"
#include "store/log.hpp"

namespace recsys::engine {

/// Stands for RECSYS_NOT_APPLIED where there is no memory for its message.
struct NoMemoryAfterCommit : std::bad_alloc {};

/// Runs what follows a commit. A failure there must not pass for one of the write, which the host would then repeat.
void after_commit(FunctionRef<void()> work);

/// The single writer: it commits to the file, applies to memory, and then publishes. Writes take turns; readers pin
/// what was last published, and never meet the writer's lock. In a child of fork, an inherited one refuses everything.
class Writer {
 public:
  using Records = std::vector<store::Record>;
  /// Decides a write from the latest data, with the file locked. It throws to refuse.
  using Prepare = FunctionRef<Records(const Replica&, store::Log&)>;

  Writer(const std::optional<std::string>& path, const Json& options);

  std::shared_ptr<const serve::State> state() const {
    require_own();
    return state_.pin();
  }
  std::shared_ptr<const Runtime> runtime() const {
    require_own();
    return runtime_.pin();
  }
  Marks marks();
  bool is_in_memory() const { return is_in_memory_; }
  /// Whether this process is a child of fork, and the engine its parent's.
  bool is_inherited() const { return compute::fork_depth.load(std::memory_order_relaxed) != fork_depth_; }
  /// It comes before every lock, which one of the parent's threads may have held.
  void require_own() const {
    if (is_inherited()) refuse_inherited();
  }

  /// All or nothing. `trained` is the model that the records put into a slot.
  void write(Prepare prepare, const std::shared_ptr<const models::Model>& trained = nullptr);

  /// Runs a transaction that changes no published data, as staging does.
  void transact(FunctionRef<void(store::Log&)> work);

  /// Takes in other engines' writes, and runs `look` on the file as it then is.
  void read(FunctionRef<void(const Replica&, store::Log&)> look);

  /// Takes in other engines' writes.
  void refresh();

  /// Tries, for up to "busy_timeout", to leave nothing in the WAL. Other writes go on between the tries.
  bool empty_wal();

  void back_up(const std::string& path);

  /// Changes options that were already checked.
  void set_options(const Json& changes);

  /// Refuses if the engine is read-only.
  void require_writable() const;

  /// The horizon of "retain_days" that this engine last enforced.
  std::atomic<double> enforced_horizon = data::kUntimed;

 private:
  Writer(const std::optional<std::string>& path, const std::shared_ptr<const Runtime>& runtime);

  [[noreturn]] static void refuse_inherited();
  std::unique_lock<std::mutex> take_turn();
  void use(const std::shared_ptr<const Runtime>& runtime);
  bool is_behind();
  void catch_up();
  void catch_up_reading();
  void update(FunctionRef<void(Replica&)> apply);

  std::mutex mutex_;
  bool read_only_;
  bool is_in_memory_;
  uint32_t fork_depth_ = compute::fork_depth;
  store::Log log_;
  std::unique_ptr<Replica> replica_;  ///< Null after a failure, until it is rebuilt from the log.
  Published<Runtime> runtime_;
  Published<serve::State> state_;
};

}  // namespace recsys::engine
