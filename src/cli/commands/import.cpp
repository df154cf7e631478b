#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/commands/file_arguments.hpp"
#include "cli/commands/import_report.hpp"
#include "cli/commands/loading.hpp"
#include "cli/engine.hpp"
#include "cli/files/attribute_file.hpp"
#include "cli/files/event_file.hpp"
#include "cli/terminal/progress.hpp"

namespace recsys::cli {
namespace {

constexpr std::uint64_t kPreviewRows = 10;

Json import_attributes(const Engine& engine, AttributeFile& file, Field subject) {
  file.read([&](std::span<const recsys_attributes> rows) {
    const auto put = subject == Field::kItem ? recsys_put_items : recsys_put_users;
    call(put, engine.get(), rows.data(), rows.size(), sizeof(recsys_attributes));
  });
  for (const std::string& text : file.reading().notes) {
    const Json note = parse_json(text);
    if (note.contains("merged")) engine.merge_users(note["merged"], note.at("into"));
  }
  return {{"added", file.reading().rows}};
}

class Import : public Command {
 public:
  Usage usage() override {
    std::vector<Argument> arguments = {
        database_argument(database_),
        {"FILE", "", &path_, "Delimited text or JSON Lines, plain or gzipped; - is standard input"},
        {"--items", "", &items_, "The rows are attributes of items, not events"},
        {"--users", "", &users_, "The rows are attributes of users"},
        {"--dry-run", "", &dry_run_, "Check the whole file and show its first rows as read, but write nothing"},
        json_argument(json_),
    };
    std::ranges::move(event_file_arguments(options_), std::back_inserter(arguments));
    arguments.push_back({"--list", "COLUMN", &options_.lists,
                         "An attribute that is a list, as tags, genres and categories are; repeatable"});
    arguments.push_back(
        {"--list-separator", "CHARACTER", &options_.list_separator, "What parts the elements of a list (default: |)"});
    arguments.push_back(
        {"--string", "COLUMN", &options_.strings, "An attribute to keep as text, whatever it looks like; repeatable"});
    return {"import",
            "Load events, or attributes of items or users, from a file: all rows or none. Creates DB.",
            arguments,
            {"import shop.db ratings.csv --dry-run",
             "import shop.db orders.csv.gz --columns user=Buyer,item=Article --type purchase --negative-type return",
             "import shop.db plays.tsv --columns user,item,value,- --type play",
             "import shop.db products.csv --items --list colours"}};
  }

  void run() override {
    check_flags();
    const Json report = read_and_store();
    if (json_) {
      fmt::print("{}\n", to_text(report));
    } else {
      print_import_report(report, what());
    }
  }

 private:
  std::string what() const { return items_ ? "item" : users_ ? "user" : "event"; }

  void check_flags() const {
    if (items_ && users_) throw UsageError("pass --items or --users, not both");
    const bool event_flags =
        !(options_.type + options_.negative_type + options_.order_by + options_.date_format).empty() ||
        !options_.dropped_types.empty();
    const bool attribute_flags =
        !options_.lists.empty() || !options_.list_separator.empty() || !options_.strings.empty();
    if (what() != "event" && event_flags) {
      throw UsageError(
          "--type, --negative-type, --drop-type, --order-by and --date-format are for events, not --items or --users");
    }
    if (what() == "event" && attribute_flags) {
      throw UsageError("--list, --list-separator and --string need --items or --users");
    }
    if (options_.list_separator.size() > 1) throw UsageError("--list-separator takes one ASCII character, such as ,");
  }

  Json read_and_store() const {
    Progress progress;
    const OnProgress on_progress = reporting_to(progress);
    if (what() == "event") {
      EventFile file(path_, options_, on_progress);
      return store(file.reading(), [&](const Engine& engine) { return import_events(engine, file); });
    }
    const Field subject = items_ ? Field::kItem : Field::kUser;
    AttributeFile file(path_, subject, options_, on_progress);
    return store(file.reading(), [&](const Engine& engine) { return import_attributes(engine, file, subject); });
  }

  Json store(const Reading& reading, const std::function<Json(const Engine&)>& import_into) const {
    Json report = Json::object();
    if (dry_run_) {
      const bool exists = std::filesystem::exists(database_);
      const Engine stand_in = exists ? stand_in_for(Engine::for_reading(database_)) : Engine::in_memory();
      report.update(import_into(stand_in));
      report["added"] = 0;
      report["preview"] = stand_in.first_rows({{"what", what() + 's'}}, kPreviewRows);
    } else {
      Engine::create_or_change(database_, [&](Engine& engine) { report.update(import_into(engine)); });
    }
    Json whole = to_json(reading);
    whole.update(report);
    return whole;
  }

  std::string database_;
  std::string path_;
  FileOptions options_;
  bool items_ = false;
  bool users_ = false;
  bool dry_run_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> import_command() { return std::make_unique<Import>(); }

}  // namespace recsys::cli
