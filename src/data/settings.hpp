#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

namespace recsys::data {

struct EventType {
  float weight = 0;             ///< Positive is liking, zero is merely shown, negative is rejection.
  bool running_totals = false;  ///< Each value replaces the one before, where otherwise they add up.

  bool operator==(const EventType&) const = default;
};

struct RatingScale {
  double lowest = 1;
  double highest = 5;

  bool holds(double rating) const { return rating >= lowest && rating <= highest; }
  bool likes(double rating) const { return rating >= (lowest + highest) / 2; }
  bool operator==(const RatingScale&) const = default;
};

/// What gives the data its meaning. recsys_configure documents each.
struct Settings {
  static std::vector<std::string_view> keys() {
    return {"event_types", "rating_scale", "catalogue", "default_rules", "retain_days"};
  }

  Settings();

  /// A copy with the given changes, which are checked. The content of "default_rules" is the caller's to check.
  Settings with(const Json& changes) const;
  Json to_json() const;
  bool operator==(const Settings&) const = default;

  /// The time before which events have expired by now: a midnight, or minus infinity.
  double horizon() const;

  /// Refuses a type that was not declared.
  const EventType& type(std::string_view name) const;

  /// For an error: the declared type that `name` is nearest to, or a list of them.
  std::string suggest_type(std::string_view name) const;

  std::map<std::string, EventType, std::less<>> types;
  RatingScale rating_scale;
  bool rating_scale_is_set = false;
  bool catalogue_is_put_items = false;
  std::string default_rules = "{}";
  double retain_days = 0;
};

}  // namespace recsys::data
