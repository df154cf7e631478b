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
