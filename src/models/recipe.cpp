#include "models/recipe.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "models/automatic/automatic.hpp"
#include "models/vector_model.hpp"

namespace recsys::models {

Recipe Recipe::from(const Json& json) {
  const Kind& kind = find_kind(json.value("model", Json("auto")));
  const Json seed = json.value("seed", Json(0U));
  if (!seed.is_number_integer() || (!seed.is_number_unsigned() && seed < 0)) {
    refuse_value(seed, "seed", "a whole number that is not negative");
  }
  const std::string noun = fmt::format("{} option", kind.name);
  return {&kind, Options(kind.options).with(json.value("options", Json::object()), noun), seed};
}

Json Recipe::to_json() const { return {{"model", kind->name}, {"options", options.to_json()}, {"seed", seed}}; }

Trained Recipe::train(const data::Snapshot& data, const Means& means, const Weights* start) const {
  if (kind->train == nullptr) return search(*this, data, means);
  Training training{means, kind->name, data, options, Random(seed), start};
  const auto weights = std::make_shared<Weights>(kind->train(training));
  if (!weights->all_finite()) fail(RECSYS_DIVERGED, "", "{} diverged: its weights are no longer finite", kind->name);
  std::shared_ptr<Model> model = kind->load({weights, training.options, data, means.workers});
  VectorModel::index_if_large(*model, *weights, training);
  return {
      {kind, training.options, seed}, weights, std::move(model), std::move(training.notes), training.clock.seconds()};
}

bool is_fault_of_one_model(const Error& error) {
  return error.status == RECSYS_UNSUITABLE_DATA || error.status == RECSYS_DIVERGED ||
         error.status == RECSYS_OUT_OF_MEMORY;
}

double budget_from(const Json& json) {
  if (!json.contains("budget")) return INFINITY;
  const Json& budget = json["budget"];
  if (!budget.is_number() || budget <= 0) refuse_value(budget, "budget", "a positive number of seconds");
  return budget;
}

}  // namespace recsys::models
