// The input's first byte chooses a call, and the rest is its JSON. Trainings are cancelled soon after they start.

#include "target.hpp"

namespace recsys::test {
namespace {

enum Call : uint8_t { kOpen, kConfigure, kTrain, kEvaluate, kImport, kScan, kPut, kContext, kCalls };

int32_t cancel_soon(const recsys_progress* progress, void* reports) {
  return ++*static_cast<int*>(reports) > 60 || progress->seconds > 0.05 ? 1 : 0;
}

/// What a call has stored must not keep the engine from answering, or from describing it.
void use(const Engine& engine) {
  engine.add({{.user = "u", .item = "a", .time = 1}, {.user = "v", .item = "a"}, {.user = "v", .item = "b"}});
  check_answer(engine.recommend({.user = "u"}));
  check_answer(engine.recommend({.similar_to = {"a"}}));
  engine.scan({{"what", "items"}});
}

void make(Call which, const char* json) {
  static const Engine shop = small_shop();
  int reports = 0;
  char* report = nullptr;
  if (which == kOpen) {
    recsys_engine* opened = nullptr;
    call([&](auto error) { return recsys_open(nullptr, json, &opened, error); });
    recsys_close(opened);
  } else if (which == kTrain) {
    call([&](auto error) { return recsys_train(shop.get(), json, cancel_soon, &reports, &report, error); });
    const std::string slot = take_json(report)["slot"];
    check_answer(shop.recommend({.user = "user-1", .rules = Json{{"slot", slot}}.dump()}));
    call([&](auto error) { return recsys_drop_model(shop.get(), slot.c_str(), error); });
  } else if (which == kEvaluate) {
    call([&](auto error) { return recsys_evaluate(shop.get(), nullptr, json, cancel_soon, &reports, &report, error); });
    take_json(report);
  } else if (which == kScan) {
    recsys_cursor* cursor = nullptr;
    call([&](auto error) { return recsys_scan(shop.get(), json, &cursor, error); });
    call([&](auto error) { return recsys_cursor_next(cursor, 3, &report, error); });
    take_json(report);
    recsys_cursor_free(cursor);
  } else if (which == kImport) {
    recsys_import* load = nullptr;
    call([&](auto error) { return recsys_import_begin(shop.get(), json, &load, error); });
    recsys_import_abort(load);
  } else {
    const Engine fresh("", {{"threads", 1}});
    const recsys_attributes row{"a", json};
    if (which == kConfigure) call([&](auto error) { return recsys_configure(fresh.get(), json, error); });
    if (which == kPut) call([&](auto error) { return recsys_put_items(fresh.get(), &row, 1, sizeof row, error); });
    if (which == kContext) fresh.add({{.user = "u", .item = "b", .context = json}});
    if (!is_accepted([&] { use(fresh); })) throw std::logic_error("what was accepted has broken the engine");
  }
}

void read(std::string_view input) {
  const auto which = static_cast<Call>(pop_byte(input) % kCalls);
  is_accepted([&] { make(which, std::string(input).c_str()); });
}

std::vector<std::string> seeds() {
  std::vector<std::string> all;
  const auto add = [&](Call which, const std::string& json) { all.push_back(static_cast<char>(which) + json); };
  add(kOpen, R"({"threads": 2, "memory_limit": 1e9, "durability": "process", "busy_timeout": 0.5, "read_only": false,
                 "create": true, "retrain": {"events": 10, "age": 60, "threads": 1, "budget": 5}})");
  add(kConfigure, R"({"event_types": {"wish": {"weight": 2, "values": "total"}, "view": -1}, "rating_scale": [0, 10],
                      "retain_days": 30, "catalogue": "put", "default_rules": {"seen": {"types": ["wish"]}}, "threads": 1})");
  add(kEvaluate, R"({"models": ["ease"], "split": "time", "from": 1.601e9, "task": "next", "at": [1, 5], "seed": 3,
                     "negatives": 5, "known_only": true, "max_visitors": 9, "samples": 2})");
  add(kEvaluate, R"({"models": [{"model": "mf", "name": "a", "options": {"epochs": 1}}], "split": "random",
                     "share": 0.2, "task": "rating", "budget": 1})");
  add(kEvaluate, R"({"models": ["popular"], "split": "new_users", "negatives": "shown", "rules": {"seen": "allow"}})");
  add(kEvaluate, R"({"models": ["content"], "split": "last", "task": "list", "at": 3})");
  add(kImport, R"({"key": "monday"})");
  add(kScan, R"({"what": "events", "user": "user-1"})");
  add(kScan, R"({"what": "items", "id": "item-1"})");
  for (const Call which : {kPut, kContext}) {
    add(which, R"({"title": "Thé vert 緑茶, 100g!", "price": 2.5, "new": true, "tags": ["a", ""], "gone": null})");
  }
  add(kTrain, R"({"model": "ensemble", "slot": "b", "budget": 1, "options": {"ranker": false, "raters": ["mf"],
                  "members": [{"model": "cdae", "seed": 2, "then": {"epochs": 1}}]}})");
  const Json models = Engine().describe()["models"];
  for (const auto& [name, model] : models.items()) {
    Json options = Json::object();
    for (const auto& [option, declared] : model["options"].items()) options[option] = declared["default"];
    if (options.contains("epochs")) options["epochs"] = 1;
    add(kTrain, Json{{"model", name}, {"options", options}, {"seed", 1}}.dump());
  }
  return all;
}

}  // namespace

const Target kOptionsTarget{read, seeds};

}  // namespace recsys::test
