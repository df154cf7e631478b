#include "engine/train.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "engine/forgetting.hpp"
#include "engine/slots.hpp"
#include "models/portable.hpp"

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
      if (data.is_retired(space, i)) continue;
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

models::Recipe recipe_for(const Json& asked) {
  models::Recipe recipe = models::Recipe::from(asked);
  if (flag_in(asked, "exportable")) {
    models::require_portable(recipe);
    if (recipe.options.declares("exportable")) recipe.options.set("exportable", true);
  }
  return recipe;
}

}  // namespace

Json train(Writer& writer, const Json& options, models::Progress progress) {
  check_keys(options, "training option", {"model", "options", "seed", "slot", "budget", "exportable"});
  const std::string slot = slot_in(options);
  Json asked = options;
  asked.erase("slot");
  const double budget = models::budget_from(asked);
  writer.require_writable();

  writer.refresh();
  expire_events(writer);
  const data::Snapshot data = writer.state()->data;
  const auto runtime = writer.runtime();
  Json report{{"slot", slot}};
  const models::Trained trained =
      train_as_asked(asked, data, {runtime->training_workers, progress, runtime->memory_limit(), budget}, report);
  return publish(writer, {*trained.weights, trained.model, data, data.event_count()}, std::move(report), progress,
                 [](const Replica&, store::Log&) { return Writer::Records(); });
}

models::Trained train_as_asked(const Json& asked, const data::Snapshot& data, const models::Means& means,
                               Json& report) {
  models::Trained trained = recipe_for(asked).train(data, means);
  if (!trained.search.empty()) report["search"] = Json::parse(trained.search);
  if (const double repeats = share_of_repeats(data); repeats >= kCommonRepeats) {
    trained.notes.push_back(
        fmt::format("about {:.0f}% of events repeat an item; queries leave seen items out unless their rules say "
                    "\"seen\": \"allow\"",
                    100 * repeats));
  }
  report.update({{"model", trained.recipe.kind->name},
                 {"events", data.kept_event_count()},
                 {"seconds", trained.seconds},
                 {"notes", trained.notes},
                 {"asked", asked},
                 {"recipe", trained.recipe.to_json()}});
  return trained;
}

}  // namespace recsys::engine
