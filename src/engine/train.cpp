#include "engine/train.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "engine/model_storage.hpp"
#include "models/recipe.hpp"

namespace recsys::engine {
namespace {

/// Repeats are common where this share of likings return to an item that the visitor had liked before.
constexpr double kCommonRepeats = 0.2;

/// From a sample of the users or, where there are none, of the sessions.
double share_of_repeats(const data::Snapshot& data) {
  constexpr uint32_t kSample = 500;
  data::History history;
  size_t likings = 0;
  size_t repeats = 0;
  for (const data::Space space : {data::kUsers, data::kSessions}) {
    for (size_t i = 0; i < data.count(space); i += data.count(space) / kSample + 1) {
      history.load(data, space == data::kUsers ? data::Visitor{.user = static_cast<data::UserId>(i)}
                                               : data::Visitor{.session = static_cast<data::SessionId>(i)});
      // A view, a cart and a purchase of one item are one decision, not three: only the same type again is a repeat.
      std::vector<std::pair<data::ItemId, data::TypeId>> liked;
      for (const data::EventIndex index : history.events()) {
        if (data.is_liking(index)) liked.emplace_back(data.event(index).item, data.event(index).type);
      }
      std::ranges::sort(liked);
      likings += liked.size();
      repeats += std::ranges::unique(liked).size();
    }
    if (likings > 0) break;
  }
  return likings > 0 ? static_cast<double>(repeats) / likings : 0;
}

/// Returns the report with its version.
Json publish(Writer& writer, const models::Trained& trained, const data::Snapshot& trained_on, Json report,
             models::Progress progress) {
  double total = 1;
  for (const auto& named : trained.weights->tensors) total += named.second.memory->size();
  double written = 0;
  Staging staging(writer);
  write_weights(*trained.weights, [&](store::RecordView part) {
    progress("storing", std::min(1.0, written / total));
    staging.add({&part, 1});
    written += part.numbers.size();
  });
  progress("storing", 1);
  staging.commit(
      "",
      [&](const Replica& replica, store::Log& log) -> Writer::Records {
        const Replica::StoredModel* const old = replica.stored_model(report["slot"]);
        report["version"] = old != nullptr ? old->version + 1 : 1;
        if (old != nullptr) log.drop_bundle(old->bundle);
        return {model_record(staging.bundle(), report, trained_on)};
      },
      trained.model);
  return report;
}

}  // namespace

Json train(Writer& writer, const Json& options, models::Progress progress) {
  check_keys(options, "training option", {"model", "options", "seed", "slot", "budget"});
  const std::string slot = name_from(options.value("slot", Json(serve::kDefaultSlot)), "slot");
  const models::Recipe recipe = models::Recipe::from(options);
  const double budget = models::budget_from(options);
  writer.require_writable();

  writer.refresh();
  const data::Snapshot data = writer.state()->data;
  const auto runtime = writer.runtime();
  models::Trained trained = recipe.train(data, {runtime->training_workers, progress, runtime->memory_limit(), budget});
  if (const double repeats = share_of_repeats(data); repeats >= kCommonRepeats) {
    trained.notes.push_back(
        fmt::format("about {:.0f}% of events repeat an item; queries leave seen items out unless their rules say "
                    "\"seen\": \"allow\"",
                    100 * repeats));
  }
  Json report{{"model", recipe.kind->name}, {"slot", slot},           {"events", data.event_count()},
              {"seconds", trained.seconds}, {"notes", trained.notes}, {"recipe", trained.recipe.to_json()}};
  return publish(writer, trained, data, std::move(report), progress);
}

}  // namespace recsys::engine
