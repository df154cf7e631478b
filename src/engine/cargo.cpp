#include "engine/cargo.hpp"

#include <set>

#include "base/error.hpp"
#include "data/attributes.hpp"
#include "engine/popularity.hpp"
#include "engine/writes.hpp"
#include "serve/rules.hpp"

namespace recsys::engine {
namespace {

using data::ItemId;
using data::kItems;

enum Column : uint8_t { kTimesLiked, kTimesShown, kIsRemoved, kColumns };

/// Less what is the business of one engine alone: how long it keeps events, and what it calls its slots.
Json portable_settings(const data::Snapshot& data) {
  Json settings = data.settings().to_json();
  settings.erase("retain_days");
  if (data.rating_scale_is_open()) settings.erase("rating_scale");
  Json& rules = settings["default_rules"];
  rules.erase("slot");
  if (rules.value("explain", Json()).is_string()) rules["explain"] = true;
  return settings;
}

/// What to put, so that `own` has `brought`, and none of the `stale` names besides.
Json changes_for(const Json& own, const Json& brought, const std::set<std::string>& stale) {
  Json changes = Json::object();
  for (const auto& [name, value] : own.items()) {
    if (!brought.contains(name) && stale.contains(name)) changes[name] = nullptr;
  }
  for (const auto& [name, value] : brought.items()) {
    if (!own.contains(name) || own[name] != value) changes[name] = value;
  }
  return changes;
}

}  // namespace

models::Weights Cargo::of(const data::Snapshot& data) {
  std::string ids;
  std::string attributes;
  compute::Matrix<uint32_t> counts(data.count(kItems), kColumns);
  compute::Matrix<float> trend(counts.rows());
  for (uint32_t row = 0; row < counts.rows(); ++row) {
    const ItemId item{row};
    const Json* const own = data.attributes(kItems, row);
    push_string(ids, data.name(item));
    push_string(attributes, own != nullptr ? own->dump() : "");
    const data::Popularity::Item popularity = popularity_of(data, item);
    counts[row][kTimesLiked] = popularity.times_liked;
    counts[row][kTimesShown] = popularity.times_shown;
    counts[row][kIsRemoved] = data.is_removed(item) ? 1 : 0;
    trend[row][0] = popularity.trend;
  }
  models::Weights tensors;
  tensors.put_values("item.ids", ids);
  tensors.put_values("item.attributes", attributes);
  tensors.put("item.counts", std::move(counts));
  tensors.put("item.trend", std::move(trend));
  tensors.put_values("events",
                     std::array{static_cast<uint32_t>(std::min<uint64_t>(data.counted_events(), UINT32_MAX))});
  tensors.put_values("settings", portable_settings(data).dump());
  return tensors;
}

Cargo::Cargo(const models::Weights& tensors)
    : settings_(parse_object(tensors.text("settings"), "its settings")),
      events_(tensors.values<uint32_t>("events", 1)[0]) {
  check_keys(settings_, "setting", {"event_types", "rating_scale", "catalogue", "default_rules"});
  serve::Rules::compile(data::Settings().with(settings_), "{}").check_slots({});

  const auto counts = tensors.matrix<uint32_t>("item.counts", models::Weights::kAny, kColumns);
  const auto trend = tensors.values("item.trend", counts.rows);
  std::string_view ids = tensors.text("item.ids");
  std::string_view attributes = tensors.text("item.attributes");
  data::Dataset names;
  for (uint32_t row = 0; row < counts.rows; ++row) {
    const std::string_view id = pop_string(ids);
    check_id(id, "an item's id", RECSYS_CORRUPT);
    if (names.add_name(kItems, id) != row) fail(RECSYS_CORRUPT, "", R"(the item "{}" comes twice)", id);
    if (!(trend[row] >= 0)) fail(RECSYS_CORRUPT, "", R"(the trend of the item "{}" is no amount)", id);
    const std::string_view text = pop_string(attributes);
    rows_.push_back(
        {text.empty() ? Json() : data::parse_attributes(text, "attributes", RECSYS_CORRUPT),
         counts[row][kIsRemoved] != 0,
         within_bounds({ItemId{row}, counts[row][kTimesLiked], counts[row][kTimesShown], trend[row]}, events_)});
  }
  items_ = names.snapshot();
}

Writer::Records Cargo::unload(const Replica& replica, store::Log& log) const {
  const data::Snapshot& data = replica.dataset().current();
  const Json last = retire_popularity(replica, log);
  std::set<std::string> names;
  for (const Item& row : rows_) {
    for (const auto& [name, value] : row.attributes.items()) names.insert(name);
  }
  std::set<std::string> stale = last.at("attributes");
  stale.insert(names.begin(), names.end());

  data::Numbering numbering(replica.dataset().names());
  AttributeRecords puts(kItems, numbering);
  std::vector<uint32_t> removed;
  std::vector<data::Popularity::Item> popularity;
  for (const Item& row : rows_) {
    data::Popularity::Item& ours = popularity.emplace_back(row.popularity);
    ours.item = ItemId{numbering.number_of(kItems, items_->name(ours.item), "id")};
    if (row.is_removed) removed.push_back(number(ours.item));
    if (row.attributes.is_null()) continue;
    const Json* const own = data.attributes(kItems, number(ours.item));
    const Json changes = own != nullptr ? changes_for(*own, row.attributes, stale) : row.attributes;
    const bool returns = data.is_removed(ours.item) && !row.is_removed;
    if (own == nullptr || !changes.empty() || returns) puts.add(number(ours.item), changes);
  }
  const Json rules = settings_.value("default_rules", Json::object());

  Writer::Records records = puts.finish();
  records.push_back(removal_record(numbering, std::move(removed)));
  records.push_back(popularity_record(popularity, {{"events", events_}, {"attributes", names}, {"rules", rules}}));
  if (auto settings = settings_record(data.settings(), last.at("rules"))) records.push_back(std::move(*settings));
  return records;
}

std::optional<store::Record> Cargo::settings_record(const data::Settings& before, const Json& last_rules) const {
  Json rules = Json::parse(before.default_rules);
  for (const auto& [rule, value] : last_rules.items()) rules.erase(rule);
  rules.update(settings_.value("default_rules", Json::object()));
  Json changes = settings_;
  changes["default_rules"] = rules;
  const data::Settings after = before.with(changes);
  serve::Rules::compile(after, "{}");
  if (after == before) return std::nullopt;
  return store::Record{.kind = store::Kind::kSettings, .text = changes.dump()};
}

}  // namespace recsys::engine
