#pragma once

#include <string_view>
#include <vector>

#include "models/table.hpp"
#include "nn/fit.hpp"

/// Between a `Training` and the loop of nn/fit.hpp: the options, the checks and the storage that all networks share.
namespace recsys::models {

/// A model's `own` options, and then those of the loop. With a `regularization` of 0, the model chooses that too.
std::vector<Option> with_fitting_options(std::vector<Option> own, int64_t epochs, double regularization);

/// What a model advises for the options that were left at 0.
struct Advice {
  size_t batch;
  double adam_rate;
  size_t least_shard;            ///< In examples.
  size_t batch_per_example = 1;  ///< How much of the option "batch" one example takes.
};

nn::Schedule schedule_from(Options& options, const data::Sparse& matrix, const Advice& advice);

/// Makes a network of fresh parameters, after checking that training it, with `other_bytes`, fits the memory limit.
template <class Network, class Shape>
Network create(Training& training, nn::Parameters& parameters, const Shape& shape, const nn::Schedule& schedule,
               double other_bytes) {
  size_t weights = 0;
  const auto count = [&](const nn::Declaration& declared) {
    weights += declared.rows * declared.cols;
    return nn::Parameter();
  };
  [[maybe_unused]] const Network outline(count, shape);
  training.need_memory(schedule.bytes_for(weights, training.workers.threads()) + other_bytes,
                       R"(lower "factors" or "batch")");
  return Network([&](const nn::Declaration& declared) { return parameters.add(declared, training.random); }, shape);
}

/// One call of the loop, of which a training may make several.
struct Stage {
  std::string_view name = "training";
  std::string_view steps_option = "steps";  ///< It is written back, and so reproduces the stage.
  double budget_share = 1;                  ///< The stage ends when this much of the whole budget is gone.
};

void fit(Training& training, nn::Parameters& parameters, const nn::Objective& objective, nn::Schedule schedule,
         const Stage& stage = {});

/// Starts the parameters from the weights of a run of the same network on earlier data. Those named "item.*" have a row
/// for each of `items`, and the rows of new items stay as they are.
void resume(nn::Parameters& parameters, const Weights& start, const index::ItemRows& items, const data::Snapshot& data);

/// Each parameter under its name, but for those in `left_out`.
Weights weights_from(nn::Parameters parameters, std::initializer_list<std::string_view> left_out = {});

/// The source of a network that was stored.
inline auto stored_in(const Weights& weights) {
  return [&weights](const nn::Declaration& declared) {
    return nn::Parameter{weights.matrix(declared.name, declared.rows, declared.cols)};
  };
}

/// One row: the mean of the rows.
compute::Matrix<float> mean_of(compute::View<const float> rows);

/// Takes the mean of the rows from each, and returns it.
compute::Matrix<float> centre(compute::View<float> rows);

}  // namespace recsys::models
