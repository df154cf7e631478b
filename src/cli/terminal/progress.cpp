#include "cli/terminal/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <string>

#include "cli/terminal/printable.hpp"

namespace recsys::cli {
namespace {

constexpr std::chrono::milliseconds kRedrawEvery(100);
constexpr int kBarWidth = 30;
constexpr const char* kEraseLine = "\r\x1b[K";

std::atomic<bool> stop_requested = false;

}  // namespace

Progress::Progress() : on_terminal_(isatty(STDERR_FILENO) != 0) {
  struct sigaction request_stop{};
  request_stop.sa_handler = [](int) { stop_requested = true; };
  request_stop.sa_flags = SA_RESETHAND;
  sigaction(SIGINT, &request_stop, &old_interrupt_);
  sigaction(SIGTERM, &request_stop, &old_terminate_);
}

Progress::~Progress() {
  sigaction(SIGINT, &old_interrupt_, nullptr);
  sigaction(SIGTERM, &old_terminate_, nullptr);
  if (last_drawn_ != start_) std::fputs(kEraseLine, stderr);
}

bool Progress::update(std::string_view stage, double fraction) {
  const Clock::time_point now = Clock::now();
  if (on_terminal_ && now - last_drawn_ >= kRedrawEvery) {
    last_drawn_ = now;
    fraction = std::clamp(fraction, 0.0, 1.0);
    const std::string line =
        fmt::format("{}[{:{}}] {:3.0f}% {:4.0f}s  {:.34}", kEraseLine,
                    std::string(static_cast<std::size_t>(fraction * kBarWidth), '#'), kBarWidth, 100 * fraction,
                    std::chrono::duration<double>(now - start_).count(), printable(stage));
    std::fputs(line.c_str(), stderr);
  }
  return !stop_requested;
}

}  // namespace recsys::cli
