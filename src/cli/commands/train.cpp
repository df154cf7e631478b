#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/engine.hpp"
#include "cli/terminal/progress.hpp"
#include "cli/terminal/table.hpp"

namespace recsys::cli {
namespace {

Json train(const Engine& engine, const Json& options) {
  Progress progress;
  char* report = nullptr;
  call(recsys_train, engine.get(), to_text(options).c_str(), Progress::callback, &progress, &report);
  return take_json(report);
}

void print_report(const Json& report) {
  Table table;
  for (const char* key : {"model", "slot", "version", "events"}) table.add({key, cell_text(report.at(key))});
  table.add({"seconds", fmt::format("{:.2f}", report.at("seconds").get<double>())});
  for (const Json& note : report.at("notes")) table.add({"note", note});
  table.add({"recipe", to_text(report.at("recipe"))});
  table.print();
}

class Train : public Command {
 public:
  Usage usage() override {
    return {
        "train",
        "Train a model and serve it. If this fails or Ctrl-C stops it, the old model stays.",
        {database_argument(database_),
         {"--model", "NAME", &model_, "One that \"recsys info --models\" lists, or a report's recipe (default: auto)"},
         {"--slot", "NAME", &slot_, "Where to keep it; queries use the slot \"default\" unless told otherwise"},
         {"--set", "KEY=VALUE", &assignments_, "An option of the model; repeatable"},
         {"--seed", "N", &seed_, "The seed of its random numbers (default: 0)"},
         {"--budget", "SECONDS", &budget_, "Stop after this long, and keep what was learned (default: 60 for auto)"},
         {"--exportable", "", &exportable_, "Only a model that export-model will take"},
         threads_argument(threads_),
         json_argument(json_)},
        {"train shop.db", "train shop.db --model als --set factors=128 --budget 60",
         "train shop.db --model ease --slot challenger"}};
  }

  void run() override {
    Json options = Json::object();
    if (model_) options = model_->starts_with('{') ? parse_json(*model_) : Json{{"model", *model_}};
    if (slot_) options["slot"] = *slot_;
    if (seed_) options["seed"] = *seed_;
    if (budget_) options["budget"] = *budget_;
    if (exportable_) options["exportable"] = true;
    for (const std::string& assignment : assignments_) apply_assignment(options["options"], assignment);

    const Json report = train(Engine::for_writing(database_, threads_.value_or(0)), options);
    if (json_) {
      fmt::print("{}\n", to_text(report));
    } else {
      print_report(report);
    }
  }

 private:
  std::string database_;
  std::optional<std::string> model_;
  std::optional<std::string> slot_;
  std::vector<std::string> assignments_;
  std::optional<std::uint64_t> seed_;
  std::optional<double> budget_;
  std::optional<std::uint64_t> threads_;
  bool exportable_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> train_command() { return std::make_unique<Train>(); }

}  // namespace recsys::cli
