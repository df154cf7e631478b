#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "cli/commands/commands.hpp"
#include "cli/commands/loading.hpp"
#include "cli/engine.hpp"
#include "cli/errors.hpp"
#include "cli/files/export_cells.hpp"
#include "cli/files/export_writer.hpp"
#include "cli/terminal/printable.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

constexpr std::uint64_t kRowsBetweenReports = 1024;

// What an importer must know to read the events as they are meant.
Json meaning_of_events(const Json& description) {
  const Json& settings = description["settings"];
  Json meaning = {{"event_types", Json::object()}};
  for (const auto& [type, count] : description["events_by_type"].items())
    meaning["event_types"][type] = settings["event_types"][type];
  if (description["rating_scale_is_open"] == false) meaning["rating_scale"] = settings["rating_scale"];
  return meaning;
}

// A row of recsys_scan, with its attributes beside its id.
Json flattened(Json&& row, const std::string& id_key) {
  Json flat;
  flat[id_key] = row["id"];
  auto& attributes = row["attributes"].get_ref<Json::object_t&>();
  auto& cells = flat.get_ref<Json::object_t&>();
  cells.reserve(attributes.size() + 2);
  // The keys are distinct, so none needs looking up.
  for (auto& [name, value] : attributes) cells.emplace_back(ExportWriter::key_for(name, id_key), std::move(value));
  if (row.contains("merged")) flat[kExportColumn] = {{"merged", row["merged"]}, {"into", row["id"]}};
  return flat;
}

class Export : public Command {
 public:
  Usage usage() override {
    return {"export",
            "Write the events, items or users as CSV or JSON Lines that \"recsys import\" reads back.",
            {database_argument(database_),
             {"FILE", "", &path_, "A new file; without it, or with -, standard output", true},
             {"--items", "", &items_, "The catalogue, with its attributes"},
             {"--users", "", &users_, "The users, with their attributes"},
             {"--user", "ID", &user_, "Only what is about this user"},
             {"--format", "NAME", &format_, "csv or jsonl (default: jsonl for a FILE that ends so, and otherwise csv)"},
             {"--json", "", &json_, "With --user: all their ids, attributes and events as one JSON object"}},
            {"export shop.db events.csv", "export shop.db products.jsonl --items", "export shop.db --user ada --json"}};
  }

  void run() override {
    check_flags();
    // With one thread, the engine stays as it was opened, so all passes see the same rows.
    const Engine engine = Engine::for_reading(database_, 1);
    Json person = user_ ? engine.first_rows({{"what", "users"}, {"id", *user_}}, 1) : Json();
    if (user_ && person.empty())
      throw DataError(fmt::format("{} holds nothing about the user {}", database_, cite(*user_)));
    const bool has_file = path_.value_or("-") != "-";
    Progress progress;
    ExportWriter writer(has_file ? path_ : std::nullopt);
    if (json_) {
      person[0]["events"] = engine.first_rows({{"user", *user_}}, UINT64_MAX);
      writer.write(person[0]);
      writer.finish();
      return;
    }
    const std::uint64_t rows = write_rows(engine, writer, reporting_to(progress));
    writer.finish();
    if (has_file) fmt::print("Exported {} to {}.\n", count_of(rows, what()), printable(*path_));
  }

 private:
  std::string what() const { return items_ ? "item" : users_ ? "user" : "event"; }

  bool is_csv() const {
    const std::string path = path_.value_or("");
    return format_ ? *format_ == "csv"
                   : !path.ends_with(".jsonl") && !path.ends_with(".ndjson") && !path.ends_with(".json");
  }

  void check_flags() const {
    if (items_ && (users_ || user_)) throw UsageError("--items goes with neither --users nor --user");
    if (format_ && format_ != "csv" && format_ != "jsonl") throw UsageError("--format takes csv or jsonl");
    if (json_ && (!user_ || format_))
      throw UsageError("--json needs --user and no --format; for rows, use --format jsonl");
    if (path_.value_or("").ends_with(".gz")) throw UsageError("export does not compress; pipe its output through gzip");
  }

  // Gives each row as its JSON text. A cursor costs no more for being asked for one at a time.
  void for_each_row(const Engine& engine, const std::function<void(std::string_view)>& visit) const {
    Json options = {{"what", what() + 's'}};
    if (user_) options[users_ ? "id" : "user"] = *user_;
    engine.scan(options, 1, [&](std::string_view list) {
      visit(list.substr(1, list.size() - 2));
      return true;
    });
  }

  void write_header(const Engine& engine, ExportWriter& writer) const {
    std::vector<std::string> columns;
    if (what() == "event") {
      for (const Field field : kFields) columns.emplace_back(name_of(field));
      writer.write_header(columns, columns.size());
      return;
    }
    std::set<std::string, std::less<>> keys;
    for_each_row(engine, [&](std::string_view text) {
      const Json row = flattened(Json::parse(text), what());
      for (const auto& [key, value] : row.items()) keys.insert(key);
    });
    columns.push_back(what());
    std::ranges::copy_if(keys, std::back_inserter(columns),
                         [&](const std::string& key) { return key != what() && key != kExportColumn; });
    writer.write_header(columns, 1);
  }

  std::uint64_t write_rows(const Engine& engine, ExportWriter& writer, const OnProgress& on_progress) const {
    const Json description = engine.describe();
    const double total = description[what() + 's'];
    if (is_csv()) write_header(engine, writer);
    std::uint64_t rows = 0;
    for_each_row(engine, [&, are_events = what() == "event"](std::string_view text) {
      if (rows % kRowsBetweenReports == 0) on_progress("exporting", static_cast<double>(rows) / total);
      const bool is_first = rows++ == 0;
      if (are_events && !is_first) {
        writer.write_event(text);
        return;
      }
      Json row = are_events ? Json::parse(text) : flattened(Json::parse(text), what());
      if (is_first) row.emplace(kExportColumn, are_events ? meaning_of_events(description) : Json::object());
      writer.write(row);
    });
    return rows;
  }

  std::string database_;
  std::optional<std::string> path_;
  std::optional<std::string> user_;
  std::optional<std::string> format_;
  bool items_ = false;
  bool users_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<Export>(); }

}  // namespace recsys::cli
