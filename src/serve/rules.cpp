#include "serve/rules.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/per_thread.hpp"
#include "base/strings.hpp"

namespace recsys::serve {
namespace {

/// Each costs a pass over the catalogue.
constexpr size_t kMostComparisons = 1024;
/// Of "boost", "seen" and "limit_per".
constexpr size_t kMostEntries = 64;
constexpr double kHeaviestBoost = 1000;

void check_size(size_t size, size_t limit, const std::string& place, std::string_view what) {
  if (size > limit) fail(RECSYS_TOO_LARGE, place, "{} has {} {}, and the limit is {}", place, size, what, limit);
}

/// Calls `read(entry, place)` for each of a list of objects, or for a lone one.
template <class Read>
void for_each_entry(const Json& rule, const std::string& name, const std::vector<std::string_view>& keys, Read read) {
  const Json entries = rule.is_array() ? rule : Json::array({rule});
  check_size(entries.size(), kMostEntries, name, "entries");
  for (size_t i = 0; i < entries.size(); ++i) {
    const std::string place = rule.is_array() ? fmt::format("{}[{}]", name, i) : name;
    if (!entries[i].is_object()) refuse_value(entries[i], place, "a JSON object");
    check_keys(entries[i], place + " key", keys);
    read(entries[i], place);
  }
}

size_t comparisons_in(const Condition& condition) {
  size_t count = condition.parts.empty() ? 1 : 0;
  for (const Condition& part : condition.parts) count += comparisons_in(part);
  return count;
}

Filter read_filter(const Json& filter, const std::string& place) {
  Condition condition = Condition::parse(filter, place);
  check_size(comparisons_in(condition), kMostComparisons, place, "comparisons");
  return Filter(std::move(condition));
}

void read_seen(const Json& seen, Rules& rules) {
  if (!seen.is_structured()) {
    rules.seen = choose(seen, "seen", {"exclude", "allow"}) == 0 ? Rules::Seen::kExclude : Rules::Seen::kAllow;
    return;
  }
  rules.seen = Rules::Seen::kByEvents;
  for_each_entry(seen, "seen", {"types", "days"}, [&](const Json& entry, const std::string& place) {
    Rules::SeenEvents& events = rules.seen_events.emplace_back();
    if (entry.contains("days")) events.seconds = kSecondsPerDay * number_within(entry["days"], place + ".days", 0, 1e7);
    if (!entry.contains("types")) return;
    if (entry["types"].empty()) refuse_value(entry["types"], place + ".types", "at least one event type");
    for (const Json& type : entry["types"]) events.types.push_back(name_from(type, place + ".types"));
  });
}

void read_boosts(const Json& boosts, Rules& rules) {
  for_each_entry(boosts, "boost", {"filter", "weight", "name"}, [&](const Json& boost, const std::string& place) {
    rules.boosts.push_back(
        {read_filter(boost.value("filter", Json()), place + ".filter"),
         number_within(boost.value("weight", Json()), place + ".weight", 1 / kHeaviestBoost, kHeaviestBoost),
         name_from(boost.value("name", Json(place)), place + ".name")});
  });
}

void read_limits(const Json& limits, Rules& rules) {
  if (!limits.is_object()) refuse_value(limits, "limit_per", R"(an object, such as {"brand": 2})");
  check_size(limits.size(), kMostEntries, "limit_per", "entries");
  for (const auto& [attribute, most] : limits.items()) {
    check_id(attribute, "the name of an attribute in limit_per", RECSYS_INVALID_ARGUMENT);
    if (!most.is_number() || most < 1 || most > 1e9 || most != most.get<size_t>()) {
      refuse_value(most, "limit_per." + attribute, "a whole number from 1 up");
    }
    rules.limits.push_back({attribute, most});
  }
}

void read_sources(const Json& sources, Rules& rules) {
  if (!sources.is_array()) refuse_value(sources, "sources", "a list");
  rules.sources.reset();
  for (const Json& source : sources) {
    rules.sources.set(choose(source, "sources", {kSourceNames.begin(), kSourceNames.end()}));
  }
}

Rules read_rules(std::string_view defaults, std::string_view given) {
  Json all = parse_object(defaults, "default_rules");
  all.update(parse_object(given, "rules"));
  check_keys(
      all, "rule",
      {"slot", "sources", "relation", "seen", "filter", "boost", "limit_per", "diversity", "explore", "explain"});
  const auto has = [&](const char* name) { return !all[name].is_null(); };

  Rules rules;
  if (has("slot")) rules.slot = name_from(all["slot"], "slot");
  if (has("sources")) read_sources(all["sources"], rules);
  if (has("relation")) {
    rules.relation =
        choose(all["relation"], "relation", {"alike", "together"}) == 0 ? Relation::kAlike : Relation::kTogether;
  }
  if (has("seen")) read_seen(all["seen"], rules);
  if (has("filter")) rules.filter = read_filter(all["filter"], "filter");
  if (has("boost")) read_boosts(all["boost"], rules);
  if (has("limit_per")) read_limits(all["limit_per"], rules);
  if (has("diversity")) rules.diversity = number_within(all["diversity"], "diversity", 0, 1);
  if (has("explore")) rules.explore = number_within(all["explore"], "explore", 0, 1);
  if (const Json& explain = all["explain"]; !explain.is_null() && explain != false) {
    if (explain != true && !explain.is_string()) refuse_value(explain, "explain", "true, false or the name of a slot");
    rules.explaining_slot = explain == true ? rules.slot : name_from(explain, "explain");
  }
  return rules;
}

/// A mistyped type would quietly keep nothing out.
void check_types(const Rules& rules, const data::Settings& settings) {
  for (const Rules::SeenEvents& events : rules.seen_events) {
    for (const std::string& type : events.types) {
      if (settings.types.contains(type)) continue;
      fail(RECSYS_INVALID_ARGUMENT, "seen", "seen names the unknown event type \"{}\"; {}", type,
           settings.suggest_type(type));
    }
  }
}

const Rules& through_cache(std::string_view defaults, std::string_view given) {
  struct Entry {
    std::string defaults = "{}";
    std::string given = "{}";
    Rules rules;
    uint64_t last_use = 0;
  };
  struct Cache {
    std::array<Entry, 16> entries;
    uint64_t uses = 0;
  };
  auto& [entries, uses] = per_thread<Cache>();

  auto* entry =
      std::ranges::find_if(entries, [&](const Entry& one) { return one.given == given && one.defaults == defaults; });
  if (entry == entries.end()) {
    entry = std::ranges::min_element(entries, {}, &Entry::last_use);
    *entry = {std::string(defaults), std::string(given), read_rules(defaults, given)};
  }
  entry->last_use = ++uses;
  return entry->rules;
}

}  // namespace

Rules Rules::compile(const data::Settings& settings, std::string_view given) {
  Rules rules = read_rules(settings.default_rules, given);
  check_types(rules, settings);
  return rules;
}

void Rules::check_slots(const Slots& slots) const {
  find_slot(slots, slot);
  find_slot(slots, explaining_slot.value_or(slot));
}

const Rules& Rules::cached(const data::Settings& settings, std::string_view given) {
  const Rules& rules = through_cache(settings.default_rules, given);
  check_types(rules, settings);
  return rules;
}

}  // namespace recsys::serve
