#include "engine/maintenance.hpp"

#include <algorithm>
#include <cmath>
#include <condition_variable>

#include "base/error.hpp"
#include "compute/background.hpp"
#include "engine/forgetting.hpp"
#include "engine/retrain.hpp"

namespace recsys::engine {
namespace {

constexpr std::chrono::duration<double> kRound{0.2};
constexpr int kMostDoublings = 8;

/// False if it was stopped.
bool sleep_one_round(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, kRound, [&] { return stop.stop_requested(); });
}

}  // namespace

Maintenance::Maintenance(Writer& writer) : writer_(writer) {
  reconfigure([] {});
}

void Maintenance::reconfigure(FunctionRef<void()> change) {
  writer_.require_own();
  const std::scoped_lock lock(reconfiguring_);
  change();
  const auto runtime = writer_.runtime();
  if (runtime->options.integer("threads") == 1 || (writer_.is_in_memory() && !runtime->retrain)) {
    thread_ = {};
  } else if (!thread_.joinable()) {
    thread_ = compute::start_background_thread([this](const std::stop_token& stop) { work(stop); });
  }
}

std::string Maintenance::error() const {
  for (const Chore* chore : {&following_, &expiring_, &retraining_}) {
    if (const auto error = chore->error()) return *error;
  }
  return "";
}

void Maintenance::work(const std::stop_token& stop) {
  const auto must_stop = [&] { return stop.stop_requested() || compute::ExitDelay::is_exiting(); };
  const auto follow = [&] { following_.run_if_due([&] { writer_.refresh(); }); };
  // A retrain keeps the thread for long, so it follows the file whenever it reports its progress.
  const auto progress = [&](std::string_view, double) {
    if (must_stop()) fail(RECSYS_CANCELLED, "", "the background thread is stopping");
    follow();
  };
  while (sleep_one_round(stop)) {
    const compute::ExitDelay delay;
    if (must_stop()) return;
    follow();
    expiring_.run_if_due([&] { expire_events(writer_, must_stop); });
    retraining_.run_if_due([&] {
      for (const std::string& slot : due_slots(writer_)) {
        if (!must_stop()) retrain(writer_, slot, progress);
      }
    });
  }
}

void Maintenance::Chore::run_if_due(FunctionRef<void()> work) noexcept try {
  if (since_last_.seconds() < std::ldexp(kRound.count(), failures_)) return;
  try {
    work();
    since_last_ = {};
    if (failures_ > 0) error_.publish(nullptr);
    failures_ = 0;
  } catch (const std::exception& error) {
    since_last_ = {};
    failures_ = std::min(failures_ + 1, kMostDoublings);
    error_.publish(std::make_shared<std::string>(error.what()));
  }
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): there is no memory for the message.
}

}  // namespace recsys::engine
