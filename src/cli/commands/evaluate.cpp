#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/commands/evaluate_report.hpp"
#include "cli/commands/file_arguments.hpp"
#include "cli/commands/loading.hpp"
#include "cli/errors.hpp"
#include "cli/page/page.hpp"
#include "cli/queries.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

// An option of recsys_evaluate whose flag takes its value as it is.
struct PlainFlag {
  const char* key;
  const char* names;
  const char* value_name;
  const char* help;
};

constexpr auto kPlainFlags = std::to_array<PlainFlag>({
    {"split", "--split", "NAME", "time, last, random or new_users (default: time where events have times)"},
    {"share", "--share", "SHARE", "How much to hold out (default: 0.1)"},
    {"from", "--from", "TIME", "Hold out the events from then on, in Unix seconds or as an ISO date"},
    {"task", "--task", "NAME", "list, next or rating (default: by the models and the data)"},
    {"negatives", "--negatives", "N", "Rank the targets among N random items or, with \"shown\", among impressions"},
    {"rules", "--rules", "JSON", "The rules of every query"},
    {"max_visitors", "--max-visitors", "N", "Ask a random sample of at most so many (default: 100000)"},
    {"seed", "--seed", "N", "Of the split, the samples and the models (default: 0)"},
    {"samples", "--samples", "N", "Show the answers to so many visitors, in the page or the JSON (default: 6 or 0)"},
    {"budget", "--budget", "SECONDS", "For training each model"},
});

// "als,ease" is two models, "als factors=128 epochs=5" is one, and so is a recipe in JSON.
void add_models(Json& models, const std::string& given, const std::vector<std::string>& shared_assignments) {
  for (const std::string& one : given.starts_with('{') ? std::vector{given} : split(given, ',')) {
    const std::vector<std::string> words = one.starts_with('{') ? std::vector{one} : split(one, ' ');
    Json recipe = one.starts_with('{') ? parse_json(one) : Json{{"model", words[0]}};
    for (const std::string& assignment : shared_assignments) apply_assignment(recipe["options"], assignment);
    for (const std::string& assignment : std::span(words).subspan(1)) {
      if (!assignment.empty()) apply_assignment(recipe["options"], assignment);
    }
    models.push_back(std::move(recipe));
  }
}

// Published negatives come as rows of a user and items between spaces. Each item becomes an impression.
void add_negatives(const Engine& test, const std::string& path, const OnProgress& on_progress) {
  EventFile(path, {.columns = "item=items"}, on_progress).read([&](std::span<const recsys_event> rows) {
    StringArena items;
    std::vector<recsys_event> impressions;
    for (const recsys_event& row : rows) {
      for (const std::string& item : split(row.item != nullptr ? row.item : "", ' ')) {
        if (item.empty()) continue;
        impressions.push_back(
            {.user = row.user, .session = row.session, .item = items.keep(item), .type = "impression"});
      }
    }
    try {
      call(recsys_add_events, test.get(), impressions.data(), impressions.size(), sizeof(recsys_event), nullptr);
    } catch (const LibraryError& error) {
      throw DataError(fmt::format("{}: {}", path, error.what()));  // Its row counts items, and names no line.
    }
  });
}

[[noreturn]] void fail_to_write(const std::string& path) {
  throw DataError(fmt::format("{} cannot be written: {}", path, std::strerror(errno)));
}

class Evaluate : public Command {
 public:
  Usage usage() override {
    std::vector<Argument> arguments = {
        database_argument(database_),
        {"--model", "NAMES", &models_, R"(Such as als,ease or "als factors=128"; repeatable (default: every slot))"},
        {"--set", "KEY=VALUE", &assignments_, "An option of every --model; repeatable"},
        {"--slot", "NAME", &slots_, "The model served there or, without --test, its recipe; repeatable"},
        {"--test", "FILE", &test_path_, "Test on these events, and train on all of DB"},
        {"--negatives-file", "FILE", &negatives_path_, "With --test: the columns user and items, between spaces"},
        {"-n,--at", "N", &cutoffs_, "The length of the lists, or several: 1,5,10 (default: 10)"},
        {"--seen", "RULE", &seen_, "exclude or allow the items of the history (default: allow for the task next)"},
        {"--known-only", "", &known_only_, "Leave out the visitors and items that training never met"},
        {"--report", "FILE.html", &page_path_, "Also write a web page, with charts and sample lists"},
        {"--no-curves", "", &no_curves_, "Spare the page its learning curves, and each model three more trainings"},
    };
    for (std::size_t i = 0; i < kPlainFlags.size(); ++i) {
      arguments.push_back({kPlainFlags[i].names, kPlainFlags[i].value_name, &values_[i], kPlainFlags[i].help});
    }
    arguments.push_back(threads_argument(threads_));
    arguments.push_back(json_argument(json_));
    std::ranges::move(event_file_arguments(file_options_), std::back_inserter(arguments));
    return {
        "evaluate",
        "Compare models with a baseline on events that they have not seen. Changes nothing.",
        arguments,
        {"evaluate shop.db --model als,ease,item-knn", "evaluate shop.db --model mf --split random",
         "evaluate shop.db --model 'als factors=32' --model 'als factors=256' --from 2024-06-01 -n 5,20",
         "evaluate shop.db --test next-week.csv --seen allow", "evaluate shop.db --model als,ease --report shop.html"}};
  }

  void run() override {
    const Json asked = options();
    if (page_path_) check_page_path();
    const Engine engine = Engine::for_reading(database_, threads_.value_or(0));
    const Json report = evaluate(engine, asked);
    if (json_) {
      fmt::print("{}\n", to_text(report));
    } else {
      print_evaluation(report);
    }
    if (page_path_) write_page(report, engine);
    for (const Json& model : report["models"]) {
      if (model.contains("error")) throw DataError(model["error"].get<std::string>());
    }
  }

 private:
  Json options() const {
    if (!assignments_.empty() && models_.empty()) throw UsageError("--set needs --model");
    Json options{{"models", Json::array()}, {"known_only", known_only_}};
    if (page_path_) options.update({{"samples", 6}, {"learning_curve", !no_curves_}});
    for (const std::string& given : models_) add_models(options["models"], given, assignments_);
    for (const std::string& slot : slots_) options["models"].push_back({{"slot", slot}});
    for (std::size_t i = 0; i < kPlainFlags.size(); ++i) {
      if (values_[i]) options[kPlainFlags[i].key] = parse_typed_value(*values_[i]);
    }
    if (options.contains("from")) options["from"] = unix_seconds("from", options["from"]);
    if (options.contains("rules") && !options["rules"].is_object()) throw UsageError("--rules takes a JSON object");
    if (seen_) options["rules"]["seen"] = parse_typed_value(*seen_);
    if (cutoffs_) {
      for (const std::string& cutoff : split(*cutoffs_, ',')) options["at"].push_back(parse_typed_value(cutoff));
    }
    if (negatives_path_) {
      if (!test_path_ || options.contains("negatives"))
        throw UsageError("--negatives-file needs --test, and no --negatives");
      options["negatives"] = "shown";
    }
    return options;
  }

  // Before the training, which may take long.
  void check_page_path() const {
    const std::filesystem::path page = std::filesystem::absolute(*page_path_);
    for (const std::string& input :
         {database_, database_ + "-wal", test_path_.value_or(""), negatives_path_.value_or("")}) {
      std::error_code missing;
      if (equivalent(page, input, missing)) throw UsageError(fmt::format("--report would overwrite {}", input));
    }
    if (access((exists(page) ? page : page.parent_path()).c_str(), W_OK) != 0) fail_to_write(*page_path_);
  }

  void write_page(const Json& report, const Engine& engine) const {
    const std::string page = evaluation_page(report, engine, std::filesystem::path(database_).filename().string());
    if (!(std::ofstream(*page_path_, std::ios::binary) << page << std::flush)) fail_to_write(*page_path_);
  }

  Json evaluate(const Engine& engine, const Json& options) const {
    Progress progress;
    std::optional<Engine> test;
    if (test_path_) {
      EventFile file(*test_path_, file_options_, reporting_to(progress));
      import_events(test.emplace(stand_in_for(engine)), file);
      if (negatives_path_) add_negatives(*test, *negatives_path_, reporting_to(progress));
    }
    char* report = nullptr;
    call(recsys_evaluate, engine.get(), test ? test->get() : nullptr, to_text(options).c_str(), Progress::callback,
         &progress, &report);
    return take_json(report);
  }

  std::string database_;
  std::vector<std::string> models_;
  std::vector<std::string> assignments_;
  std::vector<std::string> slots_;
  std::optional<std::string> test_path_;
  std::optional<std::string> negatives_path_;
  std::optional<std::string> page_path_;
  std::optional<std::string> cutoffs_;
  std::optional<std::string> seen_;
  std::array<std::optional<std::string>, kPlainFlags.size()> values_;
  FileOptions file_options_;
  std::optional<std::uint64_t> threads_;
  bool known_only_ = false;
  bool no_curves_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> evaluate_command() { return std::make_unique<Evaluate>(); }

}  // namespace recsys::cli
