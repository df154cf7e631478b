#include "engine/writer.hpp"

#include <nlohmann/json.hpp>
#include <thread>

#include "base/error.hpp"

namespace recsys::engine {

using store::Transaction;

void after_commit(FunctionRef<void()> work) try {
  try {
    work();
  } catch (const std::exception& error) {
    fail(RECSYS_NOT_APPLIED, "", "the write is stored, but queries may not see it until a refresh succeeds: {}",
         error.what());
  }
} catch (const std::bad_alloc&) {
  throw NoMemoryAfterCommit();
}

Writer::Writer(const std::optional<std::string>& path, const Json& options)
    : Writer(path, std::make_shared<const Runtime>(options)) {}

Writer::Writer(const std::optional<std::string>& path, const std::shared_ptr<const Runtime>& runtime)
    : read_only_(runtime->options.flag("read_only")),
      is_in_memory_(!path),
      log_(path, {read_only_, runtime->options.flag("create"), runtime->options.real("busy_timeout")}) {
  use(runtime);
  refresh();
}

Marks Writer::marks() {
  const auto turn = take_turn();
  return replica_ ? replica_->marks() : Marks();
}

void Writer::write(Prepare prepare, const std::shared_ptr<const models::Model>& trained) {
  require_writable();
  const auto turn = take_turn();
  Transaction transaction = log_.begin(Transaction::kWrite);
  if (is_behind()) {
    // Catching up on a large import takes long, and other processes should not wait for that.
    transaction.restart_after([&] { catch_up_reading(); });
    catch_up();
  }
  const Records records = prepare(*replica_, log_);
  for (const store::Record& record : records) log_.append(record);
  transaction.commit();
  if (records.empty()) return;
  after_commit([&] {
    update([&](Replica& replica) {
      for (const store::Record& record : records) replica.apply(replica.position() + 1, record, log_, trained);
    });
  });
}

void Writer::transact(FunctionRef<void(store::Log&)> work) {
  require_writable();
  const auto turn = take_turn();
  Transaction transaction = log_.begin(Transaction::kWrite);
  work(log_);
  transaction.commit();
}

void Writer::read(FunctionRef<void(const Replica&, store::Log&)> look) {
  const auto turn = take_turn();
  const Transaction transaction = log_.begin(Transaction::kRead);
  catch_up();
  look(*replica_, log_);
}

void Writer::refresh() {
  const auto turn = take_turn();
  if (replica_ && replica_->is_mostly_erased()) replica_.reset();
  catch_up_reading();
}

bool Writer::empty_wal() {
  // A try keeps other processes from writing while it waits for their readers.
  constexpr double kSecondsForTry = 0.02;
  for (const Stopwatch waited;; std::this_thread::sleep_for(std::chrono::duration<double>(kSecondsForTry))) {
    const auto turn = take_turn();
    const double patience = runtime()->options.real("busy_timeout");
    const auto restore = [&](store::Log* log) { log->set_busy_timeout(patience); };
    const std::unique_ptr<store::Log, decltype(restore)> hurried(&log_, restore);
    hurried->set_busy_timeout(std::min(patience, kSecondsForTry));
    if (hurried->empty_wal()) return true;
    if (waited.seconds() >= patience) return false;
  }
}

void Writer::back_up(const std::string& path) {
  auto turn = take_turn();
  if (!is_in_memory_) turn.unlock();
  log_.back_up(path);
}

void Writer::set_options(const Json& changes) {
  const auto turn = take_turn();
  use(std::make_shared<const Runtime>(runtime()->with(changes)));
}

void Writer::require_writable() const {
  require_own();
  if (read_only_) fail(RECSYS_READ_ONLY, "read_only", "the engine was opened with \"read_only\"");
}

void Writer::refuse_inherited() {
  fail(RECSYS_INVALID_ARGUMENT, "engine",
       "this engine was opened before a fork, and is the parent process's; open another in the child");
}

std::unique_lock<std::mutex> Writer::take_turn() {
  require_own();
  return std::unique_lock(mutex_);
}

void Writer::use(const std::shared_ptr<const Runtime>& runtime) {
  runtime_.publish(runtime);  // First, since it alone can fail.
  log_.set_busy_timeout(runtime->options.real("busy_timeout"));
  log_.set_survives_power_loss(runtime->options.choice("durability") == "full");
}

bool Writer::is_behind() { return !replica_ || replica_->position() != log_.last_position(); }

void Writer::catch_up() {
  if (!is_behind()) return;
  update([&](Replica& replica) {
    log_.read_after(replica.position(),
                    [&](int64_t position, store::RecordView record) { replica.apply(position, record, log_); });
  });
}

void Writer::catch_up_reading() {
  const Transaction transaction = log_.begin(Transaction::kRead);
  catch_up();
}

void Writer::update(FunctionRef<void(Replica&)> apply) {
  // Held here meanwhile, so that an exception discards it.
  std::unique_ptr<Replica> replica = replica_ ? std::move(replica_) : std::make_unique<Replica>();
  apply(*replica);
  state_.publish(replica->state(log_, runtime()->training_workers));
  replica_ = std::move(replica);
}

}  // namespace recsys::engine
