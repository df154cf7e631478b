#include <doctest/doctest.h>
#include <sqlite3.h>

#include <array>
#include <atomic>
#include <csignal>
#include <ctime>

#include "base/clock.hpp"
#include "base/random.hpp"
#include "child.hpp"
#include "form.hpp"
#include "ledger.hpp"
#include "support/scratch.hpp"

namespace recsys::test {
namespace {

enum Phase : uint8_t { kOpening, kWriting, kTraining, kPublishing, kClosing, kPhases };

/// What the victims tell their parent.
struct Board {
  std::atomic<uint64_t> acknowledged;
  std::atomic<Phase> phase;
  std::array<std::atomic<double>, kPhases> seconds;  ///< The least that each phase has taken.
};

/// The kernel sends the signal, so its moment does not depend on when a parent gets to run.
void die_in(double seconds) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGKILL;
  timer_t timer{};
  const auto nanoseconds = static_cast<long>(1 + 1e9 * std::min(seconds, 0.9));
  const itimerspec when{.it_value = {0, nanoseconds}};
  expect(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 && timer_settime(timer, 0, &when, nullptr) == 0,
         "a timer can be set");
}

/// Opens, writes, trains and closes for ever, but dies at a random moment from the start of the `fatal` phase on.
[[noreturn]] void live_and_die(const std::string& path, Board& board, Phase fatal, Random random) {
  Stopwatch in_phase;
  bool has_begun = false;
  int passes_left = fatal == kWriting ? random.below(4) : 0;
  const auto enter = [&](Phase next) {
    std::atomic<double>& least = board.seconds[board.phase];
    if (std::exchange(has_begun, true) && (least == 0 || in_phase.seconds() < least)) least = in_phase.seconds();
    board.phase = next;
    in_phase = {};
    if (next == fatal && passes_left-- == 0) die_in(2 * random.uniform() * board.seconds[next]);
  };
  const Json options{{"threads", 1}, {"durability", random.below(2) == 0 ? "full" : "process"}};
  for (;;) {
    enter(kOpening);
    const Engine engine(path, options);
    for (int steps = 0; steps < 5; ++steps) {
      enter(Ledger::change_at(board.acknowledged) == Ledger::Change::kTrain ? kTraining : kWriting);
      Ledger::write(engine, board.acknowledged, [&](const recsys_progress& progress) {
        if (board.phase == kTraining && progress.stage == std::string_view("storing")) enter(kPublishing);
        return false;
      });
      ++board.acknowledged;
    }
    enter(kClosing);
  }
}

std::string integrity_of(const std::string& path) {
  sqlite3* file = nullptr;
  sqlite3_open(path.c_str(), &file);
  std::string verdict;
  const auto note = [](void* all, int, char** row, char**) {
    static_cast<std::string*>(all)->append(row[0]);
    return 0;
  };
  sqlite3_exec(file, "PRAGMA integrity_check", note, &verdict, nullptr);
  sqlite3_close(file);
  return verdict;
}

}  // namespace

TEST_CASE("kill -9 at any moment loses nothing acknowledged, and leaves a file that opens" *
          doctest::test_suite("kills")) {
  constexpr size_t kKillsOfFile = 10;
  const size_t files = is_long_form() ? 100 : 4;
  const auto board = shared_with_children<Board>();
  std::array<size_t, kPhases> deaths{};
  Random random(1);
  for (size_t file = 0; file < files; ++file) {
    const Scratch scratch;
    board->acknowledged = 0;
    // With another engine open, the WAL's index outlives each victim. With none, it is recovered.
    std::optional<Engine> bystander;
    if (file % 2 == 1) bystander.emplace(scratch.path(), Json{{"threads", 1}});
    for (size_t kill = 0; kill < kKillsOfFile; ++kill) {
      const auto fatal = static_cast<Phase>(random.below(kPhases));
      const Random own(random.bits());
      REQUIRE(end_of(start_child([&] { live_and_die(scratch.path(), *board, fatal, own); })) == -SIGKILL);
      ++deaths[board->phase];

      const uint64_t stored = Ledger::steps_in(Engine(scratch.path(), {{"threads", 1}}));
      REQUIRE(stored >= board->acknowledged);
      REQUIRE(stored <= board->acknowledged + 1);
      board->acknowledged = stored;
      if (!bystander) continue;
      bystander->refresh();
      REQUIRE(Ledger::steps_in(*bystander) == stored);
    }
    REQUIRE(integrity_of(scratch.path()) == "ok");
  }
  if (!is_long_form()) return;
  MESSAGE((files * kKillsOfFile), " kills: ", deaths[kOpening], " opening, ", deaths[kWriting], " writing, ",
          deaths[kTraining], " training, ", deaths[kPublishing], " publishing, ", deaths[kClosing], " closing");
  for (const size_t count : deaths) CHECK(count > 0);
}

}  // namespace recsys::test
