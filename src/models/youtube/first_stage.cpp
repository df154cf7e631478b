#include "models/youtube/first_stage.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/error.hpp"
#include "base/order.hpp"
#include "base/per_thread.hpp"
#include "models/neural/fitting.hpp"
#include "models/neural/holdout.hpp"
#include "models/sequences/sampler.hpp"
#include "models/vector_model.hpp"
#include "models/youtube/tower.hpp"

namespace recsys::models {
namespace {

/// Examples go through the network this many at a time, so that they stay in the cache.
constexpr size_t kLot = 128;
constexpr double kSamplingPower = 0.75;

/// The items' ids, and the vocabularies of searches and of attributes.
Weights tables_for(const Training& training, const data::Interactions& likes) {
  const data::Snapshot& data = training.data;
  Lexicon::Census tokens;
  Lexicon::Census traits;
  data::History history;
  for (size_t owner = 0; owner < likes.visitors.size(); ++owner) {
    const auto add_trait = [&](Lexicon::Key key) { traits.add(key, owner); };
    history.load(data, likes.visitors[owner]);
    for_each_trait(data, history.visitor().user, nullptr, add_trait);
    for (const data::EventIndex index : history.events()) {
      const data::Event& event = data.event(index);
      if (is_search(data, event)) for_each_token(data.text(index), [&](Lexicon::Key key) { tokens.add(key, owner); });
      if (!event.has(data::Event::kHasContext) || !data.is_liking(event, index)) continue;
      const Json context = Json::parse(data.context(index));
      for_each_trait(data, data::UserId::kNone, &context, add_trait);
    }
  }
  Weights tables;
  put_ids(tables, likes.items, data);
  tokens.put(tables, "tokens", training.options.integer("searches") > 0 ? training.options.integer("vocabulary") : 0);
  traits.put(tables, "traits", training.options.integer("vocabulary"));
  return tables;
}

/// The watches to predict. An example is a visitor, and draws one of their watches afresh each time.
class Examples {
 public:
  Examples(Training& training, const data::Interactions& likes, const Reading& reading)
      : reading_(reading), stories_(likes.visitors.size()) {
    training.in_steps("reading events", stories_.size(), [&](size_t begin, size_t end) {
      data::History history;
      for (size_t i = begin; i < end; ++i) {
        history.load(training.data, likes.visitors[i]);
        stories_[i].read(history, reading, true);
      }
    });
    std::vector<double> times;
    for (const Story& story : stories_)
      std::ranges::transform(story.labels, std::back_inserter(times), &Story::Label::time);
    if (times.empty()) {
      fail(RECSYS_UNSUITABLE_DATA, "time",
           R"({} predicts each liking from those before it, and no liked event has a time. Import the events with )"
           R"(their times, or try "als")",
           training.model);
    }
    // A few wrong clocks must not stretch the period.
    const double start = quantile(times, 0.01);
    newest_ = training.data.newest_time();
    per_second_ = training.options.flag("example_age") && newest_ > start ? 1 / (newest_ - start) : 0;

    hold_out(std::min<size_t>(training.options.integer("validation"), times.size() / 20), training.random);
    labels.cols = likes.items.size();
    const auto most = static_cast<size_t>(training.options.integer("examples_per_user"));
    for (uint32_t i = 0; i < stories_.size(); ++i) {
      const std::vector<Story::Label>& own = stories_[i].labels;
      owners_.insert(owners_.end(), std::min(most, own.size()), i);
      std::ranges::transform(own, std::back_inserter(labels.columns), &Story::Label::item);
      labels.end_row();
    }
  }

  size_t size() const { return owners_.size(); }
  size_t held_count() const { return held_.size(); }

  std::pair<Moment, Row> draw(uint32_t example, Random& random) const {
    const Story& story = stories_[owners_[example]];
    return at(story, story.labels[random.below(story.labels.size())]);
  }
  std::pair<Moment, Row> held(size_t i) const { return at(stories_[held_[i].first], held_[i].second); }

  data::Sparse labels;  ///< It has no values.

 private:
  void hold_out(size_t wanted, Random& random) {
    for (uint32_t i = 0; i < stories_.size() && wanted >= kLeastHeld; ++i) {
      std::vector<Story::Label>& own = stories_[i].labels;
      if (own.size() < 2 || random.below(stories_.size()) >= wanted) continue;
      held_.emplace_back(i, own.back());
      own.pop_back();
    }
  }

  std::pair<Moment, Row> at(const Story& story, const Story::Label& label) const {
    Moment moment = story.before(label, reading_);
    if (per_second_ > 0) moment.age = static_cast<float>(std::clamp((newest_ - label.time) * per_second_, 0.0, 1.0));
    return {moment, label.item};
  }

  const Reading& reading_;
  std::vector<Story> stories_;
  std::vector<uint32_t> owners_;
  std::vector<std::pair<uint32_t, Story::Label>> held_;
  double newest_ = 0;
  double per_second_ = 0;  ///< Of age.
};

/// The sampled softmax loss of `count` examples.
void add_loss(nn::Tape& tape, const CandidateTower& tower, const nn::Rivals& rivals, size_t count, bool is_training,
              FunctionRef<std::pair<Moment, Row>(size_t)> example) {
  nn::Contest contest(tape, tower.table, rivals, nn::RankingLoss::kCrossEntropy, 0);
  for (size_t first = 0; first < count; first += kLot) {
    const nn::Tape::Scope scope(tape);
    const auto moments = tape.array<Moment>(std::min(kLot, count - first));
    const auto targets = tape.array<Row>(moments.size());
    for (size_t i = 0; i < moments.size(); ++i)
      std::tie(*std::construct_at(&moments[i]), targets[i]) = example(first + i);
    contest.add(tower.encode(tape, moments, is_training), targets);
    if (is_training) tape.backward();
  }
  if (is_training) contest.finish();
}

double mean_log_likelihood(const CandidateTower& tower, const Examples& examples, const Sampler& sampler,
                           compute::Workers& workers) {
  std::vector<double> losses(compute::ceil_div(examples.held_count(), kLot));
  workers.run_ranges(examples.held_count(), kLot, [&](size_t begin, size_t end) {
    nn::Tape& tape = nn::scratch_tape();
    add_loss(tape, tower, sampler.draw(tape, Random(begin)), end - begin, false,
             [&](size_t i) { return examples.held(begin + i); });
    losses[begin / kLot] = tape.loss();
  });
  return -std::accumulate(losses.begin(), losses.end(), 0.0) / examples.held_count();
}

class FirstStage final : public VectorModel {
 public:
  explicit FirstStage(const Loading& loading)
      : VectorModel(loading),
        reading_(weights(), loading.options, loading.data),
        tower_(stored_in(weights()), {loading.options, reading_}) {}

 private:
  // Attributes and the context count as well as the history, so nothing is cached.
  std::span<const float> vector_of(const Query& query) const override {
    auto& story = per_thread<Story>();
    story.read(query.history, reading_, false);
    const Moment moment = story.now(query.context, query.history.snapshot(), reading_);
    if (moment.is_blank()) return {};
    return tower_.encode(nn::scratch_tape(), {&moment, 1}, false).value[0];
  }

  bool fold_in(data::History& history, std::span<float> vector) const override {
    const std::span<const float> own = vector_of({history});
    std::ranges::copy(own, vector.begin());
    return !own.empty();
  }

  Reading reading_;
  CandidateTower tower_;
};

}  // namespace

Weights train_first_stage(Training& training) {
  Options& options = training.options;
  const data::Interactions likes = training.likes();
  training.require_variety(likes);
  training.need_memory(48.0 * training.data.kept_event_count() + 256.0 * likes.visitors.size(), "raise the limit");
  Weights weights = tables_for(training, likes);
  const Reading reading(weights, options, training.data);
  const Examples examples(training, likes, reading);

  options.chosen("factors", std::min<size_t>(64, compute::round_up(std::sqrt(examples.labels.size()) / 2, 16)));
  const size_t samples = options.chosen("samples", std::min<size_t>(512, compute::ceil_div(likes.items.size(), 2)));
  const Advice advice{
      .batch = std::clamp<size_t>(examples.size() / 50, 1, 1024), .adam_rate = 0.005, .least_shard = 64};
  const nn::Schedule schedule = schedule_from(options, examples.labels, advice);
  nn::Parameters parameters;
  const auto tower = create<CandidateTower>(training, parameters, CandidateTower::Shape{options, reading}, schedule, 0);
  const Sampler sampler(examples.labels, {samples, kSamplingPower});

  nn::Objective objective{examples.size(), [&](nn::Tape& tape, std::span<const uint32_t> batch, double) {
                            add_loss(tape, tower, sampler.draw(tape, Random(tape.random().bits())), batch.size(), true,
                                     [&](size_t i) { return examples.draw(batch[i], tape.random()); });
                          }};
  if (examples.held_count() > 0) {
    objective.validate = [&] { return mean_log_likelihood(tower, examples, sampler, training.workers); };
  }
  fit(training, parameters, objective, schedule);
  weights.tensors.merge(weights_from(std::move(parameters)).tensors);
  return weights;
}

std::unique_ptr<Model> load_first_stage(const Loading& loading) { return load<FirstStage>(loading); }

}  // namespace recsys::models
