#include "engine/shipping.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "engine/cargo.hpp"
#include "engine/model_storage.hpp"
#include "engine/slots.hpp"
#include "models/als_blocks.hpp"
#include "models/portable.hpp"
#include "store/export_file.hpp"

namespace recsys::engine {
namespace {

/// The tensors after "export/" are those that are not the model's own.
constexpr std::string_view kExtras = "export";

/// An export, checked through and through, since it may come from anyone.
struct Shipment {
  Shipment(models::Weights all, compute::Workers& workers) try : cargo(all.part(kExtras)) {
    const Json given = parse_object(all.part(kExtras).text("report"), "its report");
    const auto recipe = models::Recipe::from(given.at("recipe"));
    report = {{"model", recipe.kind->name},
              {"recipe", recipe.to_json()},
              {"asked", given.at("asked").get<Json::object_t>()},
              {"notes", given.at("notes").get<std::vector<std::string>>()},
              {"events", given.at("events").get<uint64_t>()},
              {"seconds", given.at("seconds").get<double>()},
              {"imported",
               {{"slot", given.at("slot").get<std::string>()},
                {"version", given.at("version").get<uint64_t>()},
                {"time", given.at("time").get<double>()}}}};

    // A user's trained row stands for a history that this engine does not have.
    std::erase_if(all.tensors, [](const auto& named) {
      return models::Weights::is_personal(named.first) || named.first.starts_with(fmt::format("{}/", kExtras));
    });
    weights = std::make_shared<const models::Weights>(std::move(all));
    if (recipe.kind->load == nullptr || !weights->all_finite()) fail(RECSYS_CORRUPT, "", "it holds no usable model");
    recipe.kind->load({weights, recipe.options, cargo.items(), workers});
  } catch (const Json::exception& error) {
    fail(RECSYS_CORRUPT, "", "the export cannot be used: {}", error.what());
  } catch (const Error& error) {
    fail(RECSYS_CORRUPT, error.key, "the export cannot be used: {}", error.what());
  }

  Cargo cargo;
  Json report;
  std::shared_ptr<const models::Weights> weights;
};

}  // namespace

std::string export_model(Writer& writer, const Json& options) {
  check_keys(options, "export option", {"slot", "personal"});
  const std::string slot = slot_in(options);
  const bool personal = flag_in(options, "personal");

  Json report;
  models::Weights weights;
  std::shared_ptr<const serve::State> state;
  writer.read([&](const Replica& replica, store::Log& log) {
    const StoredSlot::Model& model = *occupied(replica, slot).current;
    report = Json::parse(model.record).at("report");
    models::require_portable(models::Recipe::from(report.at("recipe")));
    weights = *read_weights(log, model.bundle, personal);
    state = writer.state();
  });
  models::make_portable(weights, state->data);
  models::Weights extras = Cargo::of(state->data);
  report.erase("search");
  extras.put_values("report", report.dump());
  weights.put_part(kExtras, extras);
  return store::seal_export(std::move(weights));
}

Json import_model(Writer& writer, const Json& options, std::string_view bytes) {
  check_keys(options, "import option", {"slot"});
  const std::string slot = slot_in(options);
  writer.require_writable();
  Shipment shipment(store::open_export(bytes), writer.runtime()->training_workers);
  shipment.report["slot"] = slot;
  return publish(
      writer, {*shipment.weights, nullptr, writer.state()->data, 0}, shipment.report, [](std::string_view, double) {},
      [&](const Replica& replica, store::Log& log) { return shipment.cargo.unload(replica, log); });
}

Json store_als(Writer& writer, const Json& options, const Json& plan, Ids items, std::span<const float> vectors) {
  check_keys(options, "store option", {"slot", "seconds"});
  check_ids(items, "items");
  const models::ials::Plan settled(plan);
  const models::Weights weights = settled.weights(items, vectors);
  writer.require_writable();
  const data::Snapshot data = writer.state()->data;
  const Json recipe = settled.recipe().to_json();
  const Json report{
      {"model", "als"},
      {"slot", slot_in(options)},
      {"recipe", recipe},
      {"asked", recipe},
      {"notes", Json::array({"trained in blocks, so one engine would give other vectors by this recipe"})},
      {"events", data.counted_events()},
      {"seconds", number_within(options.value("seconds", Json(0)), "seconds", 0, 1e9)},
      {"imported", Json::object()}};
  return publish(
      writer, {weights, nullptr, data, 0}, report, [](std::string_view, double) {},
      [&](const Replica& replica, store::Log&) -> Writer::Records {
        data::Numbering numbering(replica.dataset().names());
        for (const char* const item : items) numbering.number_of(data::kItems, item, "items");
        return {new_names_record(numbering)};
      });
}

}  // namespace recsys::engine
