#include "engine/import.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "store/packing.hpp"

namespace recsys::engine {

Import::Import(Writer& writer, const Json& options) : writer_(writer) {
  check_keys(options, "import option", {"key"});
  if (options.contains("key")) key_ = name_from(options["key"], "key");
  bool repeated = false;
  // A write of nothing: it also takes in the types that other engines have declared.
  writer.write([&](const Replica&, store::Log& log) {
    repeated = log.has_bundle(key_);
    return Writer::Records();
  });
  if (!repeated) staging_.emplace(writer);
}

void Import::append(Rows<data::NewEvent> events) {
  writer_.require_writable();
  if (!staging_) return;
  learn_staged_names();

  Writer::Records parts;
  std::vector<std::string> new_names;
  data::RatingScale ratings = ratings_;
  uint64_t skipped = 0;
  // With the file locked, so that no one is forgotten between the sifting and the staging.
  staging_->add([&](const Replica& replica) -> const Writer::Records& {
    const data::Snapshot& data = replica.dataset().current();
    retire_forgotten(replica.tombstones());
    const Sieve sieve(replica.tombstones(), data.settings(), false);
    data::Intake intake(names_, data.settings(), {.now_by_default = false, .any_rating = data.rating_scale_is_open()});
    for_each_event(events, names_, [&](data::NewEvent& event) {
      if (event.source)
        fail(RECSYS_INVALID_DATA, "source", "an imported event cannot have a source; give the import a key");
      if (sieve.admits(event)) {
        intake.add(event);
      } else {
        ++skipped;
      }
    });
    for (data::EventBlock& block : intake.finish()) {
      for (const double rating : block.ratings)
        ratings = {std::min(ratings.lowest, rating), std::max(ratings.highest, rating)};
      new_names.push_back(block.names);
      parts.push_back(store::pack(std::move(block)));
    }
    return parts;
  });

  // The events are staged, so nothing may fail from here on.
  staged_names_ = std::move(new_names);
  ratings_ = ratings;
  event_count_ += events.count - skipped;
  skipped_ += skipped;
}

void Import::learn_staged_names() {
  for (const std::string& names : staged_names_) {
    data::for_each_name(names, [&](data::Space space, std::string_view name) { names_[space].add(name); });
  }
  staged_names_.clear();
}

void Import::retire_forgotten(const Tombstones& tombstones) {
  if (tombstones.last_position() == last_tombstone_) return;
  for (const data::Space space : {data::kUsers, data::kSessions}) {
    for (uint32_t number = 0; number < names_[space].size(); ++number) {
      const Tombstones::Stone* const stone = tombstones.find(space, names_[space].name(number));
      if (stone != nullptr && stone->position > last_tombstone_) names_[space].retire(number);
    }
  }
  last_tombstone_ = tombstones.last_position();
}

Json Import::commit() {
  writer_.require_own();
  Json report{{"added", 0}, {"repeated", true}};
  if (!staging_) return report;
  staging_->commit(key_, [&](const Replica& replica, store::Log&) {
    Writer::Records records;
    check_room(replica.dataset().current(), event_count_);
    report = {{"added", event_count_}, {"repeated", false}};
    if (skipped_ != 0) report["skipped"] = skipped_;
    if (const auto scale = new_scale(replica.dataset().current())) {
      const Json setting{{"rating_scale", {scale->lowest, scale->highest}}};
      records.push_back({.kind = store::Kind::kSettings, .text = setting.dump()});
      report.update(setting);
    }
    records.push_back(
        {.kind = store::Kind::kImport, .text = Json{{"bundle", staging_->bundle()}, {"events", event_count_}}.dump()});
    return records;
  });
  return report;
}

std::optional<data::RatingScale> Import::new_scale(const data::Snapshot& data) const {
  const data::RatingScale& scale = data.settings().rating_scale;
  if (ratings_.lowest >= scale.lowest && ratings_.highest <= scale.highest) return std::nullopt;
  if (!data.rating_scale_is_open())
    data::check_rating(ratings_.lowest < scale.lowest ? ratings_.lowest : ratings_.highest, scale);
  const double lowest = std::min(ratings_.lowest, scale.lowest);
  return data::RatingScale{lowest, ratings_.highest > lowest ? ratings_.highest : scale.highest};
}

}  // namespace recsys::engine
