#pragma once

#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <optional>

/// What the runners for C and C++ share. check.py describes the scenario.
namespace scenario {

using Json = nlohmann::json;

template <class T>
std::optional<T> optional(const Json& object, const char* key) {
  return object.contains(key) ? std::optional(object[key].get<T>()) : std::nullopt;
}

/// The object under a key, as JSON text.
inline std::optional<std::string> optional_json(const Json& object, const char* key) {
  return object.contains(key) ? std::optional(object[key].dump()) : std::nullopt;
}

inline Json answer(const Json& items, std::string_view slot, uint64_t model_version, uint64_t unknown_ids) {
  return {{"items", items}, {"slot", slot}, {"model_version", model_version}, {"unknown_ids", unknown_ids}};
}

inline Json error_line(int status, std::string_view key, int64_t row, std::string_view message) {
  return {{"error", {{"status", status}, {"key", key}, {"row", row}, {"message", message}}}};
}

/// The whole of main(): prints the line that `run` gives for each step.
template <class Run>
int play(int argc, char** argv, Run run) {
  if (argc != 2) {
    std::cerr << "Usage: " << argv[0] << " SCENARIO\n";
    return 2;
  }
  for (const Json& step : Json::parse(std::ifstream(argv[1]))) std::cout << run(step) << '\n' << std::flush;
  return 0;
}

}  // namespace scenario
