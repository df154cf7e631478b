// Subspace descent. A rating depends on two sequences, and unrolling both for each rating would be too dear. So a round
// moves one part at a time, with the others' outputs held fixed: the visitors' network, the items' network, and the
// stationary factors. A sequence is then unrolled once for all of its ratings.

#include "models/time/rrn_training.hpp"

#include <numeric>

#include "base/error.hpp"
#include "base/order.hpp"
#include "compute/layers.hpp"
#include "compute/vectors.hpp"
#include "models/factors/svdpp.hpp"
#include "models/neural/fitting.hpp"
#include "models/time/item_courses.hpp"
#include "models/time/rrn_problem.hpp"
#include "nn/losses.hpp"

namespace recsys::models {
namespace {

/// So many sequences make a task for a thread, or a part of one step.
constexpr size_t kShard = 16;

nn::Schedule schedule_of(const Options& options, const BucketSequences& sequences) {
  constexpr size_t kLeastSteps = 16;
  return {
      .batch = std::min<size_t>(options.integer("batch"), compute::ceil_div(sequences.timelines.size(), kLeastSteps)),
      .least_shard = kShard,
      .rate = static_cast<float>(options.real("network_learning_rate")),
      .regularization = static_cast<float>(options.real("network_regularization"))};
}

/// For the ratings, the steps with their vectors, the forecasts, and the tapes at their fullest.
double bytes_beside_networks(const Training& training, const RrnProblem& problem) {
  const BucketSequences& visitors = problem.visitors;
  const BucketSequences& items = problem.items;
  const Options& options = training.options;
  const double vector = 4.0 * options.integer("dynamic_factors");
  const auto longest = [](const Steps& steps) {
    uint32_t most = 0;
    for (size_t i = 1; i < steps.starts.size(); ++i) most = std::max(most, steps.starts[i] - steps.starts[i - 1]);
    return most;
  };
  const double on_tapes = std::max<double>(options.integer("batch"), kShard * training.workers.threads()) *
                          std::max(longest(visitors.steps), longest(items.steps));
  return 130.0 * visitors.numbers.size() + (90 + 2 * vector) * (visitors.steps.size() + items.steps.size()) +
         vector * ItemCourses::kForecasts * items.timelines.size() +
         on_tapes * (80.0 * options.integer("hidden") + 16.0 * options.integer("embedding") + 2 * vector);
}

/// One side's network while it learns.
struct Subspace {
  /// Its vectors start near 1 in column `own`, and the other side's in another. What one side then learns in the
  /// other's column acts as a moving bias, from the first step on.
  Subspace(Training& training, const BucketSequences& sequences, size_t own, double other_bytes)
      : sequences(sequences),
        network(create<RrnNetwork>(training, parameters, RrnNetwork::Shape::from(training.options, sequences.encoding),
                                   schedule_of(training.options, sequences), other_bytes)),
        vectors(sequences.steps.size(), network.output_bias.value.cols) {
    parameters[network.output_bias.index].value[0][own] = 1;
    for (size_t step = 0; step < vectors.rows(); ++step) vectors[step][own] = 1;
  }

  void refresh_vectors(compute::Workers& workers) {
    workers.run_ranges(sequences.timelines.size(), kShard, [&](size_t begin, size_t end) {
      nn::Tape& tape = nn::scratch_tape();
      const std::span<uint32_t> owners = tape.array<uint32_t>(end - begin);
      std::iota(owners.begin(), owners.end(), begin);
      const nn::Tensor found = network.run(tape, sequences.steps, owners);
      compute::gather(found.value, nullptr, vectors.view().slice(sequences.steps.starts[begin], found.rows()));
    });
  }

  const BucketSequences& sequences;
  nn::Parameters parameters;
  RrnNetwork network;
  compute::Matrix<float> vectors;  ///< By step.
};

/// Learns from the ratings up to a cutoff. Any later ones are inputs only, and so can judge it.
class SubspaceDescent {
 public:
  /// Fits the stationary factors.
  SubspaceDescent(Training& training, const RrnProblem& problem, double cutoff)
      : training_(training),
        problem_(problem),
        ratings_(problem.visitors.timelines),
        cutoff_(cutoff),
        visitors_(training, problem.visitors, 0, bytes_beside_networks(training, problem)),
        items_(training, problem.items, 1, bytes_beside_networks(training, problem)),
        dynamic_(ratings_.ratings.size()),
        residuals_(ratings_.ratings.size()),
        grid_(grid_of_rest()),
        stationary_(training, problem.stationary.ratings, grid_, first_biases()) {
    stationary_.run(training);
    refresh_residuals();
  }

  /// `progress` hears how much of it is done.
  void round(FunctionRef<void(double)> progress) {
    constexpr float kStationaryShare = 0.15F;  // Of its first rate.
    const float slowdown = 1 + 0.1F * static_cast<float>(rounds_++);
    descend(visitors_, items_, slowdown, [&](double fraction) { progress(fraction / 2); });
    descend(items_, visitors_, slowdown, [&](double fraction) { progress((1 + fraction) / 2); });
    for_each_rating([&](Row, const Rating& rating, size_t number) {
      if (!rating.is_timed()) return;
      dynamic_[number] = compute::dot(visitors_.vectors[visitors_.sequences.step_of[number]],
                                      items_.vectors[items_.sequences.step_of[number]]);
    });
    grid_ = grid_of_rest();
    stationary_.epoch(kStationaryShare * static_cast<float>(training_.options.real("learning_rate")) / slowdown,
                      Random(training_.random.bits()));
    refresh_residuals();
  }

  /// Over the ratings after the cutoff whose visitor and item have ratings before it.
  double squared_error() const {
    double squares = 0;
    for (Row visitor = 0; visitor < ratings_.size(); ++visitor) {
      for (size_t i = ratings_.starts[visitor]; i < ratings_.starts[visitor + 1]; ++i) {
        const bool is_known = grid_.visitor_counts()[visitor] > 0 && grid_.item_counts()[ratings_.ratings[i].other] > 0;
        if (is_known && !is_learned(i)) squares += (residuals_[i] - dynamic_[i]) * (residuals_[i] - dynamic_[i]);
      }
    }
    return squares;
  }

  Weights weights() && {
    Weights weights = std::move(stationary_).weights(training_, problem_.stationary);
    ItemCourses::put(weights, training_, items_.network, problem_);
    weights.tensors.merge(weights_from(std::move(visitors_.parameters)).tensors);
    return weights;
  }

 private:
  bool is_learned(size_t number) const { return ratings_.ratings[number].time <= cutoff_; }

  /// Calls `visit(visitor, rating, number)`, on several threads.
  template <class Visit>
  void for_each_rating(Visit visit) const {
    training_.workers.run_ranges(ratings_.size(), 8 * kShard, [&](size_t begin, size_t end) {
      for (Row visitor = begin; visitor < end; ++visitor) {
        for (size_t i = ratings_.starts[visitor]; i < ratings_.starts[visitor + 1]; ++i)
          visit(visitor, ratings_.ratings[i], i);
      }
    });
  }

  /// What the networks  leave of the ratings that are learned from.
  data::Sparse rest() const {
    data::Sparse rest{.cols = items_.sequences.timelines.size()};
    rest.columns.reserve(dynamic_.size());
    rest.values.reserve(dynamic_.size());
    for (Row visitor = 0; visitor < ratings_.size(); ++visitor) {
      for (size_t i = ratings_.starts[visitor]; i < ratings_.starts[visitor + 1] && is_learned(i); ++i) {
        rest.add(ratings_.ratings[i].other, ratings_.ratings[i].value - dynamic_[i]);
      }
      rest.end_row();
    }
    return rest;
  }

  Grid grid_of_rest() const { return {rest(), Random(training_.random.bits()), training_.workers}; }

  Biases first_biases() const {
    Biases biases(rest(), false);
    biases.unit = 1;  // The ratings are in standard units already.
    return biases;
  }

  void refresh_residuals() {
    for_each_rating([&](Row visitor, const Rating& rating, size_t number) {
      residuals_[number] = rating.value - stationary_.factors().predict(visitor, rating.other);
    });
  }

  /// One pass over the sequences of `moving`.
  void descend(Subspace& moving, const Subspace& fixed, float slowdown, FunctionRef<void(double)> progress) {
    const BucketSequences& sequences = moving.sequences;
    const auto add_loss = [&](nn::Tape& tape, std::span<const uint32_t> owners, double /*epochs*/) {
      const nn::Tensor vectors = moving.network.run(tape, sequences.steps, owners);
      if (vectors.rows() == 0) return;
      size_t entries = 0;
      for (const Row owner : owners) entries += sequences.timelines[owner].size();
      nn::Lists targets(tape, vectors.rows(), entries);
      for (const Row owner : owners) {
        for (uint32_t step = sequences.steps.starts[owner]; step < sequences.steps.starts[owner + 1]; ++step) {
          for (const uint32_t number : sequences.targets(owner, step)) {
            targets.add(fixed.sequences.step_of[number], residuals_[number], cutoff_ == INFINITY || is_learned(number));
          }
          targets.end_list();
        }
      }
      pointwise_loss(tape, nn::Loss::kSquare, score_rows(tape, vectors, {fixed.vectors.view()}, targets),
                     targets.all_values());
      // The loop watches the loss for a blow-up, and must not take a sequence of many ratings for one.
      tape.add_loss(tape.loss() * (static_cast<double>(owners.size()) / static_cast<double>(entries) - 1));
    };
    nn::Schedule schedule = schedule_of(training_.options, sequences);
    schedule.rate /= slowdown;
    try {
      nn::fit(moving.parameters, {sequences.timelines.size(), add_loss}, schedule, Random(training_.random.bits()),
              training_.workers, {progress, [] { return false; }});
    } catch (const Error& error) {
      if (error.status != RECSYS_DIVERGED) throw;
      fail(RECSYS_DIVERGED, "network_learning_rate", R"(rrn diverged in round {}; lower "network_learning_rate")",
           rounds_);
    }
    moving.refresh_vectors(training_.workers);
  }

  Training& training_;
  const RrnProblem& problem_;
  const Timelines& ratings_;
  double cutoff_;
  Subspace visitors_;
  Subspace items_;

  // By number.
  std::vector<float> dynamic_;  ///< What the networks predict.

  std::vector<float> residuals_;  ///< What the stationary factors  leave.
  Grid grid_;
  SvdppFit stationary_;
  int64_t rounds_ = 0;
};

/// The round at which a trial on the earlier ratings best predicts the latest. It takes at most half of the budget.
int64_t best_rounds(const Training& training, const RrnProblem& problem) {
  constexpr int64_t kLeastRounds = 3;  // The first are too unsteady to judge.
  constexpr int64_t kMostRounds = 12;
  constexpr int64_t kPatience = 3;
  constexpr double kGain = 0.999;  // Less is not worth more rounds.
  std::vector<double> times;
  for (const Rating& rating : problem.visitors.timelines.ratings) {
    if (rating.is_timed()) times.push_back(rating.time);
  }
  if (times.empty()) return 1;

  Training trial = training;
  trial.budget /= 2;
  if (trial.out_of_time()) return 1;
  SubspaceDescent descent(trial, problem, quantile(times, 0.85));
  int64_t best = 1;
  double least_error = INFINITY;
  for (int64_t round = 1; round <= std::min(kMostRounds, best + kPatience) && !trial.out_of_time(); ++round) {
    descent.round([&](double fraction) {
      training.progress("choosing rounds", (static_cast<double>(round - 1) + fraction) / kMostRounds);
    });
    if (const double error = descent.squared_error(); error < kGain * least_error || round <= kLeastRounds) {
      best = round;
      least_error = error;
    }
  }
  return best;
}

}  // namespace

Weights train_rrn(Training& training) {
  Options& options = training.options;
  const Period period = Period::of(training);
  const RrnProblem problem(training, period);
  if (options.integer("rounds") == 0) options.set_integer("rounds", best_rounds(training, problem));
  SubspaceDescent descent(training, problem, INFINITY);
  for (int64_t done = 0; done < options.integer("rounds"); ++done) {
    descent.round([&](double fraction) {
      training.progress("training", (static_cast<double>(done) + fraction) / options.integer("rounds"));
    });
    if (training.out_of_time()) options.set_integer("rounds", done + 1);
  }

  Weights weights = std::move(descent).weights();
  weights.put_values("item.baselines", problem.item_baselines);
  period.put(weights);
  return weights;
}

}  // namespace recsys::models
