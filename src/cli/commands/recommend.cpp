#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/engine.hpp"
#include "cli/errors.hpp"
#include "cli/queries.hpp"
#include "cli/terminal/table.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

enum class Syntax {
  kText,
  kValue,        // JSON, or a bare word
  kWords,        // separated by commas
  kItems,        // separated by commas, or each with a flag of its own
  kAssignments,  // KEY=VALUE, each with a flag of its own
};

// A key of a query, as a flag.
struct QueryFlag {
  const char* key;
  const char* names;
  const char* value_name;
  Syntax syntax;
  const char* help;
};

constexpr auto kQueryFlags = std::to_array<QueryFlag>({
    {"user", "--user", "ID", Syntax::kText, "Who asks"},
    {"session", "--session", "ID", Syntax::kText, "The visit that asks"},
    {"history", "--history", "ITEMS", Syntax::kItems, "Items just viewed, oldest first; they are not stored"},
    {"similar_to", "--similar-to", "ITEMS", Syntax::kItems, "Find neighbours of these items"},
    {"candidates", "--candidates", "ITEMS", Syntax::kItems, "Rank only these"},
    {"exclude", "--exclude", "ITEMS", Syntax::kItems, "Never return these"},
    {"predict", "--predict", "ITEMS", Syntax::kItems, "Predict the ratings of these items, in place of a list"},
    {"count", "-n,--count", "N", Syntax::kValue, "How many items (default: 10)"},
    {"offset", "--offset", "N", Syntax::kValue, "How many to skip first"},
    {"time", "--time", "TIME", Syntax::kValue, "The moment to score for, in Unix seconds or as an ISO date"},
    {"context", "--context", "JSON", Syntax::kValue, "Attributes of the moment, for models that use them"},
    {"seed", "--seed", "N", Syntax::kValue, "For rules that draw at random"},
    {"slot", "--slot", "NAME", Syntax::kText, "Which model answers"},
    {"seen", "--seen", "RULE", Syntax::kValue,
     R"(exclude or allow the history's items, or {"types": [...], "days": N})"},
    {"sources", "--sources", "NAMES", Syntax::kWords, "Which of model, neighbours, content and trending may answer"},
    {"relation", "--relation", "NAME", Syntax::kText, "With --similar-to: alike, or together"},
    {"filter", "--filter", "JSON", Syntax::kValue, R"(Only items whose attributes pass, as {"price": {"$lt": 20}})"},
    {"boost", "--boost", "JSON", Syntax::kValue, R"(Move items up or down, as {"filter": {...}, "weight": 2})"},
    {"limit_per", "--limit-per", "ATTRIBUTE=N", Syntax::kAssignments, "At most N items of each value; repeatable"},
    {"diversity", "--diversity", "0..1", Syntax::kValue, "How much likeness to earlier items counts against one"},
    {"explore", "--explore", "0..1", Syntax::kValue, "The share of places for little-shown items"},
    {"explain", "--explain-with", "SLOT", Syntax::kText, "As --explain, with the reasons of this slot's model"},
});

// A comma separates ids, unless the whole text is an id, such as "Matrix, The".
std::vector<std::string> item_list(const Engine& engine, const std::vector<std::string>& values) {
  std::vector<std::string> items;
  for (const std::string& value : values) {
    const bool is_one_id =
        value.find(',') == std::string::npos ||
        (value.size() <= RECSYS_MAX_ID_BYTES && !engine.first_rows({{"what", "items"}, {"id", value}}, 1).empty());
    std::ranges::copy(is_one_id ? std::vector{value} : split(value, ','), std::back_inserter(items));
  }
  return items;
}

Json value_of(const QueryFlag& flag, const std::vector<std::string>& values, const Engine& engine) {
  if (flag.syntax == Syntax::kItems) return item_list(engine, values);
  if (flag.syntax == Syntax::kAssignments && !values[0].starts_with('{')) {
    Json object;
    for (const std::string& value : values) apply_assignment(object, value);
    return object;
  }
  if (values.size() > 1) throw UsageError(fmt::format("{} can be given only once", flag.names));
  if (flag.syntax == Syntax::kWords) return split(values[0], ',');
  return flag.syntax == Syntax::kText ? Json(values[0]) : parse_typed_value(values[0]);
}

std::vector<std::string> reasons_in(const Engine& engine, const Json& explanation) {
  std::vector<std::string> reasons;
  const auto percent = [](const Json& reason) { return 100 * reason.at("weight").get<double>(); };
  for (const Json& cause : explanation.value("because", Json())) {
    const std::string item = cause.at("item");
    const std::string title = engine.title_of(item);
    reasons.push_back(fmt::format("because of {} ({:.0f}%)", title.empty() ? item : title, percent(cause)));
  }
  for (const Json& boost : explanation.value("boosts", Json())) {
    reasons.push_back(fmt::format("{}: weight {}", cell_text(boost.at("name")), boost.at("weight").get<double>()));
  }
  for (const Json& aspect : explanation.value("aspects", Json())) {
    const std::vector<std::string> words = aspect.at("words");
    reasons.push_back(fmt::format("aspect {} ({:.0f}%)", fmt::join(words, " "), percent(aspect)));
  }
  if (explanation.contains("text")) reasons.push_back("generated: " + cell_text(explanation["text"]));
  return reasons;
}

// Each reason is a row below its item's, in the last of `columns`.
void add_reasons(const Engine& engine, const recsys_item& item, std::size_t columns,
                 std::vector<std::vector<std::string>>& rows) {
  if (item.explanation == nullptr) return;
  for (const std::string& reason : reasons_in(engine, parse_json(item.explanation))) {
    rows.emplace_back(columns).back() = "  " + reason;
  }
}

void print_rows(const std::vector<std::vector<std::string>>& rows) {
  Table table;
  for (const auto& row : rows) table.add(row);
  table.print();
  std::fflush(stdout);
}

void print_answer(const Engine& engine, const recsys_answer& answer, std::uint64_t first_rank) {
  std::vector<std::vector<std::string>> rows = {{"rank", "item", "score", "source", ""}};
  for (std::uint64_t i = 0; i < answer.count; ++i) {
    const recsys_item& item = item_at(answer, i);
    rows.push_back({std::to_string(first_rank + i), item.item, fmt::format("{:.4g}", item.score), item.source,
                    engine.title_of(item.item)});
    if (!rows.back().back().empty()) rows.front().back() = "title";
    add_reasons(engine, item, rows.front().size(), rows);
  }
  print_rows(rows);
  if (answer.unknown_ids > 0) fmt::print(stderr, "recsys: ignored {}\n", count_of(answer.unknown_ids, "unknown id"));
}

void print_ratings(const Engine& engine, const recsys_answer& answer) {
  std::vector<std::vector<std::string>> rows = {{"item", "rating", ""}};
  for (std::uint64_t i = 0; i < answer.count; ++i) {
    const recsys_item& item = item_at(answer, i);
    rows.push_back({item.item, fmt::format("{:.2f}", item.score), engine.title_of(item.item)});
    add_reasons(engine, item, rows.front().size(), rows);
  }
  print_rows(rows);
  if (answer.unknown_ids > 0) {
    fmt::print(stderr, "recsys: took {} for the average user or item\n", count_of(answer.unknown_ids, "unknown id"));
  }
}

class Recommend : public Command {
 public:
  Usage usage() override {
    std::vector<Argument> arguments = {database_argument(database_)};
    for (std::size_t i = 0; i < kQueryFlags.size(); ++i) {
      arguments.push_back({kQueryFlags[i].names, kQueryFlags[i].value_name, &values_[i], kQueryFlags[i].help});
    }
    arguments.push_back({"--explain", "", &explain_, "Give the reasons for each item"});
    arguments.push_back({"--rules", "JSON", &rules_, "Any rules as one object; the flags above win over it"});
    arguments.push_back(json_argument(json_));
    return {"recommend",
            "Answer one query, trained or not, for known and unknown users alike.",
            arguments,
            {"recommend shop.db --user ada -n 5", "recommend shop.db --similar-to teapot",
             "recommend shop.db --user ada --predict teapot",
             R"(recommend shop.db --user ada --filter '{"price": {"$lt": 20}}' --limit-per brand=2 --explain)",
             "recommend shop.db --history kettle,teapot --exclude mug --json"}};
  }

  void run() override {
    Json query = parse_typed_value(rules_);
    if (!query.is_object()) throw UsageError("--rules takes a JSON object");
    if (explain_) query["explain"] = true;
    const Engine engine = Engine::for_reading(database_, 1);
    for (std::size_t i = 0; i < kQueryFlags.size(); ++i) {
      if (!values_[i].empty()) query[kQueryFlags[i].key] = value_of(kQueryFlags[i], values_[i], engine);
    }
    Json& to_rate = query["predict"];
    if (to_rate.is_array() && to_rate.size() == 1) to_rate = Json(to_rate[0]);

    Queries queries;
    queries.add(query);
    queries.ask(engine);
    if (json_) {
      std::string line;
      queries.append_answer(line, 0);
      fmt::print("{}", line);
    } else if (!to_rate.is_null()) {
      print_ratings(engine, queries.answer(0));
    } else {
      print_answer(engine, queries.answer(0),
                   1 + (query["offset"].is_null() ? 0 : query["offset"].get<std::uint64_t>()));
    }
  }

 private:
  std::string database_;
  std::array<std::vector<std::string>, kQueryFlags.size()> values_;
  std::string rules_ = "{}";
  bool explain_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> recommend_command() { return std::make_unique<Recommend>(); }

}  // namespace recsys::cli
