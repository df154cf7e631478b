#include "engine/replica.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "engine/model_storage.hpp"
#include "store/packing.hpp"

namespace recsys::engine {

void Replica::apply(int64_t position, store::RecordView record, store::Log& log,
                    const std::shared_ptr<const models::Model>& ready) try {
  if (position != ++position_) fail(RECSYS_CORRUPT, "", "the file is damaged: record {} is missing", position_);
  switch (record.kind) {
    case store::Kind::kEvents:
      store::unpack(record, block_);
      dataset_.add_events(block_);
      break;
    case store::Kind::kItemAttributes:
      apply_attributes(data::kItems, record);
      break;
    case store::Kind::kUserAttributes:
      apply_attributes(data::kUsers, record);
      break;
    case store::Kind::kSettings:
      dataset_.configure(Json::parse(record.text));
      break;
    case store::Kind::kMarks:
      for (const auto& [source, mark] : Json::parse(record.text).get<Marks>()) marks_[source] = mark;
      break;
    case store::Kind::kImport:
      apply_import(Json::parse(record.text), log);
      break;
    case store::Kind::kModel: {
      const Json model = Json::parse(record.text);
      const Json& report = model.at("report");
      stored_models_[report.at("slot")] = {model.at("bundle"), report.at("version"), std::string(record.text), ready};
      break;
    }
    default:
      fail(RECSYS_CORRUPT, "", "the file is damaged: record {} is of an unknown kind", position);
  }
} catch (const Json::exception& error) {
  fail(RECSYS_CORRUPT, "", "the file is damaged: record {} is malformed ({})", position, error.what());
}

std::shared_ptr<const serve::State> Replica::state(store::Log& log, compute::Workers& workers) {
  for (auto& [slot, stored] : stored_models_) {
    if (std::exchange(stored.is_deployed, true)) continue;
    auto slots = std::make_shared<serve::Slots>(*slots_);
    (*slots)[slot] = deploy(Json::parse(stored.record), std::move(stored.ready), log, dataset_.current(), workers);
    slots_ = std::move(slots);
  }
  return std::make_shared<serve::State>(serve::State{dataset_.snapshot(), slots_});
}

const Replica::StoredModel* Replica::stored_model(const std::string& slot) const {
  const auto found = stored_models_.find(slot);
  return found != stored_models_.end() ? &found->second : nullptr;
}

void Replica::apply_attributes(data::Space space, store::RecordView record) {
  dataset_.add_names(record.names);
  for (std::string_view rows = record.text; !rows.empty();) {
    const Json row = Json::parse(pop_string(rows));
    dataset_.put(space, row.at(0), row.at(1));
  }
}

void Replica::apply_import(const Json& record, store::Log& log) {
  const data::EventIndex before = dataset_.current().event_count();
  data::Dataset::Renumbering renumbering;
  log.read_parts(record.at("bundle"), [&](store::RecordView part) {
    store::unpack(part, block_);
    dataset_.add_events(block_, &renumbering);
  });
  if (dataset_.current().event_count() - before != record.at("events")) {
    fail(RECSYS_CORRUPT, "", "the file is damaged: a part of an import is missing");
  }
  dataset_.end_import(before);
}

}  // namespace recsys::engine
