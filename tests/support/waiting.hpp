#pragma once

#include <functional>
#include <stdexcept>
#include <thread>

#include "base/clock.hpp"
#include "support/engine.hpp"

namespace recsys::test {

/// Waits for what a background thread will bring about. Where that never comes, it throws in place of hanging.
inline void wait_until(const std::function<bool()>& condition) {
  constexpr double kPatience = 120;
  for (const Stopwatch waited; !condition(); std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    if (waited.seconds() > kPatience) throw std::runtime_error("what the test waits for did not happen");
  }
}

/// Waits until the slot's last retrain has the `outcome`, and returns the slot's description.
inline Json wait_for_retrain(const Engine& engine, const std::string& outcome, const std::string& slot = "default") {
  Json described;
  wait_until([&] {
    described = engine.describe()["slots"][slot];
    return described.value("/retrain/outcome"_json_pointer, "") == outcome;
  });
  return described;
}

}  // namespace recsys::test
