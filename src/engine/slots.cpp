#include "engine/slots.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "engine/model_storage.hpp"
#include "engine/staging.hpp"
#include "serve/rules.hpp"

namespace recsys::engine {
namespace {

const StoredSlot::Model& previous_in(const Replica& replica, const std::string& slot) {
  const StoredSlot& stored = occupied(replica, slot);
  if (!stored.previous) {
    fail(RECSYS_NOT_FOUND, "slot", "the slot \"{}\" keeps no model from before version {}", slot,
         stored.current->version);
  }
  return *stored.previous;
}

/// Stores the ids of the model's users, but for those who were erased while it trained.
void complete_bundle(const NewModel& model, const Replica& replica, store::Log& log, store::BundleId bundle) {
  const auto retired = [](const data::Snapshot& data) {
    return data.count(data::kUsers) - data.kept_count(data::kUsers);
  };
  const bool may_be_any = retired(replica.dataset().current()) != retired(model.data);
  write_user_ids(model.weights, log, bundle, [&](std::string_view id) {
    return may_be_any && replica.dataset().names()[data::kUsers].find(id) >= model.data.count(data::kUsers);
  });
}

}  // namespace

std::string slot_in(const Json& options) { return name_from(options.value("slot", Json(serve::kDefaultSlot)), "slot"); }

const StoredSlot& occupied(const Replica& replica, const std::string& slot) {
  serve::find_slot(replica.slots(), slot);  // It suggests the name that was meant.
  const StoredSlot& stored = replica.stored_slot(slot);
  if (!stored.current) fail(RECSYS_NOT_FOUND, "slot", "the slot \"{}\" holds no model", slot);
  return stored;
}

Json publish(Writer& writer, const NewModel& model, Json report, models::Progress progress, Writer::Prepare confirm) {
  double total = 1;
  for (const auto& named : model.weights.tensors) total += named.second.memory->size();
  double written = 0;
  Staging staging(writer);
  write_weights(model.weights, [&](store::RecordView part) {
    progress("storing", std::min(1.0, written / total));
    staging.add(part);
    written += part.numbers.size();
  });
  progress("storing", 1);
  staging.commit(
      "",
      [&](const Replica& replica, store::Log& log) {
        Writer::Records records = confirm(replica, log);
        const StoredSlot& stored = replica.stored_slot(report["slot"]);
        report.update({{"version", stored.last_version + 1}, {"time", unix_now()}});
        if (stored.previous) log.drop_bundle(stored.previous->bundle);
        complete_bundle(model, replica, log, staging.bundle());
        const Json record{{"bundle", staging.bundle()},
                          {"events", model.learned},
                          {"meaning", model.data.meaning_version()},
                          {"report", report}};
        records.insert(records.begin(), {.kind = store::Kind::kModel, .text = record.dump()});
        return records;
      },
      model.ready);
  return report;
}

Json roll_back(Writer& writer, const std::string& slot) {
  writer.require_writable();
  // The model is loaded first, so that a damaged one is refused, and no other process waits meanwhile.
  serve::Deployment restored;
  writer.read([&](const Replica& replica, store::Log& log) {
    const auto weights = [&](store::BundleId bundle) { return read_weights(log, bundle); };
    restored = deploy(Json::parse(previous_in(replica, slot).record), nullptr, weights, replica.dataset().current(),
                      writer.runtime()->training_workers);
  });
  Json report = Json::parse(restored.report);
  if (!restored.model) {
    fail(RECSYS_CORRUPT, "slot", "the model before cannot be restored: {}", report["error"].get<std::string>());
  }

  writer.write(
      [&](const Replica& replica, store::Log& log) -> Writer::Records {
        if (previous_in(replica, slot).version != restored.version) {
          fail(RECSYS_BUSY, "slot", "the slot \"{}\" was given a new model during the rollback", slot);
        }
        log.drop_bundle(replica.stored_slot(slot).current->bundle);
        return {{.kind = store::Kind::kRollback, .text = Json{{"slot", slot}, {"time", unix_now()}}.dump()}};
      },
      restored.model);
  return report;
}

void drop_model(Writer& writer, const std::string& slot) {
  writer.write([&](const Replica& replica, store::Log& log) -> Writer::Records {
    const StoredSlot& stored = occupied(replica, slot);
    const auto rules = serve::Rules::compile(replica.dataset().current().settings(), "{}");
    if (slot != serve::kDefaultSlot && (rules.slot == slot || rules.explaining_slot == slot)) {
      fail(RECSYS_INVALID_ARGUMENT, "slot", R"("default_rules" names the slot "{}"; change that first)", slot);
    }
    log.drop_bundle(stored.current->bundle);
    if (stored.previous) log.drop_bundle(stored.previous->bundle);
    return {{.kind = store::Kind::kDrop, .text = Json{{"slot", slot}}.dump()}};
  });
}

}  // namespace recsys::engine
