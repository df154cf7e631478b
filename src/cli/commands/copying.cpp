// The commands that carry a whole database, or a model, somewhere else.

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/engine.hpp"
#include "cli/terminal/printable.hpp"
#include "cli/terminal/table.hpp"

namespace recsys::cli {
namespace {

Json options_for(const std::optional<std::string>& slot) { return slot ? Json{{"slot", *slot}} : Json::object(); }

class Backup : public Command {
 public:
  Usage usage() override {
    return {"backup",
            "Copy a database, also while others write to it. The copy is a database like any other.",
            {database_argument(database_), {"FILE", "", &path_, "A new file"}},
            {"backup shop.db shop-monday.db"}};
  }

  void run() override {
    call(recsys_backup, Engine::for_reading(database_, 1).get(), path_.c_str());
    fmt::print("Copied {} to {}.\n", printable(database_), printable(path_));
  }

 private:
  std::string database_;
  std::string path_;
};

class ExportModel : public Command {
 public:
  Usage usage() override {
    return {"export-model",
            "Write a model as a safetensors file, with the items and settings that it needs and nothing about users.",
            {database_argument(database_),
             {"FILE", "", &path_, "Where to write it"},
             {"--slot", "NAME", &slot_, "Which slot (default: default)"},
             {"--personal", "", &personal_, "Include the users' ids and trained rows"}},
            {"export-model studio.db game.safetensors"}};
  }

  void run() override {
    Json options = options_for(slot_);
    options["personal"] = personal_;
    call(recsys_export_model, Engine::for_reading(database_).get(), to_text(options).c_str(), path_.c_str());
    fmt::print("Exported the model to {}.\n", printable(path_));
  }

 private:
  std::string database_;
  std::string path_;
  std::optional<std::string> slot_;
  bool personal_ = false;
};

class ImportModel : public Command {
 public:
  Usage usage() override {
    return {"import-model",
            "Serve an exported model, and take in its items and settings. The events stay. Creates DB.",
            {database_argument(database_),
             {"FILE", "", &path_, "What \"recsys export-model\" wrote"},
             {"--slot", "NAME", &slot_, "Where to keep it (default: default)"},
             json_argument(json_)},
            {"import-model save.db game.safetensors"}};
  }

  void run() override {
    char* text = nullptr;
    Engine::create_or_change(database_, [&](Engine& engine) {
      call(recsys_import_model, engine.get(), to_text(options_for(slot_)).c_str(), path_.c_str(), &text);
    });
    const Json report = take_json(text);
    if (json_) {
      fmt::print("{}\n", to_text(report));
    } else {
      fmt::print("The slot \"{}\" serves the imported {} as version {}.\n", printable(cell_text(report["slot"])),
                 cell_text(report["model"]), cell_text(report["version"]));
    }
  }

 private:
  std::string database_;
  std::string path_;
  std::optional<std::string> slot_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> backup_command() { return std::make_unique<Backup>(); }

std::unique_ptr<Command> export_model_command() { return std::make_unique<ExportModel>(); }

std::unique_ptr<Command> import_model_command() { return std::make_unique<ImportModel>(); }

}  // namespace recsys::cli
