#include "engine/retrain.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "engine/model_storage.hpp"
#include "engine/slots.hpp"
#include "engine/train.hpp"
#include "tune/trial.hpp"

namespace recsys::engine {
namespace {

bool is_due(const StoredSlot& slot, const Options& policy, data::EventIndex events) {
  if (!slot.current || slot.current->is_imported || events <= slot.settled_events) return false;
  const double now = unix_now();
  const bool has_enough = policy.integer("events") > 0 && events - slot.settled_events >= policy.integer("events");
  return (has_enough || now - slot.settled_time >= policy.real("age")) &&
         now >= Json::parse(slot.attempt).value("not_before", 0.0);
}

/// How long other engines leave a running attempt alone, before they take its process for dead. If it is not, the
/// only harm is work done twice.
double lease_for(double training_seconds) { return 60 + 20 * training_seconds; }

double pause_after(int64_t misses) { return std::min(3600.0, std::exp2(misses - 1)); }

/// A trial's past leaves out the erased events, so these two carry a place among the events there, and back.
data::EventIndex kept_before(const data::Snapshot& data, data::EventIndex end) {
  data::EventIndex kept = 0;
  for (data::EventIndex index = 0; index < end; ++index) kept += data.is_erased(index) ? 0 : 1;
  return kept;
}

data::EventIndex end_of_kept(const data::Snapshot& data, data::EventIndex kept) {
  data::EventIndex end = 0;
  for (; kept > 0; ++end) kept -= data.is_erased(end) ? 0 : 1;
  return end;
}

/// One attempt on one slot.
class Attempt {
 public:
  Attempt(Writer& writer, std::string slot) : writer_(writer), runtime_(writer.runtime()), slot_(std::move(slot)) {}

  /// Tells other engines that the slot is taken. False if it is not due after all.
  bool claim() {
    writer_.write([&](const Replica& replica, store::Log&) -> Writer::Records {
      const StoredSlot& stored = replica.stored_slot(slot_);
      if (!runtime_->retrain || !is_due(stored, *runtime_->retrain, replica.dataset().current().event_count())) {
        return {};
      }
      state_ = writer_.state();
      changed_at_ = stored.changed_at;
      incumbent_ = Json::parse(stored.current->record);
      misses_ = Json::parse(stored.attempt).value("misses", 0);
      return {record("running", {{"not_before", unix_now() + lease_for(incumbent_["report"].at("seconds"))}})};
    });
    return state_ != nullptr;
  }

  void run(models::Progress progress) try {
    contest([&](std::string_view stage, double fraction) {
      progress(stage, fraction);
      const auto state = writer_.state();
      const auto found = state->slots->find(slot_);
      go_on_if(found != state->slots->end() && found->second.version == serving().version);
    });
  } catch (const Error& error) {
    error.status == RECSYS_CANCELLED ? conclude("cancelled", Json::object())
                                     : miss("failed", {{"error", error.what()}});
  } catch (const std::exception& error) {
    miss("failed", {{"error", error.what()}});
  }

 private:
  void contest(models::Progress progress) {
    const Options& policy = *runtime_->retrain;
    compute::Workers workers(policy.integer("threads"));
    models::Means means{workers, progress, runtime_->memory_limit()};
    const data::Snapshot& data = state_->data;
    const tune::Trial trial(data, serving(), incumbent_["events"], means);
    const tune::Grades old_grades = tune::sit(trial.exam(), reload_incumbent(trial.past(), workers), means);

    Json asked = incumbent_["report"].at("asked");
    if (const auto start = "/report/search/start"_json_pointer; incumbent_.contains(start))
      asked["options"]["start"] = incumbent_[start];
    means.budget = policy.real("budget") > 0 ? policy.real("budget") : models::budget_from(asked);
    Json report{{"slot", slot_}};
    const models::Trained trained = train_as_asked(asked, trial.past(), means, report);
    const auto [is_no_worse, comparison] =
        trial.judge(old_grades, tune::sit(trial.exam(), tune::deploy(trained, trial.exam()), means));
    if (!is_no_worse) {
      miss("refused", comparison);
      return;
    }

    // The past is the start of the engine's events, but it has its own numbering.
    const NewModel model{*trained.weights, tune::reload(trained, data, workers), data,
                         end_of_kept(data, trial.past().event_count())};
    publish(writer_, model, std::move(report), progress, [&](const Replica& replica, store::Log&) -> Writer::Records {
      go_on_if(is_unchanged(replica));
      misses_ = 0;
      return {record("published", comparison)};
    });
  }

  const serve::Deployment& serving() const { return serve::find_slot(*state_->slots, slot_); }

  /// The slot's model, made to answer from `past` as it does from the engine's data.
  serve::Deployment reload_incumbent(const data::Snapshot& past, compute::Workers& workers) {
    const auto read = [&](store::BundleId bundle) {
      std::shared_ptr<const models::Weights> weights;
      writer_.read([&](const Replica&, store::Log& log) { weights = read_weights(log, bundle); });
      return weights;
    };
    serve::Deployment deployment = deploy(incumbent_, nullptr, read, past, workers);
    const bool means_the_same = deployment.trained_meaning == state_->data.meaning_version();
    deployment.trained_meaning = past.meaning_version() + (means_the_same ? 0 : 1);
    deployment.trained_events = kept_before(state_->data, deployment.trained_events);
    return deployment;
  }

  /// Whether the slot still holds the model that the challenger is set against.
  bool is_unchanged(const Replica& replica) const { return replica.stored_slot(slot_).changed_at == changed_at_; }

  void go_on_if(bool slot_is_unchanged) const {
    if (!slot_is_unchanged || !writer_.runtime()->retrain) fail(RECSYS_CANCELLED, "", "the retrain is not wanted");
  }

  void miss(std::string_view outcome, Json details) {
    details["not_before"] = unix_now() + pause_after(++misses_);
    conclude(outcome, details);
  }

  /// Once the slot has changed, the outcome is about a model that is gone.
  void conclude(std::string_view outcome, const Json& details) {
    writer_.write([&](const Replica& replica, store::Log&) {
      return is_unchanged(replica) ? Writer::Records{record(outcome, details)} : Writer::Records();
    });
  }

  store::Record record(std::string_view outcome, Json told) const {
    told.update(
        {{"outcome", outcome}, {"time", unix_now()}, {"events", state_->data.event_count()}, {"misses", misses_}});
    // An error may quote a path, which need not be UTF-8.
    return {.kind = store::Kind::kRetrain,
            .text = Json{{"slot", slot_}, {"retrain", told}}.dump(-1, ' ', false, Json::error_handler_t::replace)};
  }

  Writer& writer_;
  std::shared_ptr<const Runtime> runtime_;
  std::string slot_;
  // As they were at the claim.
  std::shared_ptr<const serve::State> state_;
  int64_t changed_at_ = 0;
  Json incumbent_;      ///< The record of the slot's model.
  int64_t misses_ = 0;  ///< Attempts in a row that were refused or failed.
};

}  // namespace

std::vector<std::string> due_slots(Writer& writer) {
  std::vector<std::string> due;
  const auto runtime = writer.runtime();
  if (!runtime->retrain) return due;
  writer.read([&](const Replica& replica, store::Log&) {
    for (const auto& [slot, deployment] : replica.slots()) {
      if (is_due(replica.stored_slot(slot), *runtime->retrain, replica.dataset().current().event_count())) {
        due.push_back(slot);
      }
    }
  });
  return due;
}

void retrain(Writer& writer, const std::string& slot, models::Progress progress) {
  Attempt attempt(writer, slot);
  if (attempt.claim()) attempt.run(progress);
}

}  // namespace recsys::engine
