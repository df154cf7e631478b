#include "models/neural/fitting.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compute/vectors.hpp"

namespace recsys::models {

std::vector<Option> with_fitting_options(std::vector<Option> own, int64_t epochs, double regularization) {
  own.insert(
      own.end(),
      {Option::integer("epochs", epochs, 1, 1e5, "The most passes over the data. Validation usually stops sooner."),
       Option::integer("steps", 0, 0, 4e9, "Exactly this many batches. 0: until the epochs end or validation stalls."),
       Option::integer("validation", 5000, 0, 1e7,
                       "The most events to hold out for choosing when to stop; never over 5% of them. 0: none."),
       Option::integer("batch", 0, 0, 1e6, "The examples in one step. 0: chosen from the data."),
       Option::choice("optimizer", {"adam", "adagrad", "sgd"}, "How a gradient becomes a step."),
       Option::real("learning_rate", 0, 0, 1e6, "The length of a step. 0: chosen for the optimizer and the data."),
       Option::real("regularization", regularization, 0, 1000,
                    regularization == 0
                        ? "The L2 penalty. Higher is smoother. 0: chosen from the data."
                        : "The L2 penalty, in units of the noise in data of this size. Higher is smoother."),
       Option::flag("average", true, "Keep an average of the late epochs' weights, not the last epoch's.")});
  return own;
}

nn::Schedule schedule_from(Options& options, const data::Sparse& matrix, const Advice& advice) {
  const size_t batch = std::max<size_t>(1, options.chosen("batch", advice.batch) / advice.batch_per_example);
  const std::string& optimizer = options.choice("optimizer");
  const nn::Method method = optimizer == "adam"      ? nn::Method::kAdam
                            : optimizer == "adagrad" ? nn::Method::kAdaGrad
                                                     : nn::Method::kSgd;
  // AdaGrad's steps shrink as it goes, so it starts with longer ones. SGD's grow with the batch, as its loss is a sum.
  const double ratio = method == nn::Method::kAdam ? 1 : method == nn::Method::kAdaGrad ? 10 : 1 / std::sqrt(batch);
  return {.batch = batch,
          .least_shard = advice.least_shard,
          .epochs = options.integer("epochs"),
          .method = method,
          .rate = static_cast<float>(options.chosen_real("learning_rate", ratio * advice.adam_rate)),
          .regularization = static_cast<float>(options.real("regularization") * matrix.noise_level()),
          .average = options.flag("average")};
}

void fit(Training& training, nn::Parameters& parameters, const nn::Objective& objective, nn::Schedule schedule,
         const Stage& stage) {
  schedule.steps = training.options.integer(stage.steps_option);
  const auto progress = [&](double fraction) { training.progress(stage.name, fraction); };
  const auto out_of_time = [&] { return training.clock.seconds() >= stage.budget_share * training.budget; };
  const nn::Outcome outcome = nn::fit(parameters, objective, schedule, Random(training.random.bits()), training.workers,
                                      {progress, out_of_time});
  training.options.set_integer(stage.steps_option, outcome.steps);
  training.notes.push_back(fmt::format("{} kept the weights of epoch {:.4g}{}", stage.name, outcome.epochs,
                                       out_of_time() ? ", and was cut short by the budget" : ""));
}

void resume(nn::Parameters& parameters, const Weights& start, const index::ItemRows& items,
            const data::Snapshot& data) {
  const index::ItemRows before = stored_items(start, data);
  for (auto& [declared, value] : parameters) {
    const bool is_by_item = declared.name.starts_with("item.");
    const auto old = start.matrix(declared.name, is_by_item ? before.size() : declared.rows, declared.cols);
    for (Row row = 0; row < old.rows; ++row) {
      const Row place = is_by_item ? items.row(before.id(row)) : row;
      if (place != data::kNoRow) std::ranges::copy(old[row], value[place].begin());
    }
  }
}

Weights weights_from(nn::Parameters parameters, std::initializer_list<std::string_view> left_out) {
  Weights weights;
  for (auto& [declared, value] : parameters) {
    if (std::ranges::find(left_out, declared.name) == left_out.end()) weights.put(declared.name, std::move(value));
  }
  return weights;
}

compute::Matrix<float> mean_of(compute::View<const float> rows) {
  compute::Matrix<float> mean(1, rows.cols);
  const std::vector<float> shares(rows.rows, 1 / static_cast<float>(rows.rows));
  compute::add_all_rows(rows, shares.data(), mean.data());
  return mean;
}

compute::Matrix<float> centre(compute::View<float> rows) {
  compute::Matrix<float> mean = mean_of(rows);
  for (size_t row = 0; row < rows.rows; ++row) compute::scale_add(-1, mean.flat(), 1, rows[row]);
  return mean;
}

}  // namespace recsys::models
