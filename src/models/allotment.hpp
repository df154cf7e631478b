#pragma once

#include <fmt/core.h>

#include <functional>

#include "models/training.hpp"

namespace recsys::models {

/// The means of one model within a larger run: so many seconds, and progress that is told under the model's name.
struct Allotment {
  Allotment(const Means& whole, std::string_view name, double seconds)
      : progress([&whole, name](std::string_view stage, double fraction) {
          whole.progress(fmt::format("{}: {}", name, stage), fraction);
        }),
        means{whole.workers, progress, whole.memory_limit, seconds} {}
  Allotment(const Allotment&) = delete;

  std::function<void(std::string_view, double)> progress;
  Means means;
};

}  // namespace recsys::models
