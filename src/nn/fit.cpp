#include "nn/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "compute/vectors.hpp"

namespace recsys::nn {
namespace {

constexpr size_t kMostShards = 16;
constexpr int64_t kStepsPerReport = 16;
/// The average samples the weights at the end of each epoch, and up to 8 times in a long one.
constexpr int64_t kLeastStepsPerSample = 128;
/// A run has diverged when an epoch's loss for each example is this many times that of the first step.
constexpr double kBlowUp = 1e3;

/// A second set of values for the parameters. It takes no memory until it is used.
class Copy {
 public:
  explicit Copy(Parameters& parameters) : parameters_(parameters) {}

  /// Moves this by `share` of the way to the parameters. The first share is 1.
  void approach(float share) {
    for (size_t i = 0; i < parameters_.size(); ++i) {
      const Matrix<float>& value = parameters_[i].value;
      if (i == values_.size()) values_.emplace_back(value.rows(), value.cols());
      if (share == 1) {
        std::ranges::copy(value.flat(), values_[i].data());
      } else {
        compute::scale_add(share, value.flat(), 1 - share, values_[i].flat());
      }
    }
  }

  /// By contents, since networks hold the parameters' addresses.
  void swap() {
    for (size_t i = 0; i < values_.size(); ++i)
      std::ranges::swap_ranges(values_[i].flat(), parameters_[i].value.flat());
  }

 private:
  Parameters& parameters_;
  std::vector<Matrix<float>> values_;
};

/// Takes one step after another, through one shuffled epoch after another.
class Stepper {
 public:
  Stepper(Parameters& parameters, const Objective& objective, const Schedule& schedule, Random random,
          compute::Workers& workers)
      : objective_(objective),
        batch_(schedule.batch),
        steps_per_epoch_(static_cast<int64_t>(compute::ceil_div(objective.examples, batch_))),
        random_(random),
        workers_(workers),
        optimizer_(parameters, schedule.method, schedule.rate, schedule.regularization / steps_per_epoch_,
                   schedule.damping),
        order_(objective.examples) {
    std::iota(order_.begin(), order_.end(), 0);
    while (tapes_.size() < schedule.shards(workers.threads())) tapes_.emplace_back(parameters, Precision::kMixed);
  }

  int64_t steps_per_epoch() const { return steps_per_epoch_; }
  Outcome taken() const { return {steps_, static_cast<double>(steps_) / steps_per_epoch_}; }

  void step() {
    const size_t first = steps_ % steps_per_epoch_ * batch_;
    if (first == 0) start_epoch();
    const std::span batch(order_.data() + first, std::min(batch_, order_.size() - first));
    const size_t shard = compute::ceil_div(batch.size(), tapes_.size());
    const std::span tapes(tapes_.data(), compute::ceil_div(batch.size(), shard));
    workers_.run_ranges(batch.size(), shard, [&](size_t begin, size_t end) {
      Tape& tape = tapes[begin / shard];
      tape.reset(random_.fork(begin));
      objective_.add_loss(tape, batch.subspan(begin, end - begin), taken().epochs);
      tape.backward();
    });
    for (const Tape& tape : tapes) epoch_loss_ += tape.loss();
    check_loss(batch.size());
    optimizer_.step(tapes, workers_);
    random_ = random_.fork(++steps_ + batch_);
  }

 private:
  void start_epoch() {
    if (!objective_.keeps_order) random_.shuffle(order_);
    epoch_loss_ = 0;
  }

  void check_loss(size_t examples) {
    if (steps_ == 0) first_loss_ = std::max(1.0, epoch_loss_ / examples);
    if (std::abs(epoch_loss_) / order_.size() < kBlowUp * first_loss_ && std::isfinite(epoch_loss_)) return;
    fail(RECSYS_DIVERGED, "learning_rate",
         "training diverged at step {}: its loss has blown up; lower \"learning_rate\"", steps_ + 1);
  }

  const Objective& objective_;
  size_t batch_;
  int64_t steps_per_epoch_;
  Random random_;
  compute::Workers& workers_;
  Optimizer optimizer_;
  std::vector<uint32_t> order_;
  std::vector<Tape> tapes_;
  int64_t steps_ = 0;
  double first_loss_ = 0;
  double epoch_loss_ = 0;
};

/// Whether validation has gone without a gain for long enough to give up. A longer run moves more slowly, and the
/// epochs of small data are too short to tell anything.
bool has_stalled(const Outcome& best, const Outcome& now) {
  return now.epochs - best.epochs >= std::max(3.0, best.epochs / 4) && now.steps - best.steps >= 100;
}

}  // namespace

size_t Schedule::shards(size_t threads) const {
  return std::clamp<size_t>(batch / least_shard, 1, std::min(threads, kMostShards));
}

double Schedule::bytes_for(size_t weights, size_t threads) const {
  // The weights, the best so far, the average, the optimiser's memory and a gradient for each shard.
  const size_t copies = 2 + (average ? 1 : 0) + damping.memory(method) + shards(threads);
  return static_cast<double>(weights) * sizeof(float) * copies;
}

Outcome fit(Parameters& parameters, const Objective& objective, const Schedule& schedule, Random random,
            compute::Workers& workers, const Supervisor& supervisor) {
  Stepper stepper(parameters, objective, schedule, random, workers);
  const int64_t last_step = schedule.steps != 0 ? schedule.steps : schedule.epochs * stepper.steps_per_epoch();
  const bool validates = objective.validate && schedule.steps == 0;
  Copy average(parameters);
  Copy best_weights(parameters);
  const int64_t per_epoch = stepper.steps_per_epoch();
  // Examples that keep their order end with the newest, and an average over the whole epoch would forget that.
  const int64_t steps_per_sample = objective.keeps_order ? per_epoch : std::max(kLeastStepsPerSample, per_epoch / 8);
  float samples = 0;
  Outcome best{};
  double best_score = -INFINITY;

  for (int64_t epoch = 1;; ++epoch) {
    bool is_last = false;
    for (int64_t i = 0; i < per_epoch && !is_last; ++i) {
      const int64_t steps = stepper.taken().steps;
      if (steps % kStepsPerReport == 0) supervisor.progress(static_cast<double>(steps) / last_step);
      stepper.step();
      is_last = steps + 1 == last_step || supervisor.out_of_time();
      // Polynomial-decay averaging (Shamir and Zhang 2013), which need not know when the run will end.
      const bool is_sampled = is_last || (per_epoch - 1 - i) % steps_per_sample == 0;
      if (schedule.average && is_sampled) average.approach(5 / (++samples + 4));
    }
    if (validates) {
      average.swap();
      if (const double score = objective.validate(); score > best_score || epoch == 1) {
        best = stepper.taken();
        best_score = score;
        best_weights.approach(1);
      }
      average.swap();
      is_last = is_last || has_stalled(best, stepper.taken());
    }
    if (is_last) break;
  }
  (validates ? best_weights : average).swap();
  return validates ? best : stepper.taken();
}

}  // namespace recsys::nn
