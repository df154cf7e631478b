#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/engine.hpp"
#include "cli/errors.hpp"
#include "cli/terminal/table.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

std::string range_of(const Json& option) {
  if (option.contains("choices")) return to_text(option["choices"]);
  if (!option.contains("min") || !option.contains("max")) return "";
  return fmt::format("{} to {}", option["min"].get<double>(), option["max"].get<double>());
}

Json describe_models(const std::optional<std::string>& only) {
  Json models = Engine::in_memory().describe()["models"];
  if (!only) return models;
  if (!models.contains(*only)) throw UsageError(fmt::format("there is no model {}; --models lists them", cite(*only)));
  return {{*only, models[*only]}};
}

void print_models(const Json& models) {
  const char* gap = "";
  for (const auto& [name, model] : models.items()) {
    fmt::print("{}{}: {}\n", std::exchange(gap, "\n"), name, cell_text(model["summary"]));
    Table options;
    for (const auto& [key, option] : model["options"].items()) {
      options.add({fmt::format("  {}={}", key, cell_text(option["default"])), range_of(option), option["meaning"]});
    }
    options.print();
  }
}

void print_contents(const Json& description) {
  Table counts;
  for (const char* key : {"events", "users", "sessions", "items"}) {
    counts.add({key, to_text(description[key])});
    if (key == std::string_view("events")) counts.add_flattened(description["events_by_type"], "  ");
  }
  counts.add_flattened(description["marks"], "mark of ");
  counts.add({"library", fmt::format("{} ({})", cell_text(description["version"]), cell_text(description["cpu"]))});
  counts.print();

  if (description["slots"].empty()) {
    fmt::print("\nNo model yet; \"recsys train\" makes one.\n");
    return;
  }
  Table slots;
  slots.add({"slot", "model", "version", "events trained on", "previous", "last retrain"});
  for (const auto& [slot, report] : description["slots"].items()) {
    std::vector<std::string> row = {slot};
    for (const char* key : {"/model", "/version", "/events", "/previous", "/retrain/outcome", "/error"})
      row.push_back(cell_text(report.value(Json::json_pointer(key), Json(""))));
    slots.add(row);
  }
  fmt::print("\n");
  slots.print();
}

class Info : public Command {
 public:
  Usage usage() override {
    Argument database = database_argument(database_);
    database.optional = true;
    return {"info",
            "Show what a database holds, or which models there are.",
            {database,
             {"--models", "", &models_, "List the models and their options; needs no DB"},
             {"--model", "NAME", &model_, "The same for one model"},
             json_argument(json_)},
            {"info shop.db", "info --models", "info --model als"}};
  }

  void run() override {
    const bool of_models = models_ || model_;
    if (database_.empty() && !of_models) throw UsageError("name a database, or pass --models");
    const Json description = of_models ? describe_models(model_) : Engine::for_reading(database_).describe();
    if (json_) {
      fmt::print("{}\n", to_text(description));
    } else if (of_models) {
      print_models(description);
    } else {
      print_contents(description);
    }
  }

 private:
  std::string database_;
  std::optional<std::string> model_;
  bool models_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> info_command() { return std::make_unique<Info>(); }

}  // namespace recsys::cli
