#pragma once

#include <cmath>
#include <string_view>

#include "base/clock.hpp"
#include "base/function_ref.hpp"
#include "base/options.hpp"
#include "base/random.hpp"
#include "compute/workers.hpp"
#include "data/interactions.hpp"
#include "store/weights.hpp"

namespace recsys::models {

/// Hears the stage and the fraction of it that is done, on the thread that started the training. It throws to cancel.
using Progress = FunctionRef<void(std::string_view stage, double fraction)>;

/// What a training may use.
struct Means {
  compute::Workers& workers;
  Progress progress;
  size_t memory_limit = SIZE_MAX;
  double budget = INFINITY;  ///< In seconds.
};

/// One run, as the model that is being trained sees it.
struct Training : Means {
  /// The likes or the ratings as a matrix. Data with none is refused.
  data::Interactions likes() const;
  data::Interactions ratings() const;

  /// Refuses data that gives no way to tell one visitor from another.
  void require_variety(const data::Interactions& interactions) const;

  /// Refuses, before anything is allocated, work that would pass the memory limit. `remedy` is as in `lower "factors"`.
  void need_memory(double bytes, std::string_view remedy) const;

  /// Runs `task(begin, end)` over [0, count) on the workers, pausing now and then to report progress.
  void in_steps(std::string_view stage, size_t count, FunctionRef<void(size_t, size_t)> task) const;

  bool out_of_time() const { return clock.seconds() >= budget; }

  std::string_view model;
  const data::Snapshot& data;
  /// Whatever a model chooses from the data or the clock, it writes back here, so that these reproduce the run.
  Options options;
  Random random;
  /// For a model that `resumes`: the weights of a run on earlier data to go on from, or null.
  const store::Weights* start = nullptr;
  Stopwatch clock;
  std::vector<std::string> notes;  ///< For the report: what a person should know about this run.
};

}  // namespace recsys::models
