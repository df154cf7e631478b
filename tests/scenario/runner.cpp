// Runs the scenario through the plain C ABI.

#include <recsys_c.h>

#include <deque>
#include <map>

#include "script.hpp"
#include "support/engine.hpp"

namespace {

using recsys::test::take_json;
using scenario::Json;

/// Calls a function of the ABI, adding its error argument, and throws its failure.
template <class Function, class... Args>
Json call(Function function, Args... args) {
  recsys::test::call([&](recsys_error** error) { return function(args..., error); });
  return nullptr;
}

template <class Function, class... Args>
Json report(Function function, Args... args) {
  char* text = nullptr;
  call(function, args..., &text);
  return take_json(text);
}

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// Turns the JSON of one step into arguments, and keeps what those point to.
class Arguments {
 public:
  /// A string as it is, an object as JSON text, and NULL for what is missing.
  const char* text(const Json& object, const char* key) {
    if (!object.contains(key)) return nullptr;
    const Json& value = object[key];
    return texts_.emplace_back(value.is_string() ? value.get<std::string>() : value.dump()).c_str();
  }

  const std::vector<const char*>& ids(const Json& object, const char* key) {
    std::vector<const char*>& list = lists_.emplace_back();
    for (const Json& id : object.value(key, Json::array())) list.push_back(texts_.emplace_back(id).c_str());
    return list;
  }

  std::vector<recsys_event> events(const Json& list) {
    std::vector<recsys_event> array;
    for (const Json& event : list) {
      array.push_back(
          {.user = text(event, "user"),
           .session = text(event, "session"),
           .item = text(event, "item"),
           .type = text(event, "type"),
           .text = text(event, "text"),
           .context = text(event, "context"),
           .source = text(event, "source"),
           .sequence = event.value("sequence", uint64_t{0}),
           .time = event.value("time", 0.0),
           .value = event.value("value", 0.0),
           .rating = event.value("rating", 0.0),
           .flags = flag(event, "time", RECSYS_EVENT_HAS_TIME) | flag(event, "value", RECSYS_EVENT_HAS_VALUE) |
                    flag(event, "rating", RECSYS_EVENT_HAS_RATING) | flag(event, "untimed", RECSYS_EVENT_UNTIMED)});
    }
    return array;
  }

  recsys_request request(const Json& given) {
    const auto& history = ids(given, "history");
    const auto& similar_to = ids(given, "similar_to");
    const auto& candidates = ids(given, "candidates");
    const auto& exclude = ids(given, "exclude");
    return {.size = sizeof(recsys_request),
            .flags =
                flag(given, "time", RECSYS_REQUEST_HAS_TIME) | flag(given, "candidates", RECSYS_REQUEST_HAS_CANDIDATES),
            .user = text(given, "user"),
            .session = text(given, "session"),
            .history = history.data(),
            .history_count = history.size(),
            .similar_to = similar_to.data(),
            .similar_to_count = similar_to.size(),
            .candidates = candidates.data(),
            .candidates_count = candidates.size(),
            .exclude = exclude.data(),
            .exclude_count = exclude.size(),
            .count = given.value("count", uint64_t{0}),
            .offset = given.value("offset", uint64_t{0}),
            .time = given.value("time", 0.0),
            .seed = given.value("seed", uint64_t{0}),
            .context = text(given, "context"),
            .rules = text(given, "rules")};
  }

 private:
  static uint64_t flag(const Json& object, const char* key, uint64_t bit) { return object.contains(key) ? bit : 0; }

  std::deque<std::string> texts_;
  std::deque<std::vector<const char*>> lists_;
};

Json answers_of(const recsys_result* result) {
  Json answers = Json::array();
  while (const recsys_answer* const answer = recsys_result_answer(result, answers.size())) {
    Json items = Json::array();
    for (uint64_t i = 0; i < answer->count; ++i) {
      const recsys_item& item = *RECSYS_ANSWER_ITEM(answer, i);
      items.push_back(
          {{"item", std::string(item.item, item.item_length)}, {"score", item.score}, {"source", item.source}});
      if (item.explanation != nullptr) items.back()["explanation"] = Json::parse(item.explanation);
    }
    answers.push_back(scenario::answer(items, answer->slot, answer->model_version, answer->unknown_ids));
  }
  return answers;
}

Json import(recsys_engine* engine, const Json& step, Arguments& arguments) {
  recsys_import* begun = nullptr;
  call(recsys_import_begin, engine, arguments.text(step, "options"), &begun);
  Owned<recsys_import> load(begun, recsys_import_abort);
  for (const Json& batch : step["batches"]) {
    const auto events = arguments.events(batch);
    call(recsys_import_append, begun, events.data(), events.size(), sizeof(recsys_event));
  }
  return step.contains("abort") ? Json() : report(recsys_import_commit, load.release());
}

Json scan(recsys_engine* engine, const char* options) {
  recsys_cursor* opened = nullptr;
  call(recsys_scan, engine, options, &opened);
  const Owned<recsys_cursor> cursor(opened, recsys_cursor_free);
  Json all = Json::array();
  for (Json rows; !(rows = report(recsys_cursor_next, opened, 3)).empty();)
    all.insert(all.end(), rows.begin(), rows.end());
  return all;
}

int32_t cancel(const recsys_progress*, void*) { return 1; }

class Runner {
 public:
  Runner() {
    recsys_result* created = nullptr;
    call(recsys_result_create, &created);
    result_.reset(created);
  }

  Json run(const Json& step) {
    Arguments arguments;
    const std::string name = step["call"];
    recsys_engine*& engine = engines_[step.value("engine", "main")];
    const char* const options = arguments.text(step, "options");
    const char* const path = arguments.text(step, "path");

    if (name == "version") return recsys_version();
    if (name == "open") return call(recsys_open, path, options, &engine);
    if (name == "close") {
      recsys_close(std::exchange(engine, nullptr));
      return nullptr;
    }
    if (name == "configure") return call(recsys_configure, engine, arguments.text(step, "changes"));
    if (name == "refresh") return call(recsys_refresh, engine);
    if (name == "describe") return report(recsys_describe, engine);
    if (name == "add_events") {
      const auto events = arguments.events(step["events"]);
      uint64_t skipped = 0;
      call(recsys_add_events, engine, events.data(), events.size(), sizeof(recsys_event), &skipped);
      return skipped;
    }
    if (name == "import") return import(engine, step, arguments);
    if (name == "put_items" || name == "put_users") {
      std::vector<recsys_attributes> rows;
      for (const Json& row : step["rows"])
        rows.push_back({arguments.text(row, "id"), arguments.text(row, "attributes")});
      return call(name == "put_items" ? recsys_put_items : recsys_put_users, engine, rows.data(), rows.size(),
                  sizeof(recsys_attributes));
    }
    const auto& items = arguments.ids(step, "items");
    const auto& users = arguments.ids(step, "users");
    if (name == "remove_items") return report(recsys_remove_items, engine, items.data(), items.size());
    if (name == "merge_users")
      return report(recsys_merge_users, engine, users.data(), users.size(), arguments.text(step, "into"));
    if (name == "forget_users") return report(recsys_forget_users, engine, users.data(), users.size());
    if (name == "scan") return scan(engine, options);
    if (name == "backup") return call(recsys_backup, engine, path);
    if (name == "train")
      return report(recsys_train, engine, options, step.contains("cancel") ? cancel : nullptr, nullptr);
    if (name == "rollback") return report(recsys_rollback, engine, arguments.text(step, "slot"));
    if (name == "drop_model") return call(recsys_drop_model, engine, arguments.text(step, "slot"));
    if (name == "export_model")
      return path != nullptr ? call(recsys_export_model, engine, options, path) : keep_model(engine, options);
    if (name == "import_model") {
      return path != nullptr ? report(recsys_import_model, engine, options, path)
                             : report(recsys_import_model_bytes, engine, options, model_.data(), model_.size());
    }
    if (name == "evaluate") {
      return report(recsys_evaluate, engine, step.contains("test") ? engines_.at(step["test"]) : nullptr, options,
                    nullptr, nullptr);
    }
    if (name == "check_rules") return report(recsys_check_rules, engine, arguments.text(step, "rules"));
    if (name == "recommend" || name == "predict") {
      const recsys_request request = arguments.request(step["request"]);
      call(name == "predict" ? recsys_predict : recsys_recommend, engine, &request, result_.get());
      return answers_of(result_.get()).at(0);
    }
    if (name == "recommend_batch" || name == "predict_batch") {
      std::vector<recsys_request> requests;
      for (const Json& request : step["requests"]) requests.push_back(arguments.request(request));
      call(name == "predict_batch" ? recsys_predict_batch : recsys_recommend_batch, engine, requests.data(),
           requests.size(), sizeof(recsys_request), result_.get());
      return answers_of(result_.get());
    }
    throw std::invalid_argument("unknown call " + name);
  }

 private:
  Json keep_model(recsys_engine* engine, const char* options) {
    char* bytes = nullptr;
    uint64_t size = 0;
    call(recsys_export_model_bytes, engine, options, &bytes, &size);
    model_.assign(Owned<char>(bytes, recsys_string_free).get(), size);
    return nullptr;
  }

  std::map<std::string, recsys_engine*> engines_;
  Owned<recsys_result> result_{nullptr, recsys_result_free};
  std::string model_;
};

}  // namespace

int main(int argc, char** argv) {
  Runner runner;
  return scenario::play(argc, argv, [&](const Json& step) -> Json {
    try {
      return {{"ok", runner.run(step)}};
    } catch (const recsys::test::Failure& failure) {
      return scenario::error_line(failure.status, failure.key, failure.row, failure.what());
    }
  });
}
