// Runs tests/scenario through the C++ binding.

#include <map>
#include <recsys.hpp>

#include "script.hpp"

namespace {

using scenario::Json;
using scenario::optional;
using scenario::optional_json;
using Ids = std::vector<std::string>;

recsys::Event event_from(const Json& json) {
  return {optional<std::string>(json, "user"),   optional<std::string>(json, "session"),
          optional<std::string>(json, "item"),   optional<std::string>(json, "type"),
          optional<std::string>(json, "text"),   optional_json(json, "context"),
          optional<std::string>(json, "source"), json.value("sequence", uint64_t{0}),
          optional<double>(json, "time"),        optional<double>(json, "value"),
          optional<double>(json, "rating"),      json.value("untimed", false)};
}

recsys::Attributes row_from(const Json& json) { return {json["id"], json["attributes"].dump()}; }

recsys::Request request_from(const Json& json) {
  return {optional<std::string>(json, "user"), optional<std::string>(json, "session"), json.value("history", Ids()),
          json.value("similar_to", Ids()),     optional<Ids>(json, "candidates"),      json.value("exclude", Ids()),
          json.value("count", uint64_t{10}),   json.value("offset", uint64_t{0}),      optional<double>(json, "time"),
          json.value("seed", uint64_t{0}),     optional_json(json, "context"),         optional_json(json, "rules")};
}

template <class T>
std::vector<T> each(const Json& list, T (*convert)(const Json&)) {
  std::vector<T> converted;
  for (const Json& element : list) converted.push_back(convert(element));
  return converted;
}

Json printed(const recsys::Expected<void>& done) {
  done.value();
  return nullptr;
}

Json printed(const recsys::Expected<std::string>& report) { return Json::parse(*report); }

Json printed(recsys::AnswerView answer) {
  Json items = Json::array();
  for (const auto [item, score, source, explanation] : answer) {
    items.push_back({{"item", item}, {"score", score}, {"source", source}});
    if (!explanation.empty()) items.back()["explanation"] = Json::parse(explanation);
  }
  return scenario::answer(items, answer.slot(), answer.model_version(), answer.unknown_ids());
}

Json printed(const recsys::Answers& answers) {
  Json all = Json::array();
  for (const recsys::AnswerView answer : answers) all.push_back(printed(answer));
  return all;
}

Json load(recsys::Import import, const Json& step) {
  for (const Json& batch : step["batches"]) import.append(each(batch, event_from)).value();
  if (!step.contains("abort")) return printed(import.commit());
  import.abort();
  return nullptr;
}

Json rows_of(recsys::Cursor cursor) {
  Json all = Json::array();
  for (Json rows; !(rows = printed(cursor.next(3))).empty();) all.insert(all.end(), rows.begin(), rows.end());
  return all;
}

class Runner {
 public:
  Json run(const Json& step) {
    const std::string call = step["call"];
    recsys::Engine& engine = engines_[step.value("engine", "main")];
    const std::string options = optional_json(step, "options").value_or("{}");
    const std::optional<std::string> path = optional<std::string>(step, "path");
    const std::optional<std::string> slot = optional<std::string>(step, "slot");

    if (call == "version") return recsys::version();
    if (call == "configure") return printed(engine.configure(step["changes"].dump()));
    if (call == "refresh") return printed(engine.refresh());
    if (call == "describe") return printed(engine.describe());
    if (call == "add_events") return *engine.add_events(each(step["events"], event_from));
    if (call == "import") return load(*engine.import_begin(options), step);
    if (call == "put_items") return printed(engine.put_items(each(step["rows"], row_from)));
    if (call == "put_users") return printed(engine.put_users(each(step["rows"], row_from)));
    if (call == "remove_items") return printed(engine.remove_items(step["items"].get<Ids>()));
    if (call == "merge_users") return printed(engine.merge_users(step["users"].get<Ids>(), step["into"]));
    if (call == "forget_users") return printed(engine.forget_users(step["users"].get<Ids>()));
    if (call == "scan") return rows_of(*engine.scan(options));
    if (call == "backup") return printed(engine.backup(*path));
    if (call == "train") {
      const recsys::Flow flow = step.contains("cancel") ? recsys::Flow::cancel : recsys::Flow::proceed;
      return printed(engine.train(options, [=](const recsys::Progress&) { return flow; }));
    }
    if (call == "rollback") return printed(slot ? engine.rollback(*slot) : engine.rollback());
    if (call == "drop_model") return printed(slot ? engine.drop_model(*slot) : engine.drop_model());
    if (call == "export_model" && path) return printed(engine.export_model(*path, options));
    if (call == "import_model")
      return printed(path ? engine.import_model(*path, options) : engine.import_model_bytes(model_, options));
    if (call == "evaluate")
      return printed(step.contains("test") ? engine.evaluate(engines_.at(step["test"]), options)
                                           : engine.evaluate(options));
    if (call == "check_rules") return printed(engine.check_rules(step["rules"].dump()));
    if (call == "recommend") return printed(*engine.recommend(request_from(step["request"])));
    if (call == "predict") return printed(*engine.predict(request_from(step["request"])));
    if (call == "recommend_batch") return printed(*engine.recommend_batch(each(step["requests"], request_from)));
    if (call == "predict_batch") return printed(*engine.predict_batch(each(step["requests"], request_from)));

    if (call == "open") {
      engine = *(path ? recsys::Engine::open(*path, options) : recsys::Engine::open_in_memory(options));
    } else if (call == "close") {
      engine.close();
    } else if (call == "export_model") {
      model_ = *engine.export_model_bytes(options);
    } else {
      throw std::invalid_argument("unknown call " + call);
    }
    return nullptr;
  }

 private:
  std::map<std::string, recsys::Engine> engines_;
  std::string model_;
};

}  // namespace

int main(int argc, char** argv) {
  Runner runner;
  return scenario::play(argc, argv, [&](const Json& step) -> Json {
    try {
      return {{"ok", runner.run(step)}};
    } catch (const recsys::Error& error) {
      return scenario::error_line(static_cast<int>(error.status()), error.key(), error.row(), error.what());
    }
  });
}
