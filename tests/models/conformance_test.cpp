// What every row of the model table must do. A new model is tested here with no change to this file.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "models/table.hpp"
#include "support/scratch.hpp"
#include "support/shop.hpp"
#include "support/stored_weights.hpp"

namespace recsys::test {
namespace {

const Shop kShop;

/// Runs `test` as a subcase for each model, so that `-sc=NAME` picks one.
void for_each_model(const std::function<void(const models::Kind&, const Json& recipe)>& test) {
  for (const models::Kind& kind : models::all_kinds()) {
    if (kind.train == nullptr) continue;  // auto has tests of its own.
    SUBCASE(std::string(kind.name).c_str()) { test(kind, {{"model", kind.name}}); }
  }
}

bool is_personal(const models::Kind& kind) { return kind.name != "popular"; }

/// A ranker sees a candidate beside the others, and sees the events' times and counts as they stand.
bool has_ranker(const models::Kind& kind) { return Options(kind.options).declares("ranker"); }

Engine shop_engine(const std::string& path = "", const Json& options = Json::object()) {
  static const Events events = kShop.events();
  Engine engine(path, options);
  engine.add(events);
  engine.put_items(kShop.item_attributes());
  engine.put_users(kShop.user_attributes());
  engine.put_users({{"newcomer", {{"club", "club1"}}}});
  return engine;
}

/// The answers to queries of every sort, less the model's version.
std::vector<Answer> probe(const Engine& engine, const models::Kind& kind) {
  std::vector<Ask> asks{{.history = {Shop::item(1), Shop::item(5), Shop::item(9)}},
                        {.similar_to = {Shop::item(2)}},
                        {.user = Shop::user(3), .history = {Shop::item(0)}},
                        {.user = Shop::user(4), .candidates = Ids{Shop::item(7), Shop::item(8), Shop::item(40)}},
                        {.user = "newcomer"},
                        {}};
  for (size_t k = 0; k < 6; ++k) asks.push_back({.user = Shop::user(k)});
  std::vector<Answer> answers = engine.recommend_batch(asks);
  asks[3].rules = R"({"explain": true})";
  if (kind.predicts_ratings) answers.push_back(engine.predict(asks[3]));
  for (Answer& answer : answers) answer.model_version = 0;
  return answers;
}

/// Values other than `used` that the option allows, the most telling first.
std::vector<Json> other_values(const Option& option, const Json& used) {
  std::vector<Json> values(option.choices.begin(), option.choices.end());
  if (used.is_boolean()) values.emplace_back(!used.get<bool>());
  if (used.is_string() && option.choices.empty()) {
    values.emplace_back(option.name == "attributes" ? "price,weight" : Shop::part(0, 0));
  }
  if (used.is_array()) values = {Json::array({"mf"})};
  if (used.is_number()) {
    const double number = used;
    const double nudged = number == 0 ? std::min(1.0, option.max / 2) : number / 2;
    for (const double value : {nudged, number / 16, option.min, 2 * number}) {
      const double allowed = std::clamp(value, option.min, option.max);
      values.push_back(used.is_number_float() ? Json(allowed) : Json(static_cast<int64_t>(std::ceil(allowed))));
    }
  }
  std::erase(values, used);
  return values;
}

}  // namespace

TEST_SUITE("conformance") {
  TEST_CASE("a model learns the planted tastes, for known users, strangers and similar items") {
    for_each_model([](const models::Kind& kind, const Json& recipe) {
      const Engine engine = shop_engine();
      engine.train(recipe);
      double known = 0;
      double strangers = 0;
      double similar = 0;
      constexpr size_t kAsked = 20;
      for (size_t k = 0; k < kAsked; ++k) {
        const size_t aisle = k % kShop.aisles;
        const std::string stranger = "stranger-" + std::to_string(k);
        for (size_t shelf = 0; shelf < 8; ++shelf) {
          engine.add({{.user = stranger, .item = Shop::item(k + shelf * kShop.aisles), .rating = 5}});
        }
        for (const std::string& user : {Shop::user(k), stranger}) {
          const Answer answer = engine.recommend({.user = user, .count = 5});
          REQUIRE(answer.sources == Ids(5, std::string(kind.name)));
          CHECK(std::ranges::is_sorted(answer.scores, std::greater()));
          (user == stranger ? strangers : known) += kShop.share_in(aisle, answer.items) / kAsked;
        }
        similar += kShop.share_in(aisle, engine.recommend({.similar_to = {Shop::item(k)}, .count = 5}).items) / kAsked;
      }
      // Chance is 0.25.
      CHECK(known > (is_personal(kind) ? 0.8 : 0));
      CHECK(strangers > (is_personal(kind) ? 0.7 : 0));
      CHECK(similar > 0.7);
    });
  }

  TEST_CASE("a new event changes the next answer, as if it had been given as history") {
    for_each_model([](const models::Kind& kind, const Json& recipe) {
      const Engine engine = shop_engine();
      engine.train(recipe);
      const Ask ask{.user = Shop::user(0), .rules = is_personal(kind) ? R"({"seen": "allow"})" : ""};
      for (size_t round = 0; round < 2; ++round) {
        const Answer before = engine.recommend(ask);
        const std::string item = is_personal(kind) ? Shop::item((9 + round) * kShop.aisles) : before.items[0];
        if (kind.predicts_ratings || has_ranker(kind)) {
          engine.add({{.user = ask.user, .item = item, .rating = 5}});
        } else {
          const Answer with_history = engine.recommend({.user = ask.user, .history = {item}, .rules = ask.rules});
          engine.add({{.user = ask.user, .item = item}});
          CHECK(engine.recommend(ask).items == with_history.items);
        }
        const Answer after = engine.recommend(ask);
        CHECK(after.scores != before.scores);
        CHECK(engine.recommend(ask) == after);
      }
    });
  }

  TEST_CASE("a list is full, distinct and stable across pages, and candidates keep their order in it") {
    for_each_model([](const models::Kind& kind, const Json& recipe) {
      const Engine engine = shop_engine();
      engine.train(recipe);
      engine.put_items({{"put-after-training", Json::object()}});
      for (Ask ask : {Ask{.user = Shop::user(1)}, Ask{.user = "nobody"}, Ask{.history = {"put-after-training"}}}) {
        ask.rules = R"({"seen": "allow"})";
        ask.count = 1000;
        const Ids whole = engine.recommend(ask).items;
        CHECK(whole.size() == kShop.items + 1);
        CHECK(std::set(whole.begin(), whole.end()).size() == whole.size());

        Ids paged;
        for (ask.count = 25; ask.offset < whole.size(); ask.offset += ask.count) {
          std::ranges::copy(engine.recommend(ask).items, std::back_inserter(paged));
        }
        CHECK(paged == whole);

        ask.offset = 0;
        ask.candidates = {whole[100], whole[3], whole[50], whole[3]};
        const Ids ranked = engine.recommend(ask).items;
        const Ids in_order{whole[3], whole[50], whole[100]};
        CHECK((has_ranker(kind) ? std::ranges::is_permutation(ranked, in_order) : ranked == in_order));
      }
    });
  }

  TEST_CASE("every model answers on several threads as it does on one") {
    for_each_model([](const models::Kind&, const Json& recipe) {
      const Engine engine = shop_engine();
      engine.train(recipe);
      // The same few askers, changed since training, so that threads meet in the model's caches.
      for (size_t k = 0; k < 3; ++k) engine.add({{.user = Shop::user(k), .item = Shop::item(k), .rating = 5}});
      std::vector<Ask> asks(64);
      for (size_t k = 0; k < 64; ++k) asks[k] = {.user = Shop::user(k % 3), .history = Ids(k % 2, Shop::item(7))};
      const std::vector<Answer> answers = engine.recommend_batch(asks);
      for (size_t k = 0; k < asks.size(); ++k)
        CHECK(answers[k] == (k < 6 ? engine.recommend(asks[k]) : answers[k % 6]));
    });
  }

  TEST_CASE("a model answers the same after a reopen, and its recipe reproduces it byte for byte") {
    for_each_model([](const models::Kind& kind, Json recipe) {
      const Scratch scratch;
      const auto train_and_reopen = [&](const std::string& path, const Json& options) {
        std::vector<Answer> answers;
        Json report;
        {
          const Engine engine = shop_engine(path, {{"durability", "process"}});
          report = engine.train(options);
          engine.add({{.user = Shop::user(1), .item = Shop::item(2), .time = 1.7e9, .rating = 5}});
          answers = probe(engine, kind);
        }
        CHECK(probe(Engine(path), kind) == answers);
        return report;
      };
      for (const double budget : {1e-9, 1e9}) {
        const std::string name = std::to_string(budget);
        recipe.update({{"seed", 7}, {"budget", budget}});
        const Json report = train_and_reopen(scratch.path(name + "-first"), recipe);
        train_and_reopen(scratch.path(name + "-again"), report["recipe"]);
        CHECK((stored_weights(scratch.path(name + "-first")) == stored_weights(scratch.path(name + "-again"))));
      }
    });
  }

  TEST_CASE(
      "an exported model answers a lone player as its server would, and forgetting leaves no id in a stored one") {
    for_each_model([](const models::Kind& kind, const Json& recipe) {
      const Scratch scratch;
      const Engine server = shop_engine(scratch.path(), {{"durability", "process"}});
      server.train(recipe);
      server.forget({Shop::user(123)});
      CHECK(read_file(scratch.path()).find(Shop::user(123)) == std::string::npos);
      CHECK(!Engine(scratch.path()).describe()["slots"]["default"].contains("error"));
      if (kind.name == "session-knn") return;

      const std::string exported = server.export_model();
      CHECK(exported.find("user-") == std::string::npos);
      const Engine game;
      game.import_model(exported);
      Events played;
      for (const size_t k : {2, 6, 10}) {
        played.push_back(
            {.user = "player", .item = Shop::item(k), .time = server.describe()["newest_time"], .rating = 5});
      }
      for (const Engine* engine : {&server, &game}) engine->add(played);
      for (const Ask& ask : {Ask{.user = "player"}, Ask{.user = "player", .similar_to = {Shop::item(3)}, .count = 5}}) {
        if (!ask.similar_to.empty() && !is_personal(kind)) continue;  // That falls to the live neighbours.
        CHECK(game.recommend(ask).items == server.recommend(ask).items);
        CHECK(game.recommend(ask).sources == server.recommend(ask).sources);
      }
      const Ask rated{.user = "player", .candidates = Ids{Shop::item(0), Shop::item(14)}};
      if (kind.predicts_ratings) CHECK(game.predict(rated).scores == server.predict(rated).scores);
    });
  }

  TEST_CASE("a cancelled training leaves the old model serving") {
    for_each_model([](const models::Kind& kind, const Json& recipe) {
      const Engine engine = shop_engine();
      int reports = 0;
      engine.train(recipe, [&](const recsys_progress& progress) {
        CHECK((progress.fraction >= 0 && progress.fraction <= 1));
        ++reports;
        return false;
      });
      engine.train({{"model", "popular"}});
      const Answer before = engine.recommend({.user = Shop::user(0)});
      for (int left : {1, reports / 2 + 1, reports}) {
        INFO(std::string(kind.name), " at report ", left);
        check_fails(RECSYS_CANCELLED, "cancelled", [&] { engine.train(recipe, [&](auto) { return --left == 0; }); });
        CHECK(engine.recommend({.user = Shop::user(0)}) == before);
      }
    });
  }

  TEST_CASE("each option has an effect") {
    for_each_model([](const models::Kind& kind, const Json& recipe) {
      const Engine engine = shop_engine();
      engine.put_items({{Shop::item(0), {{"weight", 2}}}});
      const Json used = engine.train(recipe)["recipe"];
      const std::vector<Answer> usual = probe(engine, kind);
      for (const Option& option : kind.options) {
        const std::string name(option.name);
        // These need other data or other options, and have tests of their own.
        if (name == "search_recall" || name == "searches" || name == "raters") continue;
        if (name == "vocabulary" && kind.name == "ensemble") continue;
        const auto has_effect = [&](const Json& value) {
          // Options that a run chooses for itself stay free, so that those which steer the choice show too.
          Json changed = recipe;
          changed["options"][name] = value;
          engine.train(changed);
          return probe(engine, kind) != usual;
        };
        const std::vector<Json> values = other_values(option, used["options"][name]);
        INFO(name);
        CHECK((option.choices.empty() ? std::ranges::any_of(values, has_effect)
                                      : std::ranges::all_of(values, has_effect)));
      }
    });
  }

  TEST_CASE("data with nothing to learn from is refused, and the least data is served or refused") {
    for_each_model([](const models::Kind& kind, const Json& recipe) {
      const Engine engine;
      check_fails(RECSYS_UNSUITABLE_DATA, "nothing to learn from", [&] { engine.train(recipe); });
      engine.add({{.user = "a", .item = "x", .type = "impression"}, {.user = "a", .item = "y", .type = "dislike"}});
      check_fails(RECSYS_UNSUITABLE_DATA, std::string(kind.name), [&] { engine.train(recipe); });

      for (const char* user : {"a", "b"}) {
        engine.add({{.user = user, .item = "z", .rating = 5}});
        try {
          engine.train(recipe);
        } catch (const Failure& failure) {
          CHECK(failure.status == RECSYS_UNSUITABLE_DATA);
        }
        CHECK(engine.recommend({.user = "a"}).items == Ids{"x"});
      }
    });
  }

  TEST_CASE("a training that would pass the memory limit is refused") {
    for_each_model([](const models::Kind& kind, const Json& recipe) {
      if (kind.name == "content") return;  // It allocates nothing.
      const Engine engine = shop_engine("", {{"memory_limit", 1000}});
      check_fails(RECSYS_OUT_OF_MEMORY, "memory_limit", [&] { engine.train(recipe); });
      CHECK(engine.recommend({}).model_version == 0);
    });
  }

  TEST_CASE("a model of ratings predicts them for anyone and anything, and any other says that it cannot") {
    for_each_model([](const models::Kind& kind, const Json& recipe) {
      const Engine engine = shop_engine();
      engine.train(recipe);
      const Ids items{Shop::item(0), Shop::item(1), "unknown", Shop::item(0)};
      if (!kind.predicts_ratings) {
        check_fails(RECSYS_NOT_FOUND, "predicts ratings", [&] { engine.predict({.candidates = items}); });
        return;
      }
      for (const std::string& user : {Shop::user(0), std::string("nobody")}) {
        const Answer answer = engine.predict({.user = user, .candidates = items});
        CHECK(answer.items == items);
        CHECK(std::ranges::all_of(answer.scores, [](double rating) { return rating >= 1 && rating <= 5; }));
      }
      double gap = 0;
      for (size_t k = 0; k < 40; ++k) {
        const auto ratings =
            engine.predict({.user = Shop::user(k), .candidates = Ids{Shop::item(k), Shop::item(k + 1)}}).scores;
        gap += (ratings[0] - ratings[1]) / 40;
      }
      CHECK(gap > 1);  // The planted gap is 3.
    });
  }
}

}  // namespace recsys::test
