#include "models/automatic/automatic.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "models/allotment.hpp"
#include "models/automatic/choices.hpp"
#include "models/ensemble/ranker_options.hpp"

namespace recsys::models {
namespace {

constexpr double kDefaultBudget = 60;
/// The rest is for storing the model, and for estimates that were too hopeful.
constexpr double kUsableShare = 0.92;
/// A last run that watches the clock needs no estimate.
constexpr double kShareByTheClock = 0.975;
/// With a budget of fewer readings of the events than this, a search would leave no time to train its winner.
constexpr double kLeastReadings = 60;

size_t cases_for(double budget) { return static_cast<size_t>(std::clamp(400 * budget, 400.0, 40000.0)); }

/// Tries models on a held-out slice, where the data and the budget allow one.
void audition(Training& training, Brief& brief, Cast& cast) try {
  const Stopwatch clock;
  const size_t likes =
      data::Interactions::from(training.data, data::Interactions::Of::kLikes, training.workers).matrix.size();
  if (likes < Rehearsal::kLeastCases || training.budget < kLeastReadings * clock.seconds()) return;

  const Rehearsal rehearsal(training, rehearsal_plan(training.options));
  brief.report["split"] = rehearsal.is_by_time() ? "time" : "random";
  brief.report["held_out_events"] = rehearsal.data().whole.event_count() - rehearsal.past().event_count();
  const double rated_share = static_cast<double>(training.data.rating_count()) / training.data.kept_event_count();
  const double for_ratings = training.budget * std::clamp(rated_share, 0.15, 0.5);
  choose_raters(training, rehearsal, training.clock.seconds() + for_ratings, brief, cast);
  if (rehearsal.cases().size() < Rehearsal::kLeastCases) return;
  choose_members(training, rehearsal, training.budget - cast.seconds_for_raters, brief, cast);
} catch (const Error& error) {
  if (!is_fault_of_one_model(error)) throw;
  training.notes.push_back(fmt::format("no model could be tried on held-out events: {}", error.what()));
}

/// Whatever was not chosen by validation.
void fill_by_rule_of_thumb(Training& training, const Brief& brief, Cast& cast) {
  if (training.data.rating_count() > 0 && cast.raters.empty()) {
    cast.raters.push_back({.recipe = Recipe::from(ratings_by_rule_of_thumb()), .weight = 1});
  }
  if (!cast.members.empty()) return;
  Json recipe = brief.models.empty() ? list_by_rule_of_thumb(training.data) : Json{{"model", brief.models[0]}};
  if (brief.exportable && find_kind(recipe["model"]).reads_live_events) recipe = {{"model", "item-knn"}};
  recipe["seed"] = brief.seed;
  cast.members.push_back({Recipe::from(recipe)});
  training.notes.push_back(
      fmt::format("lists come from {} by rule of thumb: the data or the budget is too small to compare models",
                  cast.members[0].recipe.kind->name));
}

/// One model stands for itself, and anything more is an ensemble.
Trained finish(Training& training, Cast cast, uint64_t seed) {
  if (!cast.ranker && cast.raters.empty() && cast.members[0].then.is_null()) {
    const Recipe& recipe = cast.members[0].recipe;
    const Allotment own(training, recipe.kind->name, training.budget - training.clock.seconds());
    return recipe.train(training.data, own.means);
  }
  const Kind& kind = find_kind("ensemble");
  training.options.set("ranker", cast.ranker.has_value());
  const auto weights = std::make_shared<const Weights>(perform(training, std::move(cast)));
  return {{&kind, training.options, seed},
          weights,
          kind.load({weights, training.options, training.data, training.workers})};
}

/// What did well on the past can still fail on all the data, as by needing more memory.
Trained finish_or_fall_back(Training& training, Cast cast, const Brief& brief) try {
  return finish(training, std::move(cast), brief.seed);
} catch (const Error& error) {
  if (!is_fault_of_one_model(error) || !brief.models.empty()) throw;
  training.likes();  // Where nothing is liked, that is the plainer fault.
  training.notes.push_back(fmt::format("the choice failed on all the data, so item-knn serves: {}", error.what()));
  Cast plain{.members = {{Recipe::from({{"model", "item-knn"}})}}};
  fill_by_rule_of_thumb(training, brief, plain);
  return finish(training, std::move(plain), brief.seed);
}

Json starting_recipes(const Options& options) {
  Json recipes = options.list("start");
  for (Json& recipe : recipes) {
    check_keys(recipe, "key of a recipe", {"model", "options"});
    Recipe::from(recipe);
    recipe.emplace("options", Json::object());
  }
  return recipes;
}

std::vector<std::string> wanted_models(const Options& options) {
  std::vector<std::string> names;
  for (const Json& name : options.list("models")) {
    const Kind& kind = find_kind(name);
    if (kind.load == nullptr) refuse_value(name, "models", "a list of models");
    names.emplace_back(kind.name);
  }
  return names;
}

}  // namespace

void Brief::keep_wanted(std::vector<Contender>& contenders, bool rating) const {
  for (Contender& contender : contenders) {
    for (const Json& recipe : start) {
      if (recipe.value("model", "") != contender.model) continue;
      for (const Knob& knob : contender.knobs) {
        if (recipe["options"].contains(knob.option)) contender.options[knob.option] = recipe["options"][knob.option];
      }
    }
  }
  std::erase_if(contenders,
                [&](const Contender& contender) { return exportable && find_kind(contender.model).reads_live_events; });
  if (models.empty()) return;
  std::erase_if(contenders,
                [&](const Contender& contender) { return std::ranges::count(models, contender.model) == 0; });
  for (const std::string& model : models) {
    const Kind& kind = find_kind(model);
    const bool is_there = std::ranges::count(contenders, model, &Contender::model) > 0;
    if (!is_there && kind.predicts_ratings == rating) contenders.push_back({model.c_str()});
  }
}

void Brief::note_winner(const Entry& entry) {
  if (!entry.contender->knobs.empty())
    report["start"].push_back({{"model", entry.contender->model}, {"options", entry.options}});
}

Trained search(const Recipe& asked, const data::Snapshot& data, const Means& means) {
  Training training{means, asked.kind->name, data, Options(find_kind("ensemble").options), Random(asked.seed)};
  const double budget = std::isfinite(means.budget) ? means.budget : kDefaultBudget;
  training.budget = kUsableShare * budget;
  training.options.set_integer("cases", cases_for(budget));
  Brief brief{asked.seed, asked.options.real("latency"), wanted_models(asked.options), starting_recipes(asked.options),
              asked.options.flag("exportable")};
  Cast cast;
  audition(training, brief, cast);
  fill_by_rule_of_thumb(training, brief, cast);

  if (!cast.members[0].then.is_null() && cast.raters.empty()) training.budget = kShareByTheClock * budget;
  Trained trained = finish_or_fall_back(training, std::move(cast), brief);
  trained.notes.insert(trained.notes.begin(), training.notes.begin(), training.notes.end());
  trained.seconds = training.clock.seconds();
  trained.search = brief.report.dump();
  return trained;
}

Kind automatic() {
  return {"auto",
          "Tries the models that suit the data, tunes them, and combines the best. The default.",
          {Option::real("latency", 0.001, 1e-9, 60, "The most seconds that a median query may take."),
           Option::list("models", "The only models to try. Empty: those that suit the data."),
           Option::list("start", R"(Recipes to begin tuning from, such as "start" in an earlier report's "search".)"),
           Option::flag("exportable", false, "Try only the models that can be exported.")}};
}

}  // namespace recsys::models
