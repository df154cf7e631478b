#pragma once

#include <recsys_c.h>

#include <functional>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

/// The C ABI, as a host would wrap it.
namespace recsys::test {

using Json = nlohmann::json;
using Ids = std::vector<std::string>;

struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;

  recsys_status status = RECSYS_OK;
  std::string key;
  int64_t row = -1;
};

/// Runs a call of the ABI with an error argument, and throws its failure.
void call(const std::function<recsys_status(recsys_error**)>& function);

/// Checks that `action` fails with `status` and a message that holds `words`, and returns the failure.
Failure check_fails(recsys_status status, const std::string& words, const std::function<void()>& action);

/// Empty strings are absent ones.
struct Event {
  std::string user, session, item, type;
  std::optional<double> time, value, rating;
  std::string text, context, source;
  uint64_t sequence = 0;
};
using Events = std::vector<Event>;

/// It points into `events`.
std::vector<recsys_event> to_abi(const Events& events);

struct Ask {
  std::string user, session;
  Ids history, similar_to;
  std::optional<Ids> candidates;
  Ids exclude;
  uint64_t count = 0;
  uint64_t offset = 0;
  std::optional<double> time;
  std::string rules;
  uint64_t seed = 0;
  std::string context;
};

struct Answer {
  bool operator==(const Answer&) const = default;

  Ids items;
  std::vector<double> scores;
  std::vector<std::string> sources;
  std::string slot;
  uint64_t model_version = 0;
  uint64_t unknown_ids = 0;
  std::vector<Json> explanations;
};
std::ostream& operator<<(std::ostream& out, const Answer& answer);

class Engine {
 public:
  /// Return true to cancel.
  using Progress = std::function<bool(const recsys_progress&)>;

  /// In memory, with an empty path.
  explicit Engine(const std::string& path = "", const Json& options = Json::object());

  recsys_engine* get() const { return engine_.get(); }

  /// Returns how many were skipped.
  uint64_t add(const Events& events) const;
  Json import(const Events& events, const Json& options = Json::object()) const;
  /// Each takes {ID: ATTRIBUTES}.
  void put_items(const Json& rows) const;
  void put_users(const Json& rows) const;
  Json remove_items(const Ids& items) const;
  Json merge(const Ids& users, const std::string& into) const;
  Json forget(const Ids& users) const;
  void backup(const std::string& path) const;
  std::string export_model(const Json& options = Json::object()) const;
  Json import_model(const std::string& bytes, const Json& options = Json::object()) const;
  void configure(const Json& changes) const;
  void refresh() const;
  Json train(const Json& options, const Progress& progress = nullptr) const;
  Json evaluate(const Json& options, const Engine* test = nullptr, const Progress& progress = nullptr) const;

  Answer recommend(const Ask& ask) const;
  Answer predict(const Ask& ask) const;
  std::vector<Answer> recommend_batch(const std::vector<Ask>& asks) const;
  Json check_rules(const Json& rules) const;
  Json describe() const;
  Json scan(const Json& options = Json::object()) const;

 private:
  std::unique_ptr<recsys_engine, void (*)(recsys_engine*)> engine_{nullptr, recsys_close};
};

/// Parses and frees a string that the library returned.
Json take_json(char* text);

}  // namespace recsys::test
