#pragma once

#include <functional>
#include <span>

#include "compute/workers.hpp"
#include "nn/optimizer.hpp"

namespace recsys::nn {

/// What to minimise.
struct Objective {
  size_t examples;
  /// Puts the summed loss of some examples on the tape. It is called on several threads at once, and takes its random
  /// numbers from the tape. `epochs` is how far the training has come.
  std::function<void(Tape& tape, std::span<const uint32_t> examples, double epochs)> add_loss;
  /// How good the parameters now are on held-out data; higher is better. It may be empty.
  std::function<double()> validate;
  bool keeps_order = false;  ///< The examples are never shuffled.
};

struct Schedule {
  size_t batch = 1;        ///< Examples in a step.
  size_t least_shard = 1;  ///< The fewest of them that are worth a thread.
  int64_t epochs = 1;      ///< At most.
  int64_t steps = 0;       ///< Unless 0: exactly so many, whatever `epochs` and validation would say.
  Method method = Method::kAdam;
  float rate = 1e-3F;
  /// An epoch's loss includes half of this times the squares of all weights but biases.
  float regularization = 0;
  /// Ends with an average of the weights over about the last fifth of the epochs, which has less of the steps' noise.
  bool average = false;
  compute::Damping damping;

  size_t shards(size_t threads) const;
  /// What `fit` takes for so many weights, the weights themselves included.
  double bytes_for(size_t weights, size_t threads) const;
};

/// Both are called on the thread that called `fit`.
struct Supervisor {
  FunctionRef<void(double fraction)> progress;  ///< It throws to cancel.
  FunctionRef<bool()> out_of_time;
};

struct Outcome {
  int64_t steps;  ///< With these as `Schedule::steps`, the same call gives the same weights.
  double epochs;  ///< The same, in epochs.
};

/// The training loop: takes steps on shuffled batches until the epochs or the time run out or validation stalls, and
/// leaves in `parameters` the weights that validated best. A run that diverges is refused at once.
Outcome fit(Parameters& parameters, const Objective& objective, const Schedule& schedule, Random random,
            compute::Workers& workers, const Supervisor& supervisor);

}  // namespace recsys::nn
