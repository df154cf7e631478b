#pragma once

#include "models/training.hpp"

namespace recsys::models {

/// Runs `epoch(number)` from 0, for the option "epochs". Where the budget ends that early, the option says how early.
inline void run_epochs(Training& training, std::string_view stage, FunctionRef<void(int64_t)> epoch) {
  Options& options = training.options;
  for (int64_t number = 0; number < options.integer("epochs"); ++number) {
    training.progress(stage, static_cast<double>(number) / options.integer("epochs"));
    epoch(number);
    if (training.out_of_time()) options.set_integer("epochs", number + 1);
  }
}

}  // namespace recsys::models
