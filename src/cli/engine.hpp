#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/handle.hpp"
#include "cli/json.hpp"
#include "recsys_c.h"

namespace recsys::cli {

// A recsys_error as an exception.
struct LibraryError : std::runtime_error {
  explicit LibraryError(const recsys_error* error);

  recsys_status status;
  std::string key;
  std::int64_t row;
};

// Calls a function of the library with `arguments` and a place for the error, and throws LibraryError if it fails.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  recsys_error* error = nullptr;
  if (function(arguments..., &error) == RECSYS_OK) return;
  const Handle<recsys_error, recsys_error_free> owner(error);
  throw LibraryError(error);
}

// Parses and frees a string that the library returned.
Json take_json(char* text);

// For a call that takes a list of ids. It points into `ids`.
std::vector<const char*> pointers_to(const std::vector<std::string>& ids);

// An open database.
class Engine {
 public:
  static Engine in_memory();
  // These two need the file to exist. With 0 threads, the library uses one per core.
  static Engine for_reading(const std::string& path, std::uint64_t threads = 0);
  static Engine for_writing(const std::string& path, std::uint64_t threads = 0);

  // Runs `change` on the file, which is created if need be. A file created for a change that fails is removed again.
  static void create_or_change(const std::string& path, const std::function<void(Engine&)>& change);

  recsys_engine* get() const { return handle_.get(); }
  Json describe() const;
  // Gives `visit` what recsys_scan finds with `options`, as JSON arrays of so many rows, while it returns true.
  void scan(const Json& options, std::uint64_t count, const std::function<bool(std::string_view)>& visit) const;
  // The start of what recsys_scan finds with `options`.
  Json first_rows(const Json& options, std::uint64_t count) const;
  // The item's attribute "title" or "name"; empty if it has none.
  std::string title_of(const std::string& item) const;

  Json merge_users(const std::vector<std::string>& users, const std::string& into) const;

  // Says on standard error what recsys_check_rules finds in `rules`, which may be null.
  void warn_about_rules(const char* rules) const;

 private:
  Engine(const char* path, const Json& options);

  Handle<recsys_engine, recsys_close> handle_;
};

}  // namespace recsys::cli
