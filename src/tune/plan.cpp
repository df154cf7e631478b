#include "tune/plan.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/order.hpp"
#include "data/intake.hpp"
#include "serve/rules.hpp"

namespace recsys::tune {
namespace {

using By = data::Holdout::By;

const std::vector<std::string_view> kTasks{"list", "next", "rating"};
const std::vector<std::string_view> kSplits{"time", "last", "random", "new_users"};

/// A model's name, and the options that set it apart.
std::string label_of(const Json& recipe, const models::Kind& kind) {
  std::string label(kind.name);
  const Json options = recipe.value("options", Json::object());
  for (const auto& [key, value] : options.items()) {
    label += fmt::format(" {}={}", key, value.is_string() ? value.get<std::string>() : value.dump());
  }
  return label;
}

Entrant slot_entrant(const std::string& slot, const serve::Slots& slots, bool can_be_taken_as_is) {
  const serve::Deployment& deployment = serve::find_slot(slots, slot);
  if (!deployment.model) fail(RECSYS_NOT_FOUND, "slot", "the slot \"{}\" holds no model that can be evaluated", slot);
  return {.name = fmt::format("{} (slot {})", deployment.name, slot),
          .recipe = models::Recipe::from(Json::parse(deployment.report)["recipe"]),
          .served = can_be_taken_as_is ? &deployment : nullptr};
}

std::vector<Entrant> read_entrants(const Json& options, const serve::Slots& slots, bool test_is_given) {
  Json wanted = options.value("models", Json::array());
  if (!wanted.is_array()) refuse_value(wanted, "models", "a list");
  if (wanted.empty()) {
    for (const auto& [slot, deployment] : slots) {
      if (deployment.model) wanted.push_back({{"slot", slot}});
    }
  }
  if (wanted.empty()) wanted.push_back(Json::object());

  std::vector<Entrant> entrants;
  for (const Json& given : wanted) {
    Json entry = given.is_string() ? Json{{"model", given}} : given;
    if (entry.contains("slot")) {
      check_keys(entry, "key beside \"slot\"", {"slot", "name"});
      entrants.push_back(slot_entrant(name_from(entry["slot"], "slot"), slots, test_is_given));
    } else {
      check_keys(entry, "key of a model", {"model", "options", "seed", "budget", "name"});
      if (options.contains("seed")) entry.emplace("seed", options["seed"]);
      const models::Recipe recipe = models::Recipe::from(entry);
      entrants.push_back({label_of(entry, *recipe.kind), recipe});
    }
    entrants.back().budget = models::budget_from(entry.contains("budget") ? entry : options);
    if (entry.contains("name")) entrants.back().name = name_from(entry["name"], "name");
  }
  return entrants;
}

/// Puts the baseline first, and only there.
void add_baseline(std::vector<Entrant>& entrants, Task task) {
  const bool rates = task == Task::kRating;
  const Json recipe = rates ? Json{{"model", "mf"}, {"options", {{"factors", 0}}}} : Json{{"model", "popular"}};
  const Entrant baseline{rates ? "biases" : "popular", models::Recipe::from(recipe)};
  std::erase_if(entrants,
                [&](const Entrant& entrant) { return entrant.name == label_of(recipe, *baseline.recipe.kind); });
  entrants.insert(entrants.begin(), baseline);
}

data::Holdout read_holdout(const Json& options, const data::Snapshot& data, uint64_t seed) {
  data::Holdout holdout{.seed = seed};
  if (options.contains("share")) holdout.share = number_within(options["share"], "share", 0.0001, 0.9);
  if (options.contains("from")) {
    if (!options["from"].is_number()) refuse_value(options["from"], "from", "Unix seconds");
    data::check_time(holdout.from.emplace(options["from"]), RECSYS_INVALID_ARGUMENT);
  }
  if (options.contains("split")) {
    holdout.by = static_cast<By>(choose(options["split"], "split", kSplits));
  } else if (!holdout.from) {
    holdout.by = data::Holdout::suited_to(data, holdout.share);
  }

  if (holdout.from && holdout.by != By::kTime) fail(RECSYS_INVALID_ARGUMENT, "from", "\"from\" needs a split by time");
  if (options.contains("share") && (holdout.from || holdout.by == By::kLast)) {
    fail(RECSYS_INVALID_ARGUMENT, "share", R"("share" has no effect with "from", or on the split "last")");
  }
  return holdout;
}

bool is_mostly_anonymous(const data::Snapshot& data) {
  return data::visitors_of(data).size() > 2 * size_t{data.kept_count(data::kUsers)};
}

/// auto predicts ratings wherever the data has any.
bool may_rate(const Entrant& entrant) {
  const auto& [kind, options, seed] = entrant.recipe;
  return kind->predicts_ratings || kind->train == nullptr ||
         (options.declares("raters") && !options.list("raters").empty());
}

Task read_task(const Json& options, const Plan& plan, const data::Snapshot& asked) {
  const auto ranker = std::ranges::find_if_not(plan.entrants, may_rate);
  const bool keeps_order = !plan.holdout || plan.holdout->by == By::kTime || plan.holdout->by == By::kLast;
  if (!options.contains("task")) {
    const bool asks_for_lists = options.contains("at") || options.contains("negatives");
    const auto only_rates = [](const Entrant& entrant) { return entrant.recipe.kind->predicts_ratings; };
    const bool is_about_ratings = ranker == plan.entrants.end() && std::ranges::any_of(plan.entrants, only_rates);
    if (is_about_ratings && asked.rating_count() > 0 && !asks_for_lists) return Task::kRating;
    return keeps_order && is_mostly_anonymous(asked) ? Task::kNext : Task::kList;
  }

  const auto task = static_cast<Task>(choose(options["task"], "task", kTasks));
  if (task == Task::kRating && ranker != plan.entrants.end()) {
    fail(RECSYS_INVALID_ARGUMENT, "task", "{} does not predict ratings; name models that do, such as mf", ranker->name);
  }
  if (task == Task::kRating && (options.contains("at") || options.contains("negatives"))) {
    fail(RECSYS_INVALID_ARGUMENT, "task", R"("at" and "negatives" are for lists, and the task is "rating")");
  }
  if (task == Task::kNext && !keeps_order) {
    fail(RECSYS_INVALID_ARGUMENT, "task", R"(the task "next" needs the split "time" or "last", which keep the order)");
  }
  return task;
}

std::vector<size_t> read_cutoffs(const Json& given) {
  constexpr size_t kMostCutoffs = 8;
  if (given.is_object() || given.empty() || given.size() > kMostCutoffs) {
    refuse_value(given, "at", fmt::format("a number, or a list of up to {}", kMostCutoffs));
  }
  std::vector<size_t> cutoffs;
  for (const Json& cutoff : given) cutoffs.push_back(whole_number(cutoff, "at", 1, 10000));
  sort_distinct(cutoffs);
  return cutoffs;
}

void read_negatives(const Json& given, Protocol& protocol) {
  if (given.is_string()) {
    choose(given, "negatives", {"shown"});
    protocol.candidates = Protocol::Candidates::kShown;
  } else {
    protocol.negatives = whole_number(given, "negatives", 1, 10000);
    protocol.candidates = Protocol::Candidates::kSampled;
  }
}

/// The rules in full, so that the report can show them.
std::string read_rules(const Json& given, const data::Settings& settings, Task task) {
  if (!given.is_object()) refuse_value(given, "rules", "a JSON object");
  if (given.contains("slot")) fail(RECSYS_INVALID_ARGUMENT, "slot", "name a slot under \"models\", not in the rules");
  Json rules{{"seen", task == Task::kNext ? "allow" : "exclude"}};
  rules.update(Json::parse(settings.default_rules));
  // Reasons change no list, and may come from a slot that is not at the exam.
  if (rules.contains("explain")) rules["explain"] = nullptr;
  rules.update(given);
  rules["slot"] = serve::kDefaultSlot;
  serve::Rules::compile(settings, rules.dump());
  return rules.dump();
}

}  // namespace

Plan Plan::from(const Json& options, const serve::State& state, const data::Snapshot* test) {
  check_keys(options, "evaluation option",
             {"models", "budget", "seed", "split", "share", "from", "task", "at", "negatives", "rules", "known_only",
              "max_visitors", "samples", "learning_curve"});
  Plan plan;
  Protocol& protocol = plan.protocol;
  protocol.seed = whole_number(options.value("seed", Json(0)), "seed", 0, 0x1p53);
  plan.entrants = read_entrants(options, *state.slots, test != nullptr);
  if (test == nullptr) plan.holdout = read_holdout(options, state.data, protocol.seed);
  for (const char* key : {"split", "share", "from"}) {
    if (test != nullptr && options.contains(key)) {
      fail(RECSYS_INVALID_ARGUMENT, key, "\"{}\" is for making a split, and the test events are given", key);
    }
  }

  protocol.task = read_task(options, plan, test != nullptr ? *test : state.data);
  if (options.contains("at")) protocol.cutoffs = read_cutoffs(options["at"]);
  if (options.contains("negatives")) read_negatives(options["negatives"], protocol);
  protocol.rules = read_rules(options.value("rules", Json::object()), state.data.settings(), protocol.task);
  protocol.known_only = flag_in(options, "known_only");
  plan.has_learning_curves = flag_in(options, "learning_curve");
  plan.samples = whole_number(options.value("samples", Json(0)), "samples", 0, 100);
  protocol.most_visitors = whole_number(options.value("max_visitors", Json(100000)), "max_visitors", 1, UINT32_MAX);
  add_baseline(plan.entrants, protocol.task);
  return plan;
}

std::string_view name_of(Task task) { return kTasks[static_cast<size_t>(task)]; }

std::string_view name_of(By by) { return kSplits[static_cast<size_t>(by)]; }

}  // namespace recsys::tune
