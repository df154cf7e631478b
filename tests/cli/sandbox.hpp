#pragma once

#include <doctest/doctest.h>
#include <sys/types.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "cli/json.hpp"

namespace recsys::cli {

using Words = std::vector<std::string>;

// JSON that compares regardless of the order of keys.
using Value = nlohmann::json;

struct Outcome {
  int exit_code;
  std::string out;
  std::string err;

  // The output of a command that must have succeeded.
  Value json() const;
};

// Checks that the output or the error has each of `parts`.
void check_says(const Outcome& outcome, int exit_code, const Words& parts);

// An empty folder in which to run the real program. Its database is called "db".
class Sandbox {
 public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  std::string path(const std::string& name) const { return folder_ / "work" / name; }
  Words files() const;
  void write(const std::string& name, std::string_view content) const;
  void write_gzipped(const std::string& name, std::string_view content) const;

  pid_t start(const Words& arguments, std::string_view input = "") const;
  Outcome finish(pid_t process) const;
  Outcome run(const Words& arguments, std::string_view input = "") const { return finish(start(arguments, input)); }

  // Writes `content` to a file called "data", and imports that.
  Outcome import(std::string_view content, const Words& flags = {}) const;

  // The "events", "items" or "users" of the database, read through the library.
  Value stored(const std::string& what) const;

 private:
  std::filesystem::path folder_;
};

// What `content` leaves in a new database.
Value imported(std::string_view content, const Words& flags = {}, const std::string& what = "events");

// Checks that importing `content` fails as bad data, says each of `parts`, and leaves no database behind.
void check_refused(std::string_view content, const Words& flags, const Words& parts);

// The value of `key` in each row, null where it has none.
Value column(const Value& rows, const std::string& key);

}  // namespace recsys::cli
