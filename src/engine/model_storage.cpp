#include "engine/model_storage.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "models/recipe.hpp"
#include "store/safetensors.hpp"

namespace recsys::engine {

std::shared_ptr<const models::Weights> read_weights(store::Log& log, store::BundleId bundle) {
  auto weights = std::make_shared<models::Weights>();
  store::ImageReader shared(*weights);
  store::ImageReader personal(*weights);
  log.read_parts(bundle, [&](store::RecordView part) {
    (part.kind == store::Kind::kPersonalWeights ? personal : shared).read(part.numbers);
  });
  shared.finish();
  personal.finish();
  if (!weights->all_finite()) fail(RECSYS_CORRUPT, "", "the model is damaged: it holds numbers that are not finite");
  return weights;
}

void write_weights(const models::Weights& weights, FunctionRef<void(store::RecordView)> add_part) {
  for (const bool personal : {false, true}) {
    const store::Kind kind = personal ? store::Kind::kPersonalWeights : store::Kind::kSharedWeights;
    store::write_image(
        weights, [&](std::string_view name) { return models::Weights::is_personal(name) == personal; },
        [&](std::string_view chunk) { add_part({.kind = kind, .numbers = chunk}); });
  }
}

store::Record model_record(store::BundleId bundle, const Json& report, uint32_t meaning) {
  const Json record{{"bundle", bundle}, {"events", report.at("events")}, {"meaning", meaning}, {"report", report}};
  return {.kind = store::Kind::kModel, .text = record.dump()};
}

serve::Deployment deploy(const Json& record, std::shared_ptr<const models::Model> ready,
                         FunctionRef<std::shared_ptr<const models::Weights>(store::BundleId)> read,
                         const data::Snapshot& data, compute::Workers& workers) {
  Json report = record.at("report");
  serve::Deployment deployment{.trained_events = record.at("events"), .trained_meaning = record.at("meaning")};
  try {
    const auto recipe = models::Recipe::from(report.at("recipe"));
    if (recipe.kind->load == nullptr) fail(RECSYS_CORRUPT, "model", "the model is damaged: its recipe names no model");
    if (!ready) ready = recipe.kind->load({read(record.at("bundle")), recipe.options, data, workers});
    deployment.model = std::move(ready);
    deployment.name = recipe.kind->name.data();
    deployment.version = report.at("version");
  } catch (const Error& error) {
    constexpr std::array kFaultsOfModel{RECSYS_CORRUPT, RECSYS_INVALID_ARGUMENT, RECSYS_TOO_LARGE};
    if (std::ranges::count(kFaultsOfModel, error.status) == 0) throw;
    report["error"] = error.what();
  }
  deployment.report = report.dump();
  return deployment;
}

}  // namespace recsys::engine
