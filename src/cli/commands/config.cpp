#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/engine.hpp"
#include "cli/errors.hpp"
#include "cli/terminal/table.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

// Assignments edit the present settings, so that a dotted key leaves its neighbours as they are.
void configure(const Engine& engine, const std::vector<std::string>& assignments) {
  const Json description = engine.describe();
  Json changes = Json::object();
  for (const std::string& assignment : assignments) {
    const std::string key(trim(assignment.substr(0, assignment.find_first_of(".="))));
    if (description["options"].contains(key)) {
      throw UsageError(fmt::format("{} is an option of an open engine, and is not stored in the file", cite(key)));
    }
    if (!changes.contains(key) && description["settings"].contains(key)) changes[key] = description["settings"][key];
    apply_assignment(changes, assignment);
  }
  call(recsys_configure, engine.get(), to_text(changes).c_str());
  if (changes.contains("retain_days")) {
    const std::int64_t erased =
        description["events"].get<std::int64_t>() - engine.describe()["events"].get<std::int64_t>();
    if (erased > 0) fmt::print(stderr, "recsys: erased {} older than retain_days\n", count_of(erased, "event"));
  }
  if (changes.contains("default_rules")) engine.warn_about_rules(nullptr);
}

class Config : public Command {
 public:
  Usage usage() override {
    return {"config",
            "Show the settings stored in a database, or change them, which creates DB.",
            {database_argument(database_),
             {"SETTING", "", &assignments_,
              "KEY=VALUE, where dots lead into objects and the value is JSON or a bare word", true},
             json_argument(json_)},
            {"config shop.db", "config shop.db event_types.wishlist=2 event_types.refund=-2",
             "config shop.db rating_scale=[0,10] default_rules.seen=allow"}};
  }

  void run() override {
    Json settings;
    if (assignments_.empty()) {
      settings = Engine::for_reading(database_).describe()["settings"];
    } else {
      Engine::create_or_change(database_, [&](Engine& engine) {
        configure(engine, assignments_);
        settings = engine.describe()["settings"];
      });
    }
    if (json_) {
      fmt::print("{}\n", to_text(settings));
    } else {
      // Most types are shown as they are usually written: by their weight alone.
      for (Json& type : settings["event_types"]) {
        if (type["values"] == "add") type = Json(type["weight"]);
      }
      Table table;
      table.add_flattened(settings);
      table.print();
    }
  }

 private:
  std::string database_;
  std::vector<std::string> assignments_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> config_command() { return std::make_unique<Config>(); }

}  // namespace recsys::cli
