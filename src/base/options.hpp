#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/json.hpp"

namespace recsys {

/// An option, declared once. The declaration drives parsing, error messages and help.
struct Option {
  struct List {
    std::string json;
  };
  using Value = std::variant<bool, int64_t, double, std::string, List>;

  static Option flag(std::string_view name, bool initial, std::string_view meaning);
  static Option integer(std::string_view name, int64_t initial, double min, double max, std::string_view meaning);
  static Option real(std::string_view name, double initial, double min, double max, std::string_view meaning);
  /// The first choice is the default.
  static Option choice(std::string_view name, std::vector<std::string_view> choices, std::string_view meaning);

  /// Any string, and any JSON array. Each is empty by default.
  static Option text(std::string_view name, std::string_view meaning);
  static Option list(std::string_view name, std::string_view meaning);

  std::string_view name;
  std::string_view meaning;
  Value initial;
  double min = 0;
  double max = 0;
  std::vector<std::string_view> choices;
};

/// {NAME: {"default": ..., "meaning": ..., and "min" and "max" or "choices"}}
Json describe(std::span<const Option> declared);

/// A value for each of a list of declared options, which must outlive it.
class Options {
 public:
  /// The defaults.
  explicit Options(std::span<const Option> declared);

  /// A copy with the given values. Unknown keys and wrong values are refused; `noun` is as in "als option".
  Options with(const Json& given, std::string_view noun) const;

  bool declares(std::string_view name) const;
  bool flag(std::string_view name) const { return std::get<bool>(values_[find(name)]); }
  int64_t integer(std::string_view name) const { return std::get<int64_t>(values_[find(name)]); }
  double real(std::string_view name) const { return std::get<double>(values_[find(name)]); }
  const std::string& choice(std::string_view name) const { return std::get<std::string>(values_[find(name)]); }

  const std::string& text(std::string_view name) const { return choice(name); }
  Json list(std::string_view name) const;

  void set_integer(std::string_view name, int64_t value) { std::get<int64_t>(values_[find(name)]) = value; }
  void set_real(std::string_view name, double value) { std::get<double>(values_[find(name)]) = value; }

  /// Each returns the option's value. One that was left at 0 first becomes `choice`.
  size_t chosen(std::string_view name, size_t choice);
  double chosen_real(std::string_view name, double choice);

  /// For any option. The value is checked.
  void set(std::string_view name, const Json& value);

  Json to_json() const;

 private:
  size_t find(std::string_view name) const;

  std::span<const Option> declared_;
  std::vector<Option::Value> values_;
};

}  // namespace recsys
