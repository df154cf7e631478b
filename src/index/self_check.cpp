#include "index/self_check.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/per_thread.hpp"
#include "compute/vectors.hpp"

namespace recsys::index {
namespace {

using data::Row;

constexpr const auto& kDepths = ApproximateSearch::kDepths;
/// How many samples each depth takes. A long list says more than a short one, and costs more.
constexpr std::array<size_t, kDepths.size()> kSamplesAt{SelfCheck::kSamples, 200, 128, 64, 48};
constexpr size_t kLeastSamples = kSamplesAt.back();
constexpr size_t kSamplesInTask = 32;
/// The measured recall must clear the wanted one by so many of its standard errors.
constexpr double kSafety = 1.5;
constexpr float kDoubtStep = 0.1F;
constexpr int kMostSteps = 20;
/// What any query costs besides its scan, in rows scanned.
constexpr double kWorkOfQuery = 2048;

/// A sample with its exact answer, best first.
struct Case {
  const Sample* sample = nullptr;
  std::vector<Row> rows;
  std::vector<float> scores;
};

struct Trial {
  double recall = 0;
  double error = 0;  ///< The standard error of the recall.
  bool saves_work = false;
};

struct Setting {
  Doubt doubt;
  double recall;
};

float quantile(std::vector<float>& values, double share) {
  if (values.empty()) return 0;
  const auto place = values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

/// The check of one measure.
class Examiner {
 public:
  Examiner(const SelfCheck& check, Measure measure) : check_(check), measure_(measure) {}

  /// Finds the exact answers.
  void prepare(std::span<const Sample> samples, FunctionRef<void(double)> progress) {
    cases_.resize(std::min(samples.size(), SelfCheck::kSamples));
    for (size_t i = 0; i < cases_.size(); ++i) cases_[i].sample = &samples[i];
    const size_t step = kSamplesInTask * check_.workers.threads();
    for (size_t done = 0; done < cases_.size(); done += step) {
      progress(static_cast<double>(done) / static_cast<double>(cases_.size()));
      check_.workers.run_ranges(std::min(step, cases_.size() - done), kSamplesInTask,
                                [&](size_t begin, size_t end) { answer(done + begin, done + end); });
    }
  }

  /// One half of the cases suggests a doubt, which grows until the other half bears it out.
  std::optional<Setting> settle(size_t level) const {
    const size_t depth = kDepths[level];
    std::vector<const Case*> usable;
    for (const Case& one : std::span(cases_).first(std::min(cases_.size(), kSamplesAt[level]))) {
      if (one.rows.size() >= depth) usable.push_back(&one);
    }
    if (usable.size() < kLeastSamples) return std::nullopt;
    const auto held_out = std::span(usable).subspan(usable.size() / 2);
    Doubt doubt = suggest(std::span(usable).first(usable.size() / 2), depth);
    for (int step = 0; step < kMostSteps && std::isfinite(doubt.head + doubt.cells); ++step) {
      const Trial trial = try_out(held_out, depth, doubt);
      if (!trial.saves_work) break;
      if (trial.recall - kSafety * trial.error >= check_.recall) return Setting{doubt, trial.recall};
      doubt = {doubt.head + kDoubtStep, doubt.cells + kDoubtStep};
    }
    return std::nullopt;
  }

 private:
  void answer(size_t begin, size_t end) {
    // All share one eligibility, so each list has room for the blocked items that are then dropped from it.
    Eligibility everything;
    everything.reset(check_.data);
    std::vector<std::span<const float>> queries;
    std::vector<TopK> tops(end - begin);
    for (size_t i = begin; i < end; ++i) {
      const size_t levels = std::ranges::count_if(kSamplesAt, [&](size_t count) { return i < count; });
      queries.emplace_back(cases_[i].sample->query);
      tops[i - begin].reset(everything, kDepths[levels - 1] + cases_[i].sample->blocked.size());
    }
    check_.exact.search_each(queries, measure_, check_.items, tops);
    for (size_t i = begin; i < end; ++i) {
      const Eligibility& eligibility = eligibility_of(*cases_[i].sample);
      for (const Scored best : tops[i - begin].finish()) {
        if (!eligibility.admits(ItemId{best.number()})) continue;
        cases_[i].rows.push_back(check_.items.row(ItemId{best.number()}));
        cases_[i].scores.push_back(best.score());
      }
    }
  }

  const Eligibility& eligibility_of(const Sample& sample) const {
    auto& eligibility = per_thread<Eligibility, Examiner>();
    eligibility.reset(check_.data);
    for (const ItemId item : sample.blocked) eligibility.block(item);
    return eligibility;
  }

  /// A doubt that finds about the wanted share of these answers.
  Doubt suggest(std::span<const Case* const> cases, size_t depth) const {
    constexpr size_t kEnoughRows = 50;
    // A long list's threshold lags, so its trial finds more than a filtered list of that depth would.
    constexpr double kLongListsPart = 0.7;
    // Even where few answers lie in the cells, most must be found: some askers will have seen the whole head.
    constexpr double kMostLostInCells = 0.25;
    std::vector<float> head;
    std::vector<float> cells;
    for (const Case* one : cases) {
      check_.approximate.doubts_needed(one->sample->query, measure_, std::span(one->rows).first(depth),
                                       one->scores[depth - 1], head, cells);
    }
    // The head and the cells may each lose this share of all answers, since they tend to lose the same ones.
    const double allowed = (1 - check_.recall) * (depth > kDepths[0] ? kLongListsPart : 1);
    const float for_head = quantile(head, 1 - allowed);
    if (cells.size() < kEnoughRows) return {for_head, for_head};
    const double in_cells = static_cast<double>(cells.size()) / static_cast<double>(cases.size() * depth);
    return {for_head, quantile(cells, 1 - std::min(allowed / in_cells, kMostLostInCells))};
  }

  Trial try_out(std::span<const Case* const> cases, size_t depth, Doubt doubt) const {
    std::vector<double> recalls(cases.size());
    std::vector<size_t> works(cases.size());
    check_.workers.run(cases.size(), [&](size_t i) {
      const Case& one = *cases[i];
      TopK top;
      top.reset(eligibility_of(*one.sample), depth);
      works[i] = check_.approximate.probe(one.sample->query, measure_, doubt, check_.items, top);
      // By score, since of tied items any is as good as another.
      const auto is_right = [&](Scored found) { return found.score() >= one.scores[depth - 1]; };
      recalls[i] = static_cast<double>(std::ranges::count_if(top.finish(), is_right)) / static_cast<double>(depth);
    });

    const auto count = static_cast<double>(cases.size());
    double recall = 0;
    double square = 0;
    double work = 0;
    double exact_work = 0;
    for (size_t i = 0; i < cases.size(); ++i) {
      recall += recalls[i] / count;
      square += recalls[i] * recalls[i] / count;
      work += kWorkOfQuery + static_cast<double>(works[i]);
      exact_work += kWorkOfQuery + static_cast<double>(exact_distance(*cases[i], depth));
    }
    return {recall, std::sqrt(std::max(0.0, square - recall * recall) / count), 2 * work <= exact_work};
  }

  /// How many rows the exact search has to scan.
  size_t exact_distance(const Case& one, size_t depth) const {
    const std::span<const Row> rows = check_.exact.longest_first().rows();
    if (measure_ == Measure::kCosine) return rows.size();
    const float length = std::sqrt(compute::dot(one.sample->query, one.sample->query));
    const auto reaches = [&](Row row) { return length * check_.exact.table().lengths[row] >= one.scores[depth - 1]; };
    return std::ranges::partition_point(rows, reaches) - rows.begin();
  }

  const SelfCheck& check_;
  Measure measure_;
  std::vector<Case> cases_;
};

std::vector<Sample> random_items(const Table& table, const ItemRows& items, Random random) {
  std::vector<Sample> samples;
  for (size_t draw = 0; draw < SelfCheck::kSamples; ++draw) {
    const Row row = random.below(items.size());
    if (items.id(row) == ItemId::kNone || table.inverse_length(row) == 0) continue;
    samples.push_back({{table.vectors[row].begin(), table.vectors[row].end()}, {items.id(row)}});
  }
  return samples;
}

}  // namespace

SelfCheck::Verdict SelfCheck::run(std::span<const Sample> samples, Random random,
                                  FunctionRef<void(double)> progress) const {
  Verdict verdict;
  const auto examine = [&](Measure measure, std::span<const Sample> asked, double before, Finding& finding) {
    Examiner examiner(*this, measure);
    examiner.prepare(asked, [&](double done) { progress(before + done / 4); });
    for (size_t level = 0; level < kDepths.size(); ++level) {
      progress(before + (1 + static_cast<double>(level) / kDepths.size()) / 4);
      const std::optional<Setting> setting = examiner.settle(level);
      verdict.doubts[ApproximateSearch::place_of(measure, level)] = setting ? setting->doubt : Doubt();
      if (setting && finding.depth == 0) finding = {kDepths[level], setting->recall};
    }
  };
  examine(Measure::kDot, samples, 0, verdict.dot);
  examine(Measure::kCosine, random_items(exact.table(), items, random), 0.5, verdict.cosine);
  return verdict;
}

}  // namespace recsys::index
