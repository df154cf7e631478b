// Every feature, through the C ABI, on a shop that is unlike the data that anything was tuned on: long ids, sessions,
// ratings and reviews together, and a few users with a hundredth of all events each.

#include <fmt/core.h>

#include <filesystem>

#include "base/random.hpp"
#include "driver.hpp"

namespace recsys::bench {
namespace {

constexpr size_t kHeavyUsers = 3;
constexpr size_t kTastes = 37;
constexpr size_t kAskers = 100;

std::vector<std::string> long_ids(std::string_view prefix, size_t count, Random& random) {
  std::vector<std::string> ids(count);
  for (std::string& id : ids) id = fmt::format("{}/{:016x}-{:016x}", prefix, random.bits(), random.bits());
  return ids;
}

struct OddShop {
  explicit OddShop(size_t size)
      : users(long_ids("customers", size / 25, random)),
        sessions(long_ids("visits", 4 * users.size(), random)),
        items(long_ids("catalogue/products", size / 50, random)) {
    for (size_t i = 0; i < size; ++i) add_event(i, size);
    for (size_t item = 0; item < items.size(); ++item) {
      const Json attributes{{"title", words(item % kTastes, 4)},
                            {"brand", fmt::format("b{}", random.below(200))},
                            {"price", random.below(100)}};
      rows.push_back({items[item].c_str(), texts.emplace_back(attributes.dump()).c_str()});
    }
    for (size_t user = kHeavyUsers; askers.size() < kAskers; ++user) askers.push_back(users[user].c_str());
  }

  std::string words(size_t taste, size_t count) {
    std::string text;
    while (count-- > 0) text += fmt::format("w{}{}", 20 * taste + random.below(60), count % 8 == 0 ? ". " : " ");
    return text;
  }

  void add_event(size_t i, size_t size) {
    const size_t user = random.below(100) < kHeavyUsers ? random.below(kHeavyUsers) : random.below(users.size());
    const bool is_to_taste = user >= kHeavyUsers && random.below(4) != 0;
    const size_t taste = is_to_taste ? user % kTastes : random.below(kTastes);
    const size_t shelves = items.size() / kTastes;
    const auto shelf = static_cast<size_t>(std::pow(random.uniform(), 2) * shelves);
    recsys_event event{.user = users[user].c_str(),
                       .session = sessions[4 * user + 4 * i / size].c_str(),
                       .item = items[shelf * kTastes + taste].c_str(),
                       .time = 1.6e9 + 3e7 * i / size};
    if (random.below(3) == 0) event.rating = (is_to_taste ? 3 : 1) + random.below(3);
    if (event.rating != 0 && random.below(10) == 0) event.text = texts.emplace_back(words(taste, 24)).c_str();
    events.push_back(event);
  }

  Random random{77};
  std::vector<std::string> users, sessions, items;
  std::deque<std::string> texts;
  std::vector<recsys_event> events;
  std::vector<recsys_attributes> rows;
  std::vector<const char*> askers;
};

template <class Work>
double once(Work work) {
  return best_seconds(work, 1);
}

Json described(const Engine& engine) {
  char* text = nullptr;
  call(recsys_describe, engine.get(), &text);
  const std::unique_ptr<char, void (*)(char*)> owned(text, recsys_string_free);
  return Json::parse(text);
}

/// One pass over the data, where a model makes passes.
Json brief_recipe(const std::string& model, const Json& declared, const Json& arguments) {
  Json options = Json::object();
  const Json brief{{"epochs", 1}, {"sweeps", 2}, {"ranker_steps", 50}, {"max_items", 2000}};
  for (const auto& [name, value] : brief.items()) {
    if (declared.contains(name)) options[name] = value;
  }
  if (model == "als") options["factors"] = arguments.at("factors");
  return {{"recipe", {{"model", model}, {"options", options}}}};
}

Json time_model(const Engine& engine, const OddShop& shop, const Json& recipe, bool predicts) {
  Json figures{{"train", once([&] { fit(engine, recipe); })}};
  size_t turn = 0;
  const char* item = nullptr;
  const auto another_item = [&] { return &(item = shop.events[turn++ % shop.events.size()].item); };
  const auto click = [&](recsys_request& request, size_t) {
    request.history = another_item();
    request.history_count = 1;
  };
  const std::array heavy{shop.users[0].c_str(), shop.users[1].c_str()};
  figures["query"] = seconds_per_query(engine, shop.askers, [](recsys_request&, size_t) {});
  figures["after a click"] = seconds_per_query(engine, shop.askers, click);
  figures["heavy user"] = seconds_per_query(engine, heavy, click);
  figures["similar"] = seconds_per_query(engine, shop.askers, [&](recsys_request& request, size_t) {
    request = {.size = sizeof request, .similar_to = another_item(), .similar_to_count = 1};
  });
  figures["explain"] = seconds_per_query(engine, std::span(shop.askers).first(3), [](recsys_request& request, size_t) {
    request.rules = R"({"explain": true})";
  });
  if (!predicts) return figures;
  const Result result = new_result();
  figures["predict"] =
      best_seconds([&] {
        for (const char* user : shop.askers) {
          const recsys_request request{
              .size = sizeof request, .user = user, .candidates = another_item(), .candidates_count = 1};
          call(recsys_predict, engine.get(), &request, result.get());
        }
      }) /
      kAskers;
  return figures;
}

void scan_all(const Engine& engine, const char* options) {
  recsys_cursor* cursor = nullptr;
  call(recsys_scan, engine.get(), options, &cursor);
  for (bool is_done = false; !is_done;) {
    char* rows = nullptr;
    call(recsys_cursor_next, cursor, 1000, &rows);
    is_done = std::string_view(rows) == "[]";
    recsys_string_free(rows);
  }
  recsys_cursor_free(cursor);
}

}  // namespace

Json sweep_models(const Json& arguments) {
  const OddShop shop(arguments.at("events"));
  const Engine engine = open(nullptr, arguments);
  add(engine, shop.events);
  call(recsys_put_items, engine.get(), shop.rows.data(), shop.rows.size(), sizeof shop.rows[0]);
  const Json models = described(engine)["models"];
  const Json wanted = arguments.value("models", Json::array());
  Json figures;
  for (const auto& [name, model] : models.items()) {
    if (wanted.empty() ? name == "auto" : std::count(wanted.begin(), wanted.end(), name) == 0) continue;
    figures[name] =
        time_model(engine, shop, brief_recipe(name, model["options"], arguments), model["predicts_ratings"]);
  }
  return figures;
}

Json sweep_calls(const Json& arguments) {
  const OddShop shop(arguments.at("events"));
  const std::filesystem::path folder = arguments.at("folder").get<std::string>();
  const std::string path = folder / "shop.db";
  const std::string model_path = folder / "model.safetensors";
  const Json recipe = brief_recipe("als", {{"epochs", 0}}, arguments);
  Engine engine = open(path.c_str(), arguments);
  const auto put = [&](size_t count) {
    call(recsys_put_items, engine.get(), shop.rows.data(), count, sizeof shop.rows[0]);
  };
  const auto forget = [&](size_t first, size_t count) {
    call(recsys_forget_users, engine.get(), &shop.askers[first], count, nullptr);
  };

  Json figures = Json::array();
  const auto time = [&](const char* name, auto work) { figures.push_back({name, once(work)}); };
  time("import all events", [&] {
    recsys_import* load = nullptr;
    call(recsys_import_begin, engine.get(), nullptr, &load);
    call(recsys_import_append, load, shop.events.data(), shop.events.size(), sizeof(recsys_event));
    call(recsys_import_commit, load, nullptr);
  });
  time("put all items", [&] { put(shop.rows.size()); });
  time("add one event, durably", [&] { add(engine, std::span(shop.events).last(1)); });
  time("put one item, durably", [&] { put(1); });
  fit(engine, recipe);
  time("close", [&] { engine.reset(); });
  time("open", [&] { engine = open(path.c_str(), arguments); });
  time("describe", [&] { described(engine); });
  time("scan all events", [&] { scan_all(engine, R"({"what": "events"})"); });
  time("scan all items", [&] { scan_all(engine, R"({"what": "items"})"); });
  time("evaluate als", [&] {
    call(recsys_evaluate, engine.get(), nullptr, Json{{"models", Json::array({recipe["recipe"]})}}.dump().c_str(),
         nullptr, nullptr, nullptr);
  });
  time("export the model", [&] { call(recsys_export_model, engine.get(), nullptr, model_path.c_str()); });
  time("import the model",
       [&] { call(recsys_import_model, open(nullptr, arguments).get(), nullptr, model_path.c_str(), nullptr); });
  time("back up", [&] { call(recsys_backup, engine.get(), (folder / "copy.db").c_str()); });
  time("remove an item", [&] { call(recsys_remove_items, engine.get(), &shop.rows[0].id, 1, nullptr); });
  time("merge two users", [&] { call(recsys_merge_users, engine.get(), &shop.askers[1], 1, shop.askers[2], nullptr); });
  time("forget a user", [&] { forget(0, 1); });
  time("forget 90 users", [&] { forget(10, 90); });
  return {{"calls", figures}};
}

}  // namespace recsys::bench
