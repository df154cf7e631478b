#include "base/options.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.hpp"

namespace recsys {
namespace {

Json as_json(const Option::Value& value) {
  return std::visit(
      []<class Held>(const Held& held) {
        if constexpr (std::is_same_v<Held, Option::List>) {
          return Json::parse(held.json);
        } else {
          return Json(held);
        }
      },
      value);
}

Option::Value parse(const Option& option, const Json& given) {
  if (std::holds_alternative<bool>(option.initial)) return flag_from(given, option.name);
  if (!option.choices.empty()) return std::string(option.choices[choose(given, option.name, option.choices)]);

  if (std::holds_alternative<std::string>(option.initial)) {
    if (!given.is_string()) refuse_value(given, option.name, "a string");
    return given.get<std::string>();
  }
  if (std::holds_alternative<Option::List>(option.initial)) {
    if (!given.is_array()) refuse_value(given, option.name, "a list");
    return Option::List{given.dump()};
  }

  const bool whole = std::holds_alternative<int64_t>(option.initial);
  const double number = given.is_number() ? given.get<double>() : NAN;
  const bool in_range = number >= option.min && number <= option.max;
  if (!in_range || (whole && number != std::floor(number))) {
    refuse_value(given, option.name,
                 fmt::format("a {}number from {} to {}", whole ? "whole " : "", option.min, option.max));
  }
  if (whole) return given.get<int64_t>();
  return number;
}

}  // namespace

Option Option::flag(std::string_view name, bool initial, std::string_view meaning) { return {name, meaning, initial}; }

Option Option::integer(std::string_view name, int64_t initial, double min, double max, std::string_view meaning) {
  return {name, meaning, initial, min, max};
}

Option Option::real(std::string_view name, double initial, double min, double max, std::string_view meaning) {
  return {name, meaning, initial, min, max};
}

Option Option::choice(std::string_view name, std::vector<std::string_view> choices, std::string_view meaning) {
  std::string first(choices.front());
  return {name, meaning, std::move(first), 0, 0, std::move(choices)};
}

Option Option::text(std::string_view name, std::string_view meaning) { return {name, meaning, std::string()}; }

Option Option::list(std::string_view name, std::string_view meaning) { return {name, meaning, List{"[]"}}; }

Json describe(std::span<const Option> declared) {
  Json all = Json::object();
  for (const Option& option : declared) {
    Json& entry = all[std::string(option.name)] = {{"default", as_json(option.initial)}, {"meaning", option.meaning}};
    if (!option.choices.empty()) {
      entry["choices"] = option.choices;
    } else if (std::holds_alternative<int64_t>(option.initial)) {
      entry.update({{"min", static_cast<int64_t>(option.min)}, {"max", static_cast<int64_t>(option.max)}});
    } else if (std::holds_alternative<double>(option.initial)) {
      entry.update({{"min", option.min}, {"max", option.max}});
    }
  }
  return all;
}

Options::Options(std::span<const Option> declared) : declared_(declared) {
  for (const Option& option : declared) values_.push_back(option.initial);
}

Options Options::with(const Json& given, std::string_view noun) const {
  std::vector<std::string_view> names(declared_.size());
  std::ranges::transform(declared_, names.begin(), &Option::name);
  check_keys(given, noun, names);
  Options changed = *this;
  for (const auto& [name, value] : given.items()) changed.set(name, value);
  return changed;
}

Json Options::list(std::string_view name) const { return as_json(values_[find(name)]); }

size_t Options::chosen(std::string_view name, size_t choice) {
  if (integer(name) == 0) set_integer(name, static_cast<int64_t>(choice));
  return integer(name);
}

double Options::chosen_real(std::string_view name, double choice) {
  if (real(name) == 0) set_real(name, choice);
  return real(name);
}

void Options::set(std::string_view name, const Json& value) {
  values_[find(name)] = parse(declared_[find(name)], value);
}

bool Options::declares(std::string_view name) const {
  return std::ranges::find(declared_, name, &Option::name) != declared_.end();
}

Json Options::to_json() const {
  Json all = Json::object();
  for (size_t i = 0; i < values_.size(); ++i) all[std::string(declared_[i].name)] = as_json(values_[i]);
  return all;
}

size_t Options::find(std::string_view name) const {
  const auto found = std::ranges::find(declared_, name, &Option::name);
  if (found == declared_.end()) fail(RECSYS_INTERNAL, name, "the option \"{}\" was never declared", name);
  return found - declared_.begin();
}

}  // namespace recsys
