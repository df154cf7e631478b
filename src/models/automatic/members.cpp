// Choosing what answers lists: the best model alone, a blend of several, or the ranker over them.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "models/automatic/choices.hpp"
#include "models/ensemble/ranker_training.hpp"

namespace recsys::models {
namespace {

constexpr size_t kLeastLessons = 100;
/// A model with less of the best one's NDCG than this has nothing to add.
constexpr double kWorthAsking = 0.25;
/// A member stays only if the blend loses this much without it, and more machinery must win by as much.
constexpr double kWorthKeeping = 0.002;
/// About what fitting the blends and the ranker takes for each case, on one thread.
constexpr double kSecondsToCombine = 5e-4;

using Entries = std::vector<const Entry*>;

/// A network that had finished needs only a gentle pass to take in the slice. A leader that was still learning goes on
/// as before, for all the time that is left.
Member as_member(const Entry& entry, bool leads) {
  constexpr double kGentle = 0.25;
  Member member{entry.trained.recipe};
  if (!member.recipe.kind->resumes) return member;
  member.then = {{"steps", 0}, {"validation", 0}};
  if (leads && entry.was_cut_short) return member;
  member.then.update({{"epochs", 1}, {"learning_rate", kGentle * member.recipe.options.real("learning_rate")}});
  return member;
}

std::vector<std::string> names_of(const Entries& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const Entry* entry : entries) names.emplace_back(entry->contender->model);
  return names;
}

/// The best ones, while their queries together leave time for the ranking.
Entries quick_enough(const std::vector<Entry>& entries, double latency) {
  constexpr double kShareOfMembers = 0.75;
  Entries chosen{entries.data()};
  double total = entries[0].showing.latency;
  for (const Entry& entry : std::span(entries).subspan(1)) {
    if (entry.showing.merit < kWorthAsking * entries[0].showing.merit) break;
    if (total + entry.showing.latency > kShareOfMembers * latency) continue;
    total += entry.showing.latency;
    chosen.push_back(&entry);
  }
  return chosen;
}

class Combiner {
 public:
  struct Combination {
    Entries members;
    Options options;
    RankerLessons::Fitted fitted;
  };

  Combiner(const Training& training, const Rehearsal& rehearsal, double deadline, Brief& brief)
      : training_(training), rehearsal_(rehearsal), deadline_(deadline), brief_(brief) {}

  /// None where there is too little to learn from, or the queries would be too slow.
  std::optional<Combination> best_of(Entries members) {
    const Stopwatch clock;
    if (!prepare(std::move(members))) return std::nullopt;
    const double seconds_to_prepare = clock.seconds();
    Combination blend = fit(0);
    const double seconds_to_blend = clock.seconds() - seconds_to_prepare;
    const double seconds_to_prune = seconds_to_prepare + seconds_to_blend * members_.size();
    if (seconds_to_prune < seconds_left() / 2) {
      Entries kept = worth_keeping(blend.fitted.ndcg);
      if (kept != members_ && prepare(std::move(kept))) blend = fit(0);
    }
    if (!lessons_ || seconds_left() < 2 * seconds_to_blend) return blend;
    Combination ranker = fit(training_.options.integer("ranker_hidden"));
    const bool is_better = ranker.fitted.ndcg > (1 + kWorthKeeping) * blend.fitted.ndcg;
    return is_better && latency_ + ranker.fitted.seconds <= brief_.latency ? std::move(ranker) : std::move(blend);
  }

 private:
  double seconds_left() const {
    double left = deadline_ - training_.clock.seconds();
    for (const Entry* member : members_) left -= member->seconds_to_finish();
    return left;
  }

  bool prepare(Entries members) {
    members_ = std::move(members);
    std::vector<const Answers*> answers;
    latency_ = 0;
    for (const Entry* member : members_) {
      answers.push_back(&member->showing.answers);
      latency_ += member->showing.latency;
    }
    lessons_.emplace(training_, rehearsal_, answers);
    latency_ += lessons_->median_seconds();
    if (lessons_->size() < kLeastLessons || latency_ > brief_.latency) lessons_.reset();
    return lessons_.has_value();
  }

  /// Every fit starts from the training as it was given, as the one that the recipe makes will.
  Combination fit(int64_t hidden, std::span<const size_t> silenced = {}) {
    Training own = training_;
    own.options.set_integer("ranker_hidden", hidden);
    const Stopwatch clock;
    own.budget = training_.clock.seconds() + std::max(seconds_left(), training_.budget / 50);
    RankerLessons::Fitted fitted = lessons_->fit(own, 1, silenced);
    if (silenced.empty()) {
      brief_.report["lists"]["tried"].push_back({{"model", hidden > 0 ? "ranker" : "blend"},
                                                 {"members", names_of(members_)},
                                                 {"ndcg", fitted.ndcg},
                                                 {"latency", latency_ + fitted.seconds},
                                                 {"seconds", clock.seconds()}});
    }
    return {members_, own.options, std::move(fitted)};
  }

  /// Leaves out one member after another, from the weakest, while the blend hardly suffers.
  Entries worth_keeping(double ndcg) {
    Entries kept = members_;
    std::vector<size_t> silenced;
    for (size_t i = members_.size(); --i > 0;) {
      silenced.push_back(i);
      if (fit(0, silenced).fitted.ndcg >= (1 - kWorthKeeping) * ndcg) {
        kept.erase(kept.begin() + i);
      } else {
        silenced.pop_back();
      }
    }
    return kept;
  }

  const Training& training_;
  const Rehearsal& rehearsal_;
  double deadline_;
  Brief& brief_;
  Entries members_;
  std::optional<RankerLessons> lessons_;
  double latency_ = 0;
};

}  // namespace

void choose_members(Training& training, const Rehearsal& rehearsal, double deadline, Brief& brief, Cast& cast) {
  const size_t cases = rehearsal.cases().size();
  const double seconds = deadline - training.clock.seconds();
  const auto judge = [&](const Trained& trained, double share, const Training& own) {
    Answers answers = rehearsal.ask(trained, training.options.integer("depth"), own, std::ceil(share * cases));
    const double ndcg = rehearsal.ndcg(answers, false);
    return Showing{ndcg, ndcg, answers.median_seconds, std::move(answers)};
  };
  const Auditions::Jury jury{"ndcg", judge, 0.85, 0.005, brief.latency};
  std::vector<Contender> contenders = list_contenders(rehearsal, training, seconds);
  brief.keep_wanted(contenders, false);
  const double to_combine = std::min(seconds / 4, kSecondsToCombine * cases / training.workers.threads());
  Json& report = brief.report["lists"] = {
      {"cases", cases}, {"seen", rehearsal.allows_seen() ? "allow" : "exclude"}, {"tried", Json::array()}};
  const std::vector<Entry> entries =
      Auditions(training, rehearsal.past(), jury, deadline - to_combine, brief.seed, report["tried"]).hold(contenders);
  if (entries.empty()) return;
  if (entries[0].showing.latency > brief.latency)
    training.notes.emplace_back(R"(no model met the "latency", so the quickest was taken)");

  std::optional<Combiner::Combination> combined;
  try {
    combined = Combiner(training, rehearsal, deadline, brief).best_of(quick_enough(entries, brief.latency));
  } catch (const Error& error) {
    if (!is_fault_of_one_model(error)) throw;
    report["tried"].push_back({{"model", "blend"}, {"error", error.what()}});
  }
  const char* const best = entries[0].contender->model;
  const double alone = rehearsal.ndcg(entries[0].showing.answers, true);
  if (combined && combined->fitted.ndcg <= (1 + kWorthKeeping) * alone) combined.reset();
  const Entries members = combined ? combined->members : Entries{entries.data()};
  for (const Entry* entry : members) {
    cast.members.push_back(as_member(*entry, cast.members.empty()));
    brief.note_winner(*entry);
    cast.rehearsed.push_back(cast.members.back().then.is_null() ? nullptr : entry->trained.weights);
  }

  const char* const winner = !combined ? best : combined->options.integer("ranker_hidden") > 0 ? "ranker" : "blend";
  const double ndcg = combined ? combined->fitted.ndcg : alone;
  report.update({{"winner", {{"model", winner}, {"members", names_of(members)}, {"ndcg", ndcg}}},
                 {"best_alone", {{"model", best}, {"ndcg", alone}}}});
  training.notes.push_back(
      combined
          ? fmt::format("lists come from a {} of {}: its held-out ndcg@{} is {:.4f}, and that of {} alone {:.4f}",
                        winner, fmt::join(names_of(members), ", "), Rehearsal::kCutoff, ndcg, best, alone)
          : fmt::format("lists come from {} alone: its held-out ndcg@{} is {:.4f}", best, Rehearsal::kCutoff, ndcg));
  if (!combined) return;
  training.options = combined->options;
  cast.ranker = std::move(combined->fitted.weights);
}

}  // namespace recsys::models
