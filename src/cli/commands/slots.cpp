// The commands that take a model out of its slot.

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/engine.hpp"
#include "cli/terminal/printable.hpp"
#include "cli/terminal/table.hpp"

namespace recsys::cli {
namespace {

class Rollback : public Command {
 public:
  Usage usage() override {
    return {"rollback",
            "Serve the model that a slot held before, and discard the present one.",
            {database_argument(database_),
             {"--slot", "NAME", &slot_, "Which slot (default: default)"},
             json_argument(json_)},
            {"rollback shop.db", "rollback shop.db --slot challenger"}};
  }

  void run() override {
    char* text = nullptr;
    call(recsys_rollback, Engine::for_writing(database_).get(), slot_ ? slot_->c_str() : nullptr, &text);
    const Json report = take_json(text);
    if (json_) {
      fmt::print("{}\n", to_text(report));
    } else {
      fmt::print("The slot \"{}\" serves version {} ({}) again.\n", printable(cell_text(report["slot"])),
                 cell_text(report["version"]), cell_text(report["model"]));
    }
  }

 private:
  std::string database_;
  std::optional<std::string> slot_;
  bool json_ = false;
};

class DropModel : public Command {
 public:
  Usage usage() override {
    return {"drop-model",
            "Discard the models of a slot. The events stay.",
            {database_argument(database_), {"SLOT", "", &slot_, "The slot, such as default"}},
            {"drop-model shop.db challenger"}};
  }

  void run() override {
    call(recsys_drop_model, Engine::for_writing(database_).get(), slot_.c_str());
    fmt::print("The slot \"{}\" is empty.\n", printable(slot_));
  }

 private:
  std::string database_;
  std::string slot_;
};

}  // namespace

std::unique_ptr<Command> rollback_command() { return std::make_unique<Rollback>(); }

std::unique_ptr<Command> drop_model_command() { return std::make_unique<DropModel>(); }

}  // namespace recsys::cli
