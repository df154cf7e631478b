#include "models/automatic/auditions.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.hpp"
#include "models/allotment.hpp"

namespace recsys::models {
namespace {

/// Of a round of halving: the rivals start with this share of the epochs and of the slice, and so many of them go on.
constexpr double kFirstEffort = 1.0 / 3;
constexpr size_t kMostRivals = 6;
constexpr size_t kMostRounds = 3;
/// Tuning ends when so many contenders in a row gained nothing by it.
constexpr size_t kMostFailures = 2;

struct OutOfTime {};

Json varied(const Entry& entry, Random& random) {
  Json options = entry.options;
  const Json used = entry.trained.recipe.options.to_json();
  for (const auto [name, reach] : entry.contender->knobs) {
    const Option& option = *std::ranges::find(entry.trained.recipe.kind->options, name, &Option::name);
    const double value =
        std::clamp(used[name].get<double>() * std::pow(reach, 2 * random.uniform() - 1), option.min, option.max);
    options[name] = used[name].is_number_float() ? Json(value) : Json(std::llround(value));
  }
  return options;
}

}  // namespace

double Entry::seconds_to_finish() const {
  constexpr double kToResume = 0.2;
  constexpr double kToRepeat = 1.2;
  return trained.seconds * (trained.recipe.kind->resumes ? kToResume : kToRepeat);
}

std::vector<Entry> Auditions::hold(std::span<const Contender> contenders) && {
  try_each(contenders);
  if (entries_.empty() && quickest_) return {std::move(*quickest_)};
  const auto by_merit = [](const Entry& entry) { return -entry.showing.merit; };
  std::ranges::stable_sort(entries_, {}, by_merit);
  size_t failures = 0;
  for (Entry& entry : entries_) {
    if (entry.showing.merit < jury_.contending * best_merit() || failures == kMostFailures) break;
    size_t gains = 0;
    while (gains < kMostRounds && improve(entry, seconds_left() / 3)) ++gains;
    failures = gains == 0 ? failures + 1 : 0;
  }
  std::ranges::stable_sort(entries_, {}, by_merit);
  return std::move(entries_);
}

double Auditions::seconds_left() const {
  double left = deadline_ - training_.clock.seconds();
  for (const Entry& entry : entries_) left -= entry.seconds_to_finish();
  return left;
}

double Auditions::best_merit() const {
  double best = 0;
  for (const Entry& entry : entries_) best = std::max(best, entry.showing.merit);
  return best;
}

void Auditions::try_each(std::span<const Contender> contenders) {
  std::map<Contender::Cost, double> least_seconds;  // For the next of each sort to be worth trying.
  for (const Contender& contender : contenders) {
    // A model that can go on from its weights needs little time afterwards, and any other as much again.
    const double seconds = seconds_left() * (find_kind(contender.model).resumes ? 0.75 : 0.3);
    if (seconds <= least_seconds[contender.cost]) continue;
    std::optional<Entry> entry = attempt(contender, contender.options, 1, seconds);
    if (!entry) continue;
    if (contender.cost != Contender::Cost::kLight) {
      const bool contends = entry->showing.merit >= jury_.contending * best_merit();
      least_seconds[contender.cost] = contends ? entry->trained.seconds / 2 : INFINITY;
    }
    entries_.push_back(std::move(*entry));
    if (is_decided()) return;
  }
}

bool Auditions::is_decided() const {
  constexpr double kFarAhead = 3;
  const Entry& last = entries_.back();
  const auto is_far_behind = [&](const Entry& entry) { return kFarAhead * entry.showing.merit < last.showing.merit; };
  return last.was_cut_short && last.trained.recipe.kind->resumes && entries_.size() > 1 &&
         std::all_of(entries_.begin(), entries_.end() - 1, is_far_behind);
}

std::optional<Entry> Auditions::attempt(const Contender& contender, const Json& options, double effort,
                                        double seconds) {
  Recipe recipe = Recipe::from({{"model", contender.model}, {"options", options}, {"seed", seed_}});
  if (effort < 1 && recipe.options.declares("epochs")) {
    recipe.options.set_integer("epochs", std::ceil(effort * recipe.options.integer("epochs")));
  }
  const Allotment own(training_, contender.model, 0.85 * seconds);
  const Stopwatch clock;
  double stage_start = 0;
  // A model that trains in epochs stops by its budget. This stops the others, and answers that will take too long.
  const auto progress = [&](std::string_view stage, double fraction) {
    own.progress(stage, fraction);
    const double now = clock.seconds();
    if (fraction == 0) stage_start = now;
    const bool is_steady = stage == Rehearsal::kAnswering && fraction > 0;
    if ((is_steady ? stage_start + (now - stage_start) / fraction : now) > 1.3 * seconds) throw OutOfTime();
  };
  Means means = own.means;
  means.progress = progress;

  Json row{{"model", contender.model}, {"options", options}, {"effort", effort}};
  std::optional<Entry> entry;
  try {
    Trained trained = recipe.train(past_, means);
    Showing showing = jury_.judge(trained, effort, {means, contender.model, past_, recipe.options, random_});
    row.update({{jury_.metric, showing.figure}, {"latency", showing.latency}});
    const bool is_too_slow = showing.latency > jury_.latency;
    const bool was_cut_short = trained.seconds >= means.budget;
    entry = {&contender, options, std::move(trained), std::move(showing), clock.seconds(), was_cut_short};
    if (is_too_slow) {
      row["error"] = "its queries are slower than \"latency\"";
      if (effort == 1 && (!quickest_ || entry->showing.latency < quickest_->showing.latency))
        quickest_ = std::move(entry);
      entry.reset();
    }
  } catch (const OutOfTime&) {
    row["error"] = "it ran out of time";
  } catch (const Error& error) {
    if (!is_fault_of_one_model(error)) throw;
    row["error"] = error.what();
  }
  row["seconds"] = clock.seconds();
  log_.push_back(std::move(row));
  return entry;
}

bool Auditions::improve(Entry& entry, double seconds) {
  const bool has_epochs = entry.trained.recipe.options.declares("epochs");
  // A rival may be up to twice as large, and the one that goes on costs a whole run.
  const double first_cost = 1.3 * (has_epochs ? 1.5 * kFirstEffort * entry.seconds : entry.seconds);
  const double affordable = (seconds - 2 * entry.seconds) / first_cost;
  if (entry.contender->knobs.empty() || affordable < 3) return false;

  std::optional<Entry> leader;
  for (size_t i = 0; i < std::min<double>(kMostRivals, std::floor(affordable)); ++i) {
    auto rival = attempt(*entry.contender, varied(entry, random_), kFirstEffort,
                         std::min(seconds_left(), 3 * entry.seconds + 0.1));
    if (rival && (!leader || rival->showing.merit > leader->showing.merit)) leader = std::move(rival);
  }
  if (leader)
    leader = attempt(*entry.contender, Json(leader->options), 1, std::min(seconds_left() / 2, 4 * entry.seconds + 0.1));
  if (!leader || leader->showing.merit <= (1 + jury_.noticeable) * entry.showing.merit) return false;
  entry = std::move(*leader);
  return true;
}

}  // namespace recsys::models
