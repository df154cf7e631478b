#include "models/ensemble/ranker_training.hpp"

#include <algorithm>
#include <numeric>

#include "base/order.hpp"
#include "base/per_thread.hpp"
#include "models/ensemble/ranker_options.hpp"
#include "models/ensemble/slate.hpp"
#include "models/neural/fitting.hpp"
#include "nn/scales.hpp"

namespace recsys::models {
namespace {

constexpr size_t kMostTargets = 12;
constexpr size_t kStrongestRivals = 14;
/// Where a case has impressions, what a candidate that was never shown counts for beside one that was passed over.
constexpr float kWeightOfUnshown = 0.25F;
constexpr size_t kSampledRows = 8192;
/// Of the L2 penalty, against a loss that is a sum over the cases.
constexpr float kRegularization = 10;

}  // namespace

RankerLessons::RankerLessons(const Training& training, const Rehearsal& rehearsal,
                             std::span<const Answers* const> answers)
    : rehearsal_(rehearsal),
      members_(answers.size()),
      width_(Slate::width(members_)),
      lessons_(rehearsal.cases().size()) {
  const size_t count = training.options.integer("candidates");
  training.need_memory(lessons_.size() * (kGroup + count / 4.0) * (width_ + 3) * sizeof(float), R"(lower "cases")");
  const Weights fact_weights = ItemFacts::of(rehearsal.past(), training.workers);
  const ItemFacts facts(fact_weights, rehearsal.past());
  std::vector<double> seconds(lessons_.size());

  const auto write = [&](size_t i, const Query& query, const index::Eligibility& eligibility) {
    const Stopwatch clock;
    const Case& one = rehearsal.cases()[i];
    std::vector<Shortlist> lists;
    lists.reserve(answers.size());
    for (const Answers* member : answers) lists.emplace_back(member->lists[i]);
    auto& slate = per_thread<Slate, RankerLessons>();
    const auto candidates = slate.gather(query, eligibility, lists, count);
    if (std::ranges::none_of(candidates, [&](ItemId item) { return one.gain_of(item) > 0; })) return;

    Lesson& lesson = lessons_[i];
    lesson.asker.read(query, slate.latest_likes());
    if (one.is_judged) {
      lesson.items.assign(candidates.begin(), candidates.end());
    } else {
      choose_rows(one, candidates, training.random.fork(2).fork(i), lesson);
    }
    lesson.features.resize(std::max(kGroup, lesson.items.size()) * width_);
    slate.describe(lesson.items, facts, {lesson.features.data(), lesson.items.size(), width_}, rehearsal.established());
    seconds[i] = clock.seconds();
  };
  rehearsal.for_each(SIZE_MAX, training, "describing candidates", false, write);

  for (uint32_t i = 0; i < lessons_.size(); ++i) {
    if (!lessons_[i].items.empty()) (rehearsal.cases()[i].is_judged ? judged_ : learned_).push_back(i);
  }
  std::vector<double> of_judged(judged_.size());
  std::ranges::transform(judged_, of_judged.begin(), [&](uint32_t i) { return seconds[i]; });
  median_seconds_ = quantile(of_judged, 0.5);
  scales_ = nn::scales_of(sample_features().view());
}

void RankerLessons::choose_rows(const Case& one, std::span<const ItemId> candidates, Random random, Lesson& lesson) {
  std::vector<ItemId> targets;
  std::vector<ItemId> sure;
  std::vector<ItemId> others;
  const auto was_shown = [&](ItemId item) { return std::ranges::binary_search(one.shown, item); };
  for (size_t rank = 0; rank < candidates.size(); ++rank) {
    const ItemId item = candidates[rank];
    const bool is_sure =
        sure.size() < kStrongestRivals + kMostTargets / 2 && (rank < kStrongestRivals || was_shown(item));
    (one.gain_of(item) > 0 ? targets : is_sure ? sure : others).push_back(item);
  }
  // So that each case counts as it does in a mean of NDCGs.
  const auto add_sample = [&](std::vector<ItemId>& items, size_t most) {
    random.shuffle(items);
    const size_t count = std::min(most, items.size());
    for (const ItemId item : std::span(items).first(count)) {
      const float gain = one.gain_of(item);
      const float share = gain > 0 || one.shown.empty() || was_shown(item) ? 1 : kWeightOfUnshown;
      lesson.items.push_back(item);
      lesson.fates.push_back({gain / std::max(1.0F, one.best_dcg), share * items.size() / count});
    }
  };
  add_sample(targets, kMostTargets);
  add_sample(sure, kGroup);
  add_sample(others, kGroup - lesson.items.size());
  lesson.fates.resize(kGroup);
}

/// A target and a rival of each case, so that the quantiles are finest among the items that reach the top.
compute::Matrix<float> RankerLessons::sample_features() const {
  compute::Matrix<float> sample(std::min(kSampledRows, 4 * learned_.size()), width_);
  Random random(0);
  for (size_t row = 0; row < sample.rows(); ++row) {
    const Lesson& lesson = lessons_[learned_[row / 4]];
    const size_t place = row % 4 == 0 ? 0 : random.below(lesson.items.size());
    std::copy_n(&lesson.features[place * width_], width_, sample[row].begin());
  }
  return sample;
}

/// Those that are commonest among the targets and their askers.
void RankerLessons::put_vocabularies(Weights& tables, size_t most) const {
  const data::Snapshot& data = rehearsal_.past();
  const data::Descriptions& descriptions = data.attributes(data::kItems).descriptions();
  Lexicon::Census tags;
  Lexicon::Census traits;
  index::Sums likings;
  likings.reset(data.count(data::kItems));
  for (const uint32_t i : learned_) {
    const Case& one = rehearsal_.cases()[i];
    for (const Lexicon::Key key : lessons_[i].asker.traits)
      traits.add(key, number(one.visitor.user) ^ number(one.visitor.session));
    for (const Case::Target& target : one.targets) {
      likings.add(number(target.item), 1);
      for (const auto term : descriptions.terms(number(target.item))) tags.add(descriptions.hash(term), i);
    }
  }
  tags.put(tables, "tags", most);
  traits.put(tables, "traits", most);

  constexpr float kLeastLikings = 3;
  index::Best commonest;
  commonest.reset(most);
  likings.drain([&](uint32_t item, float count) { commonest.offer(item, count >= kLeastLikings ? count : NAN); });
  std::vector<ItemId> items;
  for (const index::Scored item : commonest.finish()) items.push_back(ItemId{item.number()});
  put_ids(tables, data::RowMap(std::move(items)), data);
}

RankerLessons::Fitted RankerLessons::fit(Training& training, double budget_share,
                                         std::span<const size_t> silenced) const {
  compute::Matrix<float> scales(scales_.rows(), width_);
  std::ranges::copy(scales_.flat(), scales.data());
  for (const size_t member : silenced) {
    for (size_t row = 0; row < scales.rows(); ++row) {
      std::fill_n(&scales[row][member * Slate::kFeaturesOfMember], Slate::kFeaturesOfMember, 0.0F);
    }
  }
  Weights tables;
  tables.put("scales", std::move(scales));
  tables.put_values("unit", std::array{rehearsal_.unit()});
  const Ranker::Shape shape = ranker_shape(training.options, members_, tables, rehearsal_.past());
  if (shape.embeddings > 0) put_vocabularies(tables, training.options.integer("vocabulary"));

  const size_t batch = std::clamp<size_t>(size() / 100, 4, 64);
  const nn::Schedule schedule{.batch = batch,
                              .least_shard = 8,
                              .epochs = shape.hidden > 0 ? 24 : 8,
                              .rate = shape.hidden > 0 ? 0.003F : 0.01F,
                              .regularization = kRegularization,
                              .average = true};
  training.random = training.random.fork(3);
  nn::Parameters parameters;
  const auto ranker = create<Ranker>(training, parameters, shape, schedule, 0);
  const bool is_logistic = training.options.choice("ranker_loss") == "logistic";
  nn::Objective objective{size(), [&](nn::Tape& tape, std::span<const uint32_t> examples, double) {
                            add_loss(tape, ranker, examples, is_logistic);
                          }};
  constexpr size_t kLeastJudged = 50;
  if (judged_.size() >= kLeastJudged) objective.validate = [&] { return judge(ranker, training.workers); };
  models::fit(training, parameters, objective, schedule, {"the ranker", "ranker_steps", budget_share});

  const Stopwatch clock;
  const double ndcg = judge(ranker, training.workers);
  const double seconds = clock.seconds() * training.workers.threads() / std::max<size_t>(1, judged_.size());
  tables.tensors.merge(weights_from(std::move(parameters)).tensors);
  return {std::move(tables), ndcg, seconds};
}

void RankerLessons::add_loss(nn::Tape& tape, const Ranker& ranker, std::span<const uint32_t> examples,
                             bool is_logistic) const {
  // A few cases at a time, so that the layers' outputs never leave the cache.
  constexpr size_t kAtOnce = 8;
  for (; !examples.empty(); examples = examples.subspan(std::min(kAtOnce, examples.size()))) {
    const nn::Tape::Scope scope(tape);
    const size_t count = std::min(kAtOnce, examples.size());
    const auto askers = tape.array<const Asker*>(count);
    const auto items = tape.array<ItemId>(count * kGroup);
    const auto fates = tape.array<nn::Fate>(count * kGroup);
    const nn::View<float> features = tape.matrix(count * kGroup, width_);
    std::ranges::fill(items, ItemId::kNone);
    for (size_t i = 0; i < count; ++i) {
      const Lesson& lesson = lessons_[learned_[examples[i]]];
      askers[i] = &lesson.asker;
      std::ranges::copy(lesson.items, &items[i * kGroup]);
      std::ranges::copy(lesson.fates, &fates[i * kGroup]);
      std::ranges::copy(lesson.features, features[i * kGroup].data());
    }
    const nn::Tensor scores = ranker.score(tape, rehearsal_.past(), askers, items, features);
    is_logistic ? expected_gain_loss(tape, scores, fates) : slate_softmax_loss(tape, scores, fates, kGroup);
    tape.backward();
  }
}

double RankerLessons::judge(const Ranker& ranker, compute::Workers& workers) const {
  std::vector<double> ndcgs(judged_.size());
  workers.run_ranges(judged_.size(), 32, [&](size_t begin, size_t end) {
    index::Best best;
    std::vector<float> scores;
    for (size_t k = begin; k < end; ++k) {
      const Lesson& lesson = lessons_[judged_[k]];
      scores.resize(lesson.items.size());
      ranker.score(rehearsal_.past(), lesson.asker, lesson.items, {lesson.features.data(), scores.size(), width_},
                   scores);
      best.reset(Rehearsal::kCutoff);
      for (size_t row = 0; row < lesson.items.size(); ++row) best.offer(number(lesson.items[row]), scores[row]);
      ndcgs[k] = rehearsal_.cases()[judged_[k]].ndcg(best.finish());
    }
  });
  const auto cases = std::ranges::count_if(rehearsal_.cases(), &Case::is_judged);
  return std::accumulate(ndcgs.begin(), ndcgs.end(), 0.0) / std::max<ptrdiff_t>(1, cases);
}

}  // namespace recsys::models
