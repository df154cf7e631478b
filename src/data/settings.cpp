#include "data/settings.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/strings.hpp"

namespace recsys::data {
namespace {

constexpr size_t kMostTypes = 4096;
constexpr double kLargestWeight = 1000;
constexpr double kMostDays = 1e7;

void change_type(Settings& settings, const std::string& name, const Json& change) {
  check_id(name, "the name of an event type", RECSYS_INVALID_ARGUMENT);
  const Json fields = change.is_object() ? change : Json{{"weight", change}};
  check_keys(fields, "event type field", {"weight", "values"});
  const auto [entry, is_new] = settings.types.try_emplace(name);
  if (is_new || fields.contains("weight")) {
    const Json weight = fields.value("weight", Json());
    if (!weight.is_number() || std::abs(weight.get<double>()) > kLargestWeight) {
      refuse_value(weight, fmt::format("event_types.{}.weight", name),
                   fmt::format("a number from -{0} to {0}", kLargestWeight));
    }
    entry->second.weight = weight;
  }
  if (fields.contains("values"))
    entry->second.running_totals = choose(fields["values"], "values", {"add", "total"}) == 1;
}

RatingScale parse_scale(const Json& scale) {
  const bool is_pair = scale.is_array() && scale.size() == 2 && scale[0].is_number() && scale[1].is_number();
  if (!is_pair || scale[0] >= scale[1]) refuse_value(scale, "rating_scale", "[lowest, highest]");
  return {scale[0], scale[1]};
}

/// The double that prints as the float does: 0.1, not 0.10000000149.
Json shortest(float number) { return Json::parse(fmt::format("{}", number)); }

}  // namespace

Settings::Settings()
    : types{{"view", {1}},       {"click", {1}},  {"play", {1}},     {"rate", {1}},
            {"review", {1}},     {"like", {2}},   {"cart", {2}},     {"purchase", {3}},
            {"impression", {0}}, {"search", {0}}, {"dislike", {-2}}, {"return", {-2}}} {}

Settings Settings::with(const Json& changes) const {
  check_keys(changes, "setting", keys());
  Settings changed = *this;
  for (const auto& [key, value] : changes.items()) {
    if (key == "rating_scale") {
      changed.rating_scale = parse_scale(value);
      changed.rating_scale_is_set = true;
    } else if (key == "catalogue") {
      changed.catalogue_is_put_items = choose(value, key, {"all", "put"}) == 1;
    } else if (key == "retain_days") {
      if (!value.is_number() || value < 0 || value > kMostDays)
        refuse_value(value, key, "a number of days, or 0 to keep all");
      changed.retain_days = value;
    } else if (!value.is_object()) {
      refuse_value(value, key, "a JSON object");
    } else if (key == "default_rules") {
      changed.default_rules = value.dump();
    } else {
      for (const auto& [name, change] : value.items()) change_type(changed, name, change);
    }
  }
  if (changed.types.size() > kMostTypes) {
    fail(RECSYS_TOO_LARGE, "event_types", "there can be at most {} event types", kMostTypes);
  }
  return changed;
}

Json Settings::to_json() const {
  Json declared;
  for (const auto& [name, type] : types) {
    declared[name] = {{"weight", shortest(type.weight)}, {"values", type.running_totals ? "total" : "add"}};
  }
  return {{"event_types", declared},
          {"rating_scale", {rating_scale.lowest, rating_scale.highest}},
          {"catalogue", catalogue_is_put_items ? "put" : "all"},
          {"default_rules", Json::parse(default_rules)},
          {"retain_days", retain_days}};
}

double Settings::horizon() const {
  return retain_days > 0 ? std::floor(unix_now() / kSecondsPerDay - retain_days) * kSecondsPerDay : -INFINITY;
}

const EventType& Settings::type(std::string_view name) const {
  if (const auto found = types.find(name); found != types.end()) return found->second;
  fail(RECSYS_INVALID_DATA, "type",
       "the event type \"{}\" is not declared ({}). To declare it, configure {} with a weight that is positive for "
       "liking, 0 for merely shown, or negative for rejection",
       name, suggest_type(name), Json{{"event_types", {{std::string(name), 1}}}}.dump());
}

std::string Settings::suggest_type(std::string_view name) const {
  const auto names = std::views::keys(types);
  return suggest(name, std::vector<std::string_view>(names.begin(), names.end()));
}

}  // namespace recsys::data
