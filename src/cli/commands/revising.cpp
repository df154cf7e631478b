// The commands that take back what a database was told: of users, and of items.

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/engine.hpp"
#include "cli/errors.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

std::string counted(const Json& report, const std::string& noun) { return count_of(report.at(noun + 's'), noun); }

void print_outcome(bool as_json, const Json& report, const std::string& sentence) {
  fmt::print("{}\n", as_json ? to_text(report) : sentence);
}

class Forget : public Command {
 public:
  Usage usage() override {
    return {
        "forget",
        "Erase users for good: their ids, sessions, events and attributes, and their rows in every model.",
        {database_argument(database_), {"--user", "ID", &users_, "Whom to forget; repeatable"}, json_argument(json_)},
        {"forget shop.db --user ada", "forget shop.db --user ada --user bob"}};
  }

  void run() override {
    if (users_.empty()) throw UsageError("name whom to forget with --user");
    char* text = nullptr;
    call(recsys_forget_users, Engine::for_writing(database_).get(), pointers_to(users_).data(), users_.size(), &text);
    const Json report = take_json(text);
    print_outcome(json_, report,
                  fmt::format("Forgot {}, with {} and {}.", counted(report, "user"), counted(report, "session"),
                              counted(report, "event")));
    if (report["done"] == false) {
      throw DataError("another process is reading the file, so it may still hold old copies; run this again to finish");
    }
  }

 private:
  std::string database_;
  std::vector<std::string> users_;
  bool json_ = false;
};

class MergeUsers : public Command {
 public:
  Usage usage() override {
    return {"merge-users",
            "Make users other ids of one user, who gets their events and attributes.",
            {database_argument(database_),
             {"--user", "ID", &users_, "Whom to merge; repeatable"},
             {"--into", "ID", &into_, "The user who remains"},
             json_argument(json_)},
            {"merge-users shop.db --user guest-17 --into ada"}};
  }

  void run() override {
    if (users_.empty() || !into_) throw UsageError("name whom to merge with --user, and who remains with --into");
    const Json report = Engine::for_writing(database_).merge_users(users_, *into_);
    print_outcome(json_, report, fmt::format("Merged {}, with {}.", counted(report, "user"), counted(report, "event")));
  }

 private:
  std::string database_;
  std::vector<std::string> users_;
  std::optional<std::string> into_;
  bool json_ = false;
};

class RemoveItems : public Command {
 public:
  Usage usage() override {
    return {
        "remove-items",
        "Take items out of the catalogue, until they are imported with --items again.",
        {database_argument(database_), {"--item", "ID", &items_, "What to remove; repeatable"}, json_argument(json_)},
        {"remove-items shop.db --item teapot"}};
  }

  void run() override {
    if (items_.empty()) throw UsageError("name what to remove with --item");
    char* text = nullptr;
    call(recsys_remove_items, Engine::for_writing(database_).get(), pointers_to(items_).data(), items_.size(), &text);
    const Json report = take_json(text);
    print_outcome(json_, report, fmt::format("Removed {} from the catalogue.", counted(report, "item")));
  }

 private:
  std::string database_;
  std::vector<std::string> items_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> forget_command() { return std::make_unique<Forget>(); }

std::unique_ptr<Command> merge_users_command() { return std::make_unique<MergeUsers>(); }

std::unique_ptr<Command> remove_items_command() { return std::make_unique<RemoveItems>(); }

}  // namespace recsys::cli
