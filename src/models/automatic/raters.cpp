// Choosing what predicts ratings: a weighted mean of the models that did best.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/per_thread.hpp"
#include "models/automatic/choices.hpp"
#include "models/rater.hpp"

namespace recsys::models {
namespace {

constexpr size_t kLeastRatings = 100;
constexpr size_t kMostRatings = 100000;

/// The held-out ratings, and the questions that they answer.
class RatingCases {
 public:
  RatingCases(const data::Sequel& data, Random random) : past_(data.past) {
    std::vector<data::Visitor> visitors = data::visitors_of(data.whole);
    random.shuffle(visitors);
    data::History history;
    for (size_t i = 0; i < visitors.size() && cases_.size() < kMostRatings; ++i) {
      if (!data.goes_on(visitors[i])) continue;
      history.load(data.whole, visitors[i]);
      const data::Visitor visitor{data.known(visitors[i].user), data.known(visitors[i].session)};
      const bool is_new = std::ranges::min(history.events()) >= past_.event_count();
      for (const data::EventIndex index : history.events()) {
        const data::Event& event = data.whole.event(index);
        if (index < past_.event_count() || !event.has(data::Event::kHasRating)) continue;
        cases_.push_back(
            {visitor, data.known(event.item), event.time, static_cast<float>(data.whole.rating(index)), is_new});
      }
    }
    // A newcomer's ratings would be folded in as they came. Judged all at once, they say little about the models.
    const auto is_of_newcomer = std::mem_fn(&RatingCase::is_of_newcomer);
    if (size() - std::ranges::count_if(cases_, is_of_newcomer) >= kLeastRatings) std::erase_if(cases_, is_of_newcomer);
  }

  size_t size() const { return cases_.size(); }

  Showing judge(const Model& model, double share, const Training& training) const {
    Showing showing;
    showing.ratings.resize(std::ceil(share * size()));
    const Stopwatch clock;
    training.in_steps(Rehearsal::kAnswering, showing.ratings.size(), [&](size_t begin, size_t end) {
      auto& history = per_thread<data::History, RatingCases>();
      for (size_t i = begin; i < end; ++i) {
        const RatingCase& one = cases_[i];
        if (i == begin || one.visitor != history.visitor()) history.load(past_, one.visitor);
        const Query query{history, history.is_users_own(), one.time != data::kUntimed ? one.time : past_.newest_time()};
        dynamic_cast<const Rater&>(model).rate(query, {&one.item, 1}, {&showing.ratings[i], 1});
      }
    });
    showing.latency = clock.seconds() * training.workers.threads() / showing.ratings.size();
    showing.figure = rmse(showing.ratings.size(), [&](size_t i) { return showing.ratings[i]; });
    showing.merit = 1 / (showing.figure + 1e-9);
    return showing;
  }

  template <class Prediction>
  double rmse(size_t count, Prediction prediction) const {
    const auto [lowest, highest] = past_.settings().rating_scale;
    double squares = 0;
    for (size_t i = 0; i < count; ++i)
      squares += std::pow(std::clamp<double>(prediction(i), lowest, highest) - cases_[i].rating, 2);
    return std::sqrt(squares / count);
  }

 private:
  struct RatingCase {
    data::Visitor visitor;
    ItemId item;
    double time;
    float rating;
    bool is_of_newcomer;
  };

  const data::Snapshot& past_;
  std::vector<RatingCase> cases_;
};

/// Greedy selection with replacement (Caruana et al. 2004): how many of a few votes each entry gets. Coarse weights
/// cannot fit the slice's noise. Returns the RMSE.
double vote(const RatingCases& cases, const std::vector<Entry>& entries, std::vector<int>& votes) {
  constexpr int kVotes = 10;
  std::vector<double> sums(cases.size());
  double rmse = 0;
  for (int cast = 1; cast <= kVotes; ++cast) {
    std::vector<double> errors;
    errors.reserve(entries.size());
    for (const Entry& entry : entries) {
      errors.push_back(cases.rmse(sums.size(), [&](size_t i) { return (sums[i] + entry.showing.ratings[i]) / cast; }));
    }
    const size_t best = std::ranges::min_element(errors) - errors.begin();
    std::ranges::transform(sums, entries[best].showing.ratings, sums.begin(), std::plus());
    ++votes[best];
    rmse = errors[best];
  }
  return rmse;
}

}  // namespace

void choose_raters(Training& training, const Rehearsal& rehearsal, double deadline, Brief& brief, Cast& cast) {
  const RatingCases cases(rehearsal.data(), training.random);
  if (cases.size() < kLeastRatings) return;
  const auto judge = [&](const Trained& trained, double share, const Training& own) {
    return cases.judge(*trained.model, share, own);
  };
  const Auditions::Jury jury{"rmse", judge, 0.985, 0.0005, brief.latency};
  std::vector<Contender> contenders = rating_contenders(rehearsal);
  brief.keep_wanted(contenders, true);
  Json& report = brief.report["ratings"] = {{"cases", cases.size()}, {"tried", Json::array()}};
  const std::vector<Entry> entries =
      Auditions(training, rehearsal.past(), jury, deadline, brief.seed, report["tried"]).hold(contenders);
  if (entries.empty()) return;

  std::vector<int> votes(entries.size());
  const double rmse = vote(cases, entries, votes);
  std::vector<std::string> names;

  for (size_t i = 0; i < entries.size(); ++i) {
    if (votes[i] == 0) continue;
    // They start afresh from what they were given, so what they choose from the data is chosen from all of it.
    const Json recipe{{"model", entries[i].contender->model}, {"options", entries[i].options}, {"seed", brief.seed}};
    cast.raters.push_back({.recipe = Recipe::from(recipe), .weight = votes[i]});
    names.emplace_back(entries[i].contender->model);
    cast.seconds_for_raters += entries[i].seconds_to_finish();
    brief.note_winner(entries[i]);
  }
  const Entry& best = entries[0];
  report.update({{"winner", {{"model", "mean"}, {"members", names}, {"rmse", rmse}}},
                 {"best_alone", {{"model", best.contender->model}, {"rmse", best.showing.figure}}}});
  training.notes.push_back(
      fmt::format("ratings are a weighted mean of {}: its held-out rmse is {:.4f}, and that of {} alone {:.4f}",
                  fmt::join(names, ", "), rmse, best.contender->model, best.showing.figure));
}

}  // namespace recsys::models
