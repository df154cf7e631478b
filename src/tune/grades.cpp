#include "tune/grades.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "base/order.hpp"
#include "data/metrics.hpp"
#include "serve/predict.hpp"
#include "serve/recommend.hpp"

namespace recsys::tune {
namespace {

using Ids = serve::Request::Ids;

enum RatingSum : uint8_t { kSquaredError, kAbsoluteError, kRatingSums };

/// The length of history at which each group of cases begins.
constexpr std::array<size_t, 6> kGroupStarts{0, 1, 5, 20, 50, 200};

/// What one paper's answers come to.
struct Tally {
  struct Part {
    double sum = 0;  ///< Of the first metric.
    double cases = 0;
  };

  void add_to_group(size_t history, double value) {
    Part& part = groups[std::ranges::upper_bound(kGroupStarts, history) - kGroupStarts.begin() - 1];
    part.sum += value;
    ++part.cases;
  }

  std::array<Part, kGroupStarts.size()> groups;
  std::vector<double> sums;  ///< Of each metric, over its cases.
  std::vector<float> seconds;
  size_t picks = 0;
  size_t picks_of_model = 0;
};

/// One model at one exam. Any number of threads may have it answer papers.
class Sitting {
 public:
  Sitting(const Exam& exam, const serve::Deployment& deployment)
      : exam_(exam),
        protocol_(exam.protocol),
        state_(serving(exam.split.known, deployment)),
        model_name_(deployment.name),
        listings_(state_.data.count(data::kItems)) {}

  /// Answers up to `most_cases`, and appends the answers to `picks` if that is given.
  Tally answer(const Paper& paper, size_t most_cases = SIZE_MAX, std::vector<serve::Pick>* picks = nullptr) {
    const bool rates = protocol_.task == Task::kRating;
    Tally tally;
    tally.sums.resize(rates ? size_t{kRatingSums} : protocol_.cutoffs.size() * data::kRankingMetrics.size());
    const size_t stored = stored_events(paper);
    const Ids items = paper.items;
    const size_t cases = std::min(most_cases, exam_.cases_in(paper));
    for (size_t i = paper.first_target; i < paper.first_target + cases; ++i) {
      const double sum_before = tally.sums[0];
      const Ids targets = protocol_.task == Task::kList ? items : items.subspan(i, 1);
      const serve::Answer answer = rates ? rate(paper, i, tally) : rank(paper, items.first(i), targets, tally);
      tally.add_to_group(stored + (rates ? 0 : i), tally.sums[0] - sum_before);
      if (picks != nullptr) picks->insert(picks->end(), answer.picks.begin(), answer.picks.end());
    }
    return tally;
  }

  std::vector<uint32_t> listings() const { return {listings_.begin(), listings_.end()}; }

 private:
  size_t stored_events(const Paper& paper) const {
    const auto [user, session] = visitor_in(state_.data, paper);
    if (user != data::UserId::kNone) return state_.data.length(user);
    return session != data::SessionId::kNone ? state_.data.length(session) : 0;
  }

  serve::Answer ask(decltype(serve::recommend) answerer, const Paper& paper, serve::Request request, Tally& tally) {
    request.user = paper.user;
    request.session = paper.session;
    request.rules = protocol_.rules;
    const Stopwatch clock;
    const serve::Answer answer = answerer(state_, request);
    tally.seconds.push_back(static_cast<float>(clock.seconds()));
    tally.picks += answer.picks.size();
    tally.picks_of_model += std::ranges::count(answer.picks, model_name_, &serve::Pick::source);
    return answer;
  }

  serve::Answer rate(const Paper& paper, size_t i, Tally& tally) {
    const serve::Request request{.candidates = Ids(paper.items).subspan(i, 1), .time = paper.ratings[i].time};
    const serve::Answer answer = ask(serve::predict, paper, request, tally);
    const double error = answer.picks[0].score - paper.ratings[i].value;
    tally.sums[kSquaredError] += error * error;
    tally.sums[kAbsoluteError] += std::abs(error);
    return answer;
  }

  serve::Answer rank(const Paper& paper, Ids history, Ids targets, Tally& tally) {
    serve::Request request{.history = history, .count = protocol_.cutoffs.back(), .seed = protocol_.seed};
    std::vector<const char*> candidates = paper.negatives;
    if (protocol_.candidates != Protocol::Candidates::kAll) {
      // In the order of their names, so that a target's place among them says nothing.
      candidates.insert(candidates.end(), targets.begin(), targets.end());
      std::ranges::sort(candidates, {}, [](const char* name) { return std::string_view(name); });
      request.candidates = candidates;
    }

    std::vector<uint32_t> hits;
    uint32_t rank = 0;
    const serve::Answer answer = ask(serve::recommend, paper, request, tally);
    for (const serve::Pick& pick : answer.picks) {
      ++rank;
      if (std::ranges::find(targets, pick.item) != targets.end()) hits.push_back(rank);
      listings_[number(state_.data.find<data::ItemId>(pick.item))].fetch_add(1, std::memory_order_relaxed);
    }
    auto sum = tally.sums.begin();
    for (const size_t cutoff : protocol_.cutoffs) {
      for (const double value : data::ranking_metrics(hits, targets.size(), cutoff)) *sum++ += value;
    }
    return answer;
  }

  const Exam& exam_;
  const Protocol& protocol_;
  serve::State state_;
  std::string_view model_name_;
  std::vector<std::atomic<uint32_t>> listings_;
};

std::vector<Grades::Metric> metrics_of(const Protocol& protocol, std::span<const Tally> tallies) {
  const auto mean_of = [&](size_t metric) {
    std::vector<double> sums;
    std::vector<double> cases;
    for (const Tally& tally : tallies) {
      sums.push_back(tally.sums[metric]);
      cases.push_back(static_cast<double>(tally.seconds.size()));
    }
    return data::Estimate::mean(sums, cases);
  };
  if (protocol.task == Task::kRating) {
    const data::Estimate squared = mean_of(kSquaredError);
    return {{"rmse", squared.root()}, {"mae", mean_of(kAbsoluteError)}, {"mse", squared}};
  }
  std::vector<Grades::Metric> metrics;
  for (const size_t cutoff : protocol.cutoffs) {
    for (const std::string_view name : data::kRankingMetrics) {
      metrics.push_back({fmt::format("{}@{}", name, cutoff), mean_of(metrics.size())});
    }
  }
  return metrics;
}

std::vector<Grades::Group> groups_of(Task task, std::span<const Tally> tallies) {
  std::vector<Grades::Group> groups;
  for (size_t group = 0; group < kGroupStarts.size(); ++group) {
    std::vector<double> sums;
    std::vector<double> cases;
    for (const Tally& tally : tallies) {
      if (tally.groups[group].cases == 0) continue;
      sums.push_back(tally.groups[group].sum);
      cases.push_back(tally.groups[group].cases);
    }
    if (sums.empty()) continue;
    const data::Estimate mean = data::Estimate::mean(sums, cases);
    groups.push_back({kGroupStarts[group], std::nullopt, sums.size(), task == Task::kRating ? mean.root() : mean});
    if (group + 1 < kGroupStarts.size()) groups.back().to = kGroupStarts[group + 1] - 1;
  }
  return groups;
}

}  // namespace

serve::State serving(const data::Snapshot& data, const serve::Deployment& deployment) {
  return {data, std::make_shared<serve::Slots>(serve::Slots{{std::string(serve::kDefaultSlot), deployment}})};
}

serve::Deployment deploy(const models::Trained& trained, const Exam& exam) {
  return {.model = trained.model,
          .name = trained.recipe.kind->name.data(),  // NOLINT(bugprone-suspicious-stringview-data-usage): a literal
          .trained_events = exam.split.train.event_count(),
          .trained_meaning = exam.split.train.meaning_version()};
}

std::shared_ptr<const models::Model> reload(const models::Trained& trained, const data::Snapshot& data,
                                            compute::Workers& workers) {
  return trained.recipe.kind->load({trained.weights, trained.recipe.options, data, workers});
}

Grades sit(const Exam& exam, const serve::Deployment& deployment, const models::Means& means) {
  constexpr size_t kPapersInTask = 8;
  const size_t papers_in_step = 32 * kPapersInTask * means.workers.threads();
  Sitting sitting(exam, deployment);
  std::vector<Tally> tallies(exam.papers.size());
  for (size_t first = 0; first < tallies.size(); first += papers_in_step) {
    means.progress("answering", static_cast<double>(first) / tallies.size());
    means.workers.run_ranges(std::min(papers_in_step, tallies.size() - first), kPapersInTask,
                             [&](size_t i, size_t end) {
                               for (; i < end; ++i) tallies[first + i] = sitting.answer(exam.papers[first + i]);
                             });
  }

  Tally all;
  for (const Tally& tally : tallies) {
    all.seconds.insert(all.seconds.end(), tally.seconds.begin(), tally.seconds.end());
    all.picks += tally.picks;
    all.picks_of_model += tally.picks_of_model;
  }
  std::vector<uint32_t> listings = sitting.listings();
  const auto listed = static_cast<double>(std::ssize(listings) - std::ranges::count(listings, 0U));
  return {.metrics = metrics_of(exam.protocol, tallies),
          .groups = groups_of(exam.protocol.task, tallies),
          .listings = std::move(listings),
          .coverage = listed / std::max(1U, exam.split.known.catalogue_size()),
          .from_model = static_cast<double>(all.picks_of_model) / std::max<size_t>(1, all.picks),
          .median_seconds = quantile(all.seconds, 0.5),
          .p99_seconds = quantile(all.seconds, 0.99)};
}

std::vector<serve::Pick> first_picks(const Exam& exam, const serve::Deployment& deployment, const Paper& paper,
                                     size_t count) {
  std::vector<serve::Pick> picks;
  Sitting(exam, deployment).answer(paper, exam.protocol.task == Task::kRating ? count : 1, &picks);
  picks.resize(std::min(count, picks.size()));
  return picks;
}

}  // namespace recsys::tune
