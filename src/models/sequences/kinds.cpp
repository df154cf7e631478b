// gru4rec, narm and sasrec as rows of the model table: their options, what they choose from the data, and their
// serving.

#include <algorithm>
#include <cmath>

#include "base/per_thread.hpp"
#include "models/neural/fitting.hpp"
#include "models/sequences/live_states.hpp"
#include "models/sequences/networks.hpp"
#include "models/sequences/objectives.hpp"
#include "models/sequences/sequences.hpp"
#include "models/vector_model.hpp"

namespace recsys::models {
namespace {

template <class Network>
class SequenceModel : public VectorModel {
 public:
  explicit SequenceModel(const Loading& loading)
      : VectorModel(loading),
        network_(stored_in(weights()), {loading.options, items().size()}),
        states_(network_, loading.options.integer("length")) {}

 private:
  bool fold_in(data::History& history, std::span<float> vector) const override {
    auto& rows = per_thread<std::vector<Row>, SequenceNetwork>();
    current_sequence(history, items(), rows);
    if (rows.empty()) return false;
    // Ids are dense, so the visitors that came lately never share a key. A bare history is known by its first item.
    const auto [user, session] = history.visitor();
    const uint64_t key = session != data::SessionId::kNone ? number(session)
                         : user != data::UserId::kNone     ? number(user)
                                                           : rows[0];
    states_.encode(key, rows, vector);
    return true;
  }

  Network network_;
  mutable LiveStates states_;
};

/// What a model would choose for the options that were left at 0, given plenty of data.
struct Usual {
  size_t factors;
  size_t length;
  size_t samples;
  size_t batch;
  double adam_rate;
  double highest_rate = adam_rate;
};

/// One training, from the events to the weights.
class Trainer {
 public:
  Trainer(Training& training, const Usual& usual)
      : training_(training),
        options_(training.options),
        sequences_(Sequences::from(training)),
        course_(steps(), options_.chosen("length", std::clamp<size_t>(longest(), 16, usual.length)),
                options_.integer("validation"), Random(training.random.bits())) {
    // Small data needs a small network, short batches to get enough steps, and short steps not to learn its noise.
    options_.chosen("factors", std::min(usual.factors, compute::round_up(std::sqrt(steps().size()) / 2, 16)));
    options_.chosen("samples", std::min(usual.samples, compute::ceil_div(steps().cols, 2)));
    const size_t batch = options_.chosen("batch", std::clamp<size_t>(course_.steps() / 20, 1, usual.batch));
    advice_ = {.batch = batch,
               .adam_rate = std::min(usual.highest_rate, usual.adam_rate * std::pow(course_.steps() / 1e5, 0.25)),
               .least_shard = kStepsWorthAThread};
  }

  double events_per_item() const { return static_cast<double>(steps().size()) / steps().cols; }

  template <class Network>
  Weights by_windows() {
    advice_.batch_per_example = compute::ceil_div(course_.steps(), course_.windows().size());
    advice_.least_shard = compute::ceil_div(kStepsWorthAThread, advice_.batch_per_example);
    const nn::Schedule schedule = make_schedule();
    const auto network = make<Network>(schedule, kStepsInLot + options_.integer("length"));
    const Sampler sampler(steps(), sampling());
    return fit(network, models::by_windows({network, course_, sampler}), schedule);
  }

  Weights by_lanes(nn::RankingLoss loss) {
    nn::Schedule schedule = make_schedule();
    schedule.batch = std::min(schedule.batch, course_.windows().size());
    schedule.damping.momentum = static_cast<float>(options_.real("momentum"));
    const auto network = make<Gru4Rec>(schedule, schedule.batch);
    Sampling with_batch = sampling();
    with_batch.in_batch = schedule.batch;
    with_batch.corrects = loss == nn::RankingLoss::kCrossEntropy && options_.flag("logq");
    const Sampler sampler(steps(), with_batch);
    const Lesson lesson{network, course_, sampler, loss, static_cast<float>(options_.real("score_penalty"))};
    return fit(network, models::by_lanes(lesson, schedule.batch, Random(training_.random.bits())), schedule);
  }

 private:
  static constexpr size_t kStepsWorthAThread = 48;

  const data::Sparse& steps() const { return sequences_.steps; }

  size_t longest() const {
    size_t most = 0;
    for (size_t i = 0; i < steps().rows(); ++i) most = std::max(most, steps().size(i));
    return most;
  }

  Sampling sampling() const { return {static_cast<size_t>(options_.integer("samples")), options_.real("popularity")}; }

  nn::Schedule make_schedule() {
    nn::Schedule schedule = schedule_from(options_, steps(), advice_);
    // An item that was only a weak negative should not take a full step for it.
    schedule.damping.epsilon = schedule.method == nn::Method::kAdam ? 1e-5F : 0.05F;
    return schedule;
  }

  /// `at_once` steps lie on a tape together.
  template <class Network>
  Network make(const nn::Schedule& schedule, size_t at_once) {
    const Blueprint blueprint{options_, steps().cols};
    const Network outline([](const nn::Declaration&) { return nn::Parameter(); }, blueprint);
    const double rivals = std::min(sampling().samples, steps().cols) + at_once;
    const double on_tape = static_cast<double>(at_once) * outline.pass_size + rivals * (3 * blueprint.width() + 128);
    const double other_bytes = 32.0 * steps().size() + sizeof(float) * on_tape * training_.workers.threads();
    return create<Network>(training_, parameters_, blueprint, schedule, other_bytes);
  }

  Weights fit(const SequenceNetwork& network, nn::Objective objective, const nn::Schedule& schedule) {
    if (course_.can_judge()) objective.validate = [&] { return course_.judge(network, training_.workers); };
    if (training_.start != nullptr) resume(parameters_, *training_.start, sequences_.items, training_.data);
    models::fit(training_, parameters_, objective, schedule);
    Weights weights = weights_from(std::move(parameters_));
    put_ids(weights, sequences_.items, training_.data);
    return weights;
  }

  Training& training_;
  Options& options_;
  Sequences sequences_;
  Course course_;
  Advice advice_{};
  nn::Parameters parameters_;
};

Weights train_gru4rec(Training& training) {
  Options& options = training.options;
  const std::string& name = options.choice("loss");
  using enum nn::RankingLoss;
  const auto loss = name == "cross-entropy" ? kCrossEntropy
                    : name == "bpr-max"     ? kBprMax
                    : name == "bpr"         ? kBpr
                                            : kTop1;
  if (options.real("score_penalty") < 0) options.set_real("score_penalty", loss == kBprMax ? 1 : 0);
  return Trainer(training, {.factors = 128, .length = 200, .samples = 1024, .batch = 128, .adam_rate = 0.015})
      .by_lanes(loss);
}

Weights train_narm(Training& training) {
  // Gradients pass back through time here. At twice the highest rate, some seeds spoil the first epoch and never
  // recover.
  Trainer trainer(
      training,
      {.factors = 128, .length = 50, .samples = 1024, .batch = 512, .adam_rate = 0.01, .highest_rate = 0.005});
  training.options.chosen("units", training.options.integer("factors"));
  return trainer.by_windows<Narm>();
}

Weights train_sasrec(Training& training) {
  Trainer trainer(training, {.factors = 96, .length = 200, .samples = 512, .batch = 1024, .adam_rate = 0.003});
  if (training.options.real("dropout") < 0) {
    // The fewer events an item has, the sooner they are learned by heart.
    training.options.set_real("dropout", std::clamp(2 / std::sqrt(trainer.events_per_item()), 0.1, 0.5));
  }
  return trainer.by_windows<SasRec>();
}

constexpr double kMostDropout = 0.95;

Option dropout_option(std::string_view name, double initial, std::string_view meaning) {
  return Option::real(name, initial, 0, kMostDropout, meaning);
}

std::vector<Option> with_sequence_options(std::vector<Option> own, int64_t epochs, double regularization) {
  own.insert(
      own.begin(),
      {Option::integer("factors", 0, 0, 2048,
                       "The width of an item's vector, rounded up to a multiple of 16. 0: chosen from the data."),
       Option::integer("length", 0, 0, 2048, "The most events that the model looks back on. 0: chosen from the data."),
       Option::integer("samples", 0, 0, 1e7,
                       "Negative items drawn for each batch; with as many as there are items, all are scored. 0: "
                       "chosen from the data."),
       Option::real("popularity", 0.5, 0, 1, "A negative's chance goes by its number of events to this power.")});
  return with_fitting_options(std::move(own), epochs, regularization);
}

/// Makes AdaGrad the default. Its steps for rare items stay long, so the GRUs need fewer epochs than with Adam.
std::vector<Option> with_adagrad(std::vector<Option> options) {
  Option& optimizer = *std::ranges::find(options, "optimizer", &Option::name);
  std::iter_swap(optimizer.choices.begin(), std::ranges::find(optimizer.choices, "adagrad"));
  optimizer.initial = "adagrad";
  return options;
}

Option input_dropout_option(double initial) {
  return dropout_option("input_dropout", initial, "The share of an item's input vector that training hides.");
}

}  // namespace

Kind gru4rec() {
  std::vector<Option> options = with_sequence_options(
      {Option::choice("input", {"shared", "separate", "one-hot", "discounted-sum"},
                      "What a click feeds in: the vector that scores its item, another vector, a row of the gates' own "
                      "weights, or those rows summed with older ones halved at each step."),
       Option::choice("loss", {"cross-entropy", "bpr-max", "bpr", "top1"},
                      "How the next item should beat the negatives."),
       Option::flag("logq", true, "Correct the cross-entropy for how often each negative is drawn."),
       Option::real("score_penalty", -1, -1, 100,
                    "The weight of the squared scores of the strongest negatives. Below 0: 1 with bpr-max, else 0."),
       Option::real("momentum", 0, 0, 0.99, "The share of a step that joins the next. Adam ignores it."),
       input_dropout_option(0.4), dropout_option("dropout", 0.3, "The share of the GRU's output that training hides.")},
      10, 0.03);
  return {"gru4rec",
          "A recurrent network over the clicks of a session. The cheapest to keep live.",
          with_adagrad(std::move(options)),
          train_gru4rec,
          load<SequenceModel<Gru4Rec>>,
          /*predicts_ratings=*/false,
          /*resumes=*/true};
}

Kind narm() {
  return {
      "narm",
      "A recurrent network that also attends to the earlier clicks. For short sessions.",
      with_adagrad(with_sequence_options(
          {Option::integer("units", 0, 0, 2048, "The width of the GRU, rounded up likewise. 0: as many as factors."),
           input_dropout_option(0.25),
           dropout_option("dropout", 0.5, "The share of the two encoders' output that training hides.")},
          8, 0.03)),
      train_narm,
      load<SequenceModel<Narm>>,
      /*predicts_ratings=*/false,
      /*resumes=*/true};
}

Kind sasrec() {
  return {
      "sasrec",
      "Self-attention over a sequence. For long histories.",
      with_sequence_options(
          {Option::integer("blocks", 2, 1, 16, "Layers of attention."),
           Option::integer("heads", 1, 1, 16, "Attention heads in a layer. They share the factors equally."),
           Option::real(
               "dropout", -1, -1, kMostDropout,
               "The share of the input and of each inner layer that training hides. Below 0: chosen from the data.")},
          25, 0.1),
      train_sasrec,
      load<SequenceModel<SasRec>>,
      /*predicts_ratings=*/false,
      /*resumes=*/true};
}

}  // namespace recsys::models
