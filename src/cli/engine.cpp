#include "cli/engine.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/errors.hpp"
#include "cli/terminal/printable.hpp"
#include "cli/terminal/table.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

const char* existing(const std::string& path) {
  if (!std::filesystem::exists(path)) {
    throw DataError(fmt::format("{}: no such database; \"recsys import\" creates one", path));
  }
  return path.c_str();
}

}  // namespace

LibraryError::LibraryError(const recsys_error* error)
    : runtime_error(recsys_error_message(error)),
      status(recsys_error_status(error)),
      key(recsys_error_key(error)),
      row(recsys_error_row(error)) {}

Json take_json(char* text) {
  const Handle<char, recsys_string_free> owner(text);
  return Json::parse(text);
}

std::vector<const char*> pointers_to(const std::vector<std::string>& ids) {
  std::vector<const char*> pointers;
  pointers.reserve(ids.size());
  for (const std::string& id : ids) pointers.push_back(id.c_str());
  return pointers;
}

Engine::Engine(const char* path, const Json& options) {
  recsys_engine* engine = nullptr;
  call(recsys_open, path, to_text(options).c_str(), &engine);
  handle_.reset(engine);
}

Engine Engine::in_memory() { return {nullptr, Json::object()}; }

Engine Engine::for_reading(const std::string& path, std::uint64_t threads) {
  return {existing(path), {{"create", false}, {"read_only", true}, {"threads", threads}}};
}

Engine Engine::for_writing(const std::string& path, std::uint64_t threads) {
  return {existing(path), {{"create", false}, {"threads", threads}}};
}

void Engine::create_or_change(const std::string& path, const std::function<void(Engine&)>& change) {
  const bool existed = std::filesystem::exists(std::filesystem::symlink_status(path));
  try {
    Engine engine(path.c_str(), Json::object());
    change(engine);
  } catch (...) {
    // SQLite keeps a write-ahead log beside the file for as long as any process has it open, and then it is not ours
    // alone to remove.
    std::error_code ignored;
    if (!existed && !std::filesystem::exists(path + "-wal", ignored)) std::filesystem::remove(path, ignored);
    throw;
  }
}

void Engine::warn_about_rules(const char* rules) const {
  char* text = nullptr;
  call(recsys_check_rules, get(), rules, &text);
  const Json report = take_json(text);
  for (const Json& warning : report.at("warnings")) {
    fmt::print(stderr, "recsys: warning: {}\n", printable(warning.at("message").get<std::string>()));
  }
  if (report["warnings"].empty() && report.at("passing") == 0 && report.at("items") > 0) {
    fmt::print(stderr, "recsys: warning: no item passes the filter\n");
  }
}

Json Engine::describe() const {
  char* description = nullptr;
  call(recsys_describe, get(), &description);
  return take_json(description);
}

void Engine::scan(const Json& options, std::uint64_t count, const std::function<bool(std::string_view)>& visit) const {
  recsys_cursor* opened = nullptr;
  call(recsys_scan, get(), to_text(options).c_str(), &opened);
  const Handle<recsys_cursor, recsys_cursor_free> cursor(opened);
  for (bool goes_on = true; goes_on;) {
    char* text = nullptr;
    call(recsys_cursor_next, cursor.get(), count, &text);
    const Handle<char, recsys_string_free> owner(text);
    goes_on = std::string_view(text) != "[]" && visit(text);
  }
}

Json Engine::first_rows(const Json& options, std::uint64_t count) const {
  Json first = Json::array();
  scan(options, count, [&](std::string_view rows) {
    first = Json::parse(rows);
    return false;
  });
  return first;
}

Json Engine::merge_users(const std::vector<std::string>& users, const std::string& into) const {
  char* report = nullptr;
  call(recsys_merge_users, get(), pointers_to(users).data(), users.size(), into.c_str(), &report);
  return take_json(report);
}

std::string Engine::title_of(const std::string& item) const {
  for (const Json& row : first_rows({{"what", "items"}, {"id", item}}, 1)) {
    for (const auto& [key, value] : row["attributes"].items()) {
      if (fold_name(key) == "title" || fold_name(key) == "name") return cell_text(value);
    }
  }
  return "";
}

}  // namespace recsys::cli
