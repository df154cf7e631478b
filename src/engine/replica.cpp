#include "engine/replica.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/immortal.hpp"
#include "base/strings.hpp"
#include "engine/model_storage.hpp"
#include "store/packing.hpp"

namespace recsys::engine {

void Replica::apply(int64_t position, store::RecordView record, store::Log& log,
                    const std::shared_ptr<const models::Model>& ready) try {
  if (position != ++position_) fail(RECSYS_CORRUPT, "", "the file is damaged: record {} is missing", position_);
  using enum store::Kind;
  if (record.kind == kEvents || record.kind == kUserAttributes || record.kind == kMerge) {
    atlas_.add({position, false}, dataset_.current());
  }
  switch (record.kind) {
    case kEvents:
      store::unpack(record, block_);
      dataset_.add_events(block_);
      break;
    case kItemAttributes:
      apply_attributes(data::kItems, record);
      break;
    case kUserAttributes:
      apply_attributes(data::kUsers, record);
      break;
    case kSettings:
      dataset_.configure(Json::parse(record.text));
      break;
    case kMarks:
      for (const auto& [source, mark] : Json::parse(record.text).get<Marks>()) marks_[source] = mark;
      break;
    case kImport:
      apply_import(Json::parse(record.text), log);
      break;
    case kModel:
    case kRollback:
    case kDrop:
    case kRetrain:
      apply_to_slot(record, ready);
      break;
    case kErasure:
      apply_erasure(record);
      break;
    case kMerge:
      apply_merge(record);
      break;
    case kRemoval:
      apply_removal(record);
      break;
    case kPopularity:
      apply_popularity(record);
      break;
    default:
      fail(RECSYS_CORRUPT, "", "the file is damaged: record {} is of an unknown kind", position);
  }
} catch (const Json::exception& error) {
  fail(RECSYS_CORRUPT, "", "the file is damaged: record {} is malformed ({})", position, error.what());
}

std::shared_ptr<const serve::State> Replica::state(store::Log& log, compute::Workers& workers) {
  const auto read = [&](store::BundleId bundle) { return read_weights(log, bundle); };
  for (const auto& [slot, change] : changes_) {
    const StoredSlot& stored = stored_slots_[slot];
    auto slots = std::make_shared<serve::Slots>(*slots_);
    if (stored.current) {
      serve::Deployment& deployment = (*slots)[slot];
      if (change.has_new_model) {
        deployment = deploy(Json::parse(stored.current->record), change.ready, read, dataset_.current(), workers);
      }
      deployment.report = stored.describe(Json::parse(deployment.report)).dump();
    } else {
      slots->erase(slot);
    }
    slots_ = std::move(slots);
  }
  changes_.clear();
  return std::make_shared<serve::State>(serve::State{dataset_.snapshot(), slots_});
}

const StoredSlot& Replica::stored_slot(const std::string& slot) const {
  static const auto& untrained = immortal(StoredSlot());
  const auto found = stored_slots_.find(slot);
  return found != stored_slots_.end() ? found->second : untrained;
}

bool Replica::is_mostly_erased() const {
  constexpr data::EventIndex kWorthReading = 100'000;
  return erased_in_memory_ > std::max(kWorthReading, dataset_.current().kept_event_count());
}

void Replica::apply_to_slot(store::RecordView record, const std::shared_ptr<const models::Model>& ready) {
  const Json content = Json::parse(record.text);
  const std::string slot = (record.kind == store::Kind::kModel ? content.at("report") : content).at("slot");
  stored_slots_[slot].apply(record.kind, content, position_, dataset_.current().event_count());
  Change& change = changes_[slot];
  if (record.kind != store::Kind::kRetrain) change = {true, ready};
}

void Replica::apply_attributes(data::Space space, store::RecordView record) {
  dataset_.add_names(record.names);
  for (std::string_view rows = record.text; !rows.empty() && rows.front() != '\0';) {
    const Json row = Json::parse(pop_string(rows));
    dataset_.put(space, row.at(0), row.at(1));
    if (space == data::kUsers) atlas_.add_attributes(data::UserId{row.at(0).get<uint32_t>()});
  }
}

void Replica::apply_import(const Json& record, store::Log& log) {
  const data::EventIndex before = dataset_.current().event_count();
  data::Dataset::Renumbering renumbering;
  log.read_parts(record.at("bundle"), store::Kind::kEvents, [&](store::Address address, store::RecordView part) {
    atlas_.add(address, dataset_.current());
    store::unpack(part, block_);
    dataset_.add_events(block_, &renumbering);
  });
  if (dataset_.current().event_count() - before != record.at("events")) {
    fail(RECSYS_CORRUPT, "", "the file is damaged: a part of an import is missing");
  }
  dataset_.end_import(before);
}

// The same write erased all this from the earlier records, so it is news only to a replica that had read those before.
void Replica::apply_erasure(store::RecordView record) {
  const data::EventIndex before = dataset_.current().kept_event_count();
  store::pop_runs(record.numbers, [&](uint32_t event) { dataset_.erase_event(event); });
  erased_in_memory_ += before - dataset_.current().kept_event_count();
  for (const data::Space space : {data::kUsers, data::kSessions}) {
    store::pop_runs(record.numbers, [&](uint32_t number) { dataset_.erase_name(space, number); });
  }
  if (record.text.empty()) return;
  const Json forgotten = Json::parse(record.text);
  for (const Json& hash : forgotten.at("hashes")) tombstones_.add(hash, {forgotten.at("time"), position_});
}

void Replica::apply_merge(store::RecordView record) {
  dataset_.add_names(record.names);
  const Json merge = Json::parse(pop_string(record.text));
  const data::UserId into{merge.at("into").get<uint32_t>()};
  for (const Json& user : merge.at("users")) dataset_.merge(data::UserId{user.get<uint32_t>()}, into);
}

void Replica::apply_removal(store::RecordView record) {
  dataset_.add_names(record.names);
  store::pop_runs(record.numbers, [&](uint32_t item) { dataset_.remove_item(data::ItemId{item}); });
}

void Replica::apply_popularity(store::RecordView record) {
  if (record.text.empty()) return;  // A later one took its place.
  const Json told = Json::parse(record.text);
  data::Popularity popularity{.events = told.at("events"), .is_total = told.value("total", false)};
  popularity.items.resize(record.numbers.size() / sizeof(data::Popularity::Item));
  record.numbers.copy(reinterpret_cast<char*>(popularity.items.data()), std::span(popularity.items).size_bytes());
  dataset_.set_popularity(std::move(popularity));
  popularity_position_ = position_;
}

}  // namespace recsys::engine
