#include "support/engine.hpp"

#include <deque>

namespace recsys::test {
namespace {

using Result = std::unique_ptr<recsys_result, void (*)(recsys_result*)>;

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

/// Requests, with the pointer arrays that they point into.
class Requests {
 public:
  void add(const Ask& ask) {
    recsys_request& request = requests.emplace_back(recsys_request{.size = sizeof(recsys_request)});
    request.flags = (ask.time ? RECSYS_REQUEST_HAS_TIME : 0) | (ask.candidates ? RECSYS_REQUEST_HAS_CANDIDATES : 0);
    request.user = or_null(ask.user);
    request.session = or_null(ask.session);
    request.history = list(ask.history, request.history_count);
    request.similar_to = list(ask.similar_to, request.similar_to_count);
    if (ask.candidates) request.candidates = list(*ask.candidates, request.candidates_count);
    request.exclude = list(ask.exclude, request.exclude_count);
    request.count = ask.count;
    request.offset = ask.offset;
    request.time = ask.time.value_or(0);
    request.rules = or_null(ask.rules);
    request.seed = ask.seed;
    request.context = or_null(ask.context);
  }

  std::vector<recsys_request> requests;

 private:
  const char* const* list(const Ids& ids, uint64_t& count) {
    auto& pointers = lists_.emplace_back();
    for (const std::string& id : ids) pointers.push_back(id.c_str());
    count = ids.size();
    return pointers.data();
  }

  std::deque<std::vector<const char*>> lists_;
};

Result new_result() {
  recsys_result* result = nullptr;
  call([&](auto error) { return recsys_result_create(&result, error); });
  return {result, recsys_result_free};
}

Answer read_answer(const Result& result, uint64_t index) {
  const recsys_answer* const given = recsys_result_answer(result.get(), index);
  Answer answer{.slot = given->slot, .model_version = given->model_version, .unknown_ids = given->unknown_ids};
  for (uint64_t i = 0; i < given->count; ++i) {
    const recsys_item& item = *RECSYS_ANSWER_ITEM(given, i);
    answer.items.emplace_back(item.item, item.item_length);
    answer.scores.push_back(item.score);
    answer.sources.emplace_back(item.source);
    if (item.explanation != nullptr) answer.explanations.push_back(Json::parse(item.explanation));
  }
  return answer;
}

Answer ask_one(decltype(recsys_recommend) query, recsys_engine* engine, const Ask& ask) {
  Requests one;
  one.add(ask);
  const Result result = new_result();
  call([&](auto error) { return query(engine, one.requests.data(), result.get(), error); });
  return read_answer(result, 0);
}

void put(decltype(recsys_put_items) write, recsys_engine* engine, const Json& rows) {
  std::deque<std::string> strings;
  std::vector<recsys_attributes> array;
  for (const auto& [id, attributes] : rows.items()) {
    array.push_back({strings.emplace_back(id).c_str(), strings.emplace_back(attributes.dump()).c_str()});
  }
  call([&](auto error) { return write(engine, array.data(), array.size(), sizeof(recsys_attributes), error); });
}

std::vector<const char*> pointers_to(const Ids& ids) {
  std::vector<const char*> pointers;
  for (const std::string& id : ids) pointers.push_back(id.c_str());
  return pointers;
}

/// Runs a call whose last arguments are a report and an error.
template <class Function, class... Args>
Json report_of(Function function, Args... args) {
  char* report = nullptr;
  call([&](auto error) { return function(args..., &report, error); });
  return take_json(report);
}

int32_t relay(const recsys_progress* state, void* listener) {
  return (*static_cast<const Engine::Progress*>(listener))(*state) ? 1 : 0;
}

}  // namespace

void call(const std::function<recsys_status(recsys_error**)>& function) {
  recsys_error* error = nullptr;
  const recsys_status status = function(&error);
  if (status == RECSYS_OK && error == nullptr) return;
  Failure failure(recsys_error_message(error));
  failure.status = status == recsys_error_status(error) ? status : RECSYS_INTERNAL;
  failure.key = recsys_error_key(error);
  failure.row = recsys_error_row(error);
  recsys_error_free(error);
  throw std::move(failure);
}

std::vector<recsys_event> to_abi(const Events& events) {
  std::vector<recsys_event> array;
  array.reserve(events.size());
  for (const Event& event : events) {
    array.push_back({or_null(event.user), or_null(event.session), or_null(event.item), or_null(event.type),
                     or_null(event.text), or_null(event.context), or_null(event.source), event.sequence,
                     event.time.value_or(0), event.value.value_or(0), event.rating.value_or(0),
                     (event.time ? RECSYS_EVENT_HAS_TIME : 0) | (event.value ? RECSYS_EVENT_HAS_VALUE : 0) |
                         (event.rating ? RECSYS_EVENT_HAS_RATING : 0)});
  }
  return array;
}

std::ostream& operator<<(std::ostream& out, const Answer& answer) {
  return out << Json{answer.items, answer.scores,        answer.sources,
                     answer.slot,  answer.model_version, answer.unknown_ids};
}

Json take_json(char* text) {
  const std::unique_ptr<char, void (*)(char*)> owned(text, recsys_string_free);
  return Json::parse(text);
}

Engine::Engine(const std::string& path, const Json& options) {
  recsys_engine* opened = nullptr;
  call([&](auto error) { return recsys_open(or_null(path), options.dump().c_str(), &opened, error); });
  engine_.reset(opened);
}

uint64_t Engine::add(const Events& events) const {
  const auto array = to_abi(events);
  uint64_t skipped = 0;
  call([&](auto error) {
    return recsys_add_events(get(), array.data(), array.size(), sizeof array[0], &skipped, error);
  });
  return skipped;
}

Json Engine::import(const Events& events, const Json& options) const {
  recsys_import* begun = nullptr;
  call([&](auto error) { return recsys_import_begin(get(), options.dump().c_str(), &begun, error); });
  std::unique_ptr<recsys_import, void (*)(recsys_import*)> load(begun, recsys_import_abort);
  const auto array = to_abi(events);
  call([&](auto error) { return recsys_import_append(begun, array.data(), array.size(), sizeof array[0], error); });
  char* report = nullptr;
  call([&](auto error) { return recsys_import_commit(load.release(), &report, error); });
  return take_json(report);
}

void Engine::put_items(const Json& rows) const { put(recsys_put_items, get(), rows); }

void Engine::put_users(const Json& rows) const { put(recsys_put_users, get(), rows); }

Json Engine::remove_items(const Ids& items) const {
  return report_of(recsys_remove_items, get(), pointers_to(items).data(), items.size());
}

Json Engine::merge(const Ids& users, const std::string& into) const {
  return report_of(recsys_merge_users, get(), pointers_to(users).data(), users.size(), into.c_str());
}

Json Engine::forget(const Ids& users) const {
  return report_of(recsys_forget_users, get(), pointers_to(users).data(), users.size());
}

void Engine::backup(const std::string& path) const {
  call([&](auto error) { return recsys_backup(get(), path.c_str(), error); });
}

std::string Engine::export_model(const Json& options) const {
  char* bytes = nullptr;
  uint64_t size = 0;
  call([&](auto error) { return recsys_export_model_bytes(get(), options.dump().c_str(), &bytes, &size, error); });
  return {std::unique_ptr<char, void (*)(char*)>(bytes, recsys_string_free).get(), size};
}

Json Engine::import_model(const std::string& bytes, const Json& options) const {
  return report_of(recsys_import_model_bytes, get(), options.dump().c_str(), bytes.data(), bytes.size());
}

void Engine::configure(const Json& changes) const {
  call([&](auto error) { return recsys_configure(get(), changes.dump().c_str(), error); });
}

void Engine::refresh() const {
  call([&](auto error) { return recsys_refresh(get(), error); });
}

Json Engine::train(const Json& options, const Progress& progress) const {
  char* report = nullptr;
  call([&](auto error) {
    return recsys_train(get(), options.dump().c_str(), progress ? relay : nullptr, const_cast<Progress*>(&progress),
                        &report, error);
  });
  return take_json(report);
}

Json Engine::evaluate(const Json& options, const Engine* test, const Progress& progress) const {
  char* report = nullptr;
  call([&](auto error) {
    return recsys_evaluate(get(), test != nullptr ? test->get() : nullptr, options.dump().c_str(),
                           progress ? relay : nullptr, const_cast<Progress*>(&progress), &report, error);
  });
  return take_json(report);
}

Answer Engine::recommend(const Ask& ask) const { return ask_one(recsys_recommend, get(), ask); }

Answer Engine::predict(const Ask& ask) const { return ask_one(recsys_predict, get(), ask); }

std::vector<Answer> Engine::recommend_batch(const std::vector<Ask>& asks) const {
  Requests all;
  for (const Ask& ask : asks) all.add(ask);
  const Result result = new_result();
  call([&](auto error) {
    return recsys_recommend_batch(get(), all.requests.data(), asks.size(), sizeof(recsys_request), result.get(), error);
  });
  std::vector<Answer> answers;
  answers.reserve(asks.size());
  for (size_t i = 0; i < asks.size(); ++i) answers.push_back(read_answer(result, i));
  return answers;
}

Json Engine::check_rules(const Json& rules) const {
  char* report = nullptr;
  call([&](auto error) { return recsys_check_rules(get(), rules.dump().c_str(), &report, error); });
  return take_json(report);
}

Json Engine::describe() const {
  char* description = nullptr;
  call([&](auto error) { return recsys_describe(get(), &description, error); });
  return take_json(description);
}

Json Engine::scan(const Json& options) const {
  recsys_cursor* opened = nullptr;
  call([&](auto error) { return recsys_scan(get(), options.dump().c_str(), &opened, error); });
  const std::unique_ptr<recsys_cursor, void (*)(recsys_cursor*)> cursor(opened, recsys_cursor_free);
  Json all = Json::array();
  for (;;) {
    char* text = nullptr;
    call([&](auto error) { return recsys_cursor_next(opened, 7, &text, error); });
    const Json rows = take_json(text);
    if (rows.empty()) return all;
    all.insert(all.end(), rows.begin(), rows.end());
  }
}

}  // namespace recsys::test
