#include <doctest/doctest.h>

#include <algorithm>

#include "base/random.hpp"
#include "support/scratch.hpp"
#include "support/shop.hpp"
#include "support/stored_weights.hpp"

namespace recsys::test {
namespace {

/// So ample that no machine's speed decides anything.
Json auto_with(const Json& models) { return {{"budget", 1e6}, {"options", {{"models", models}, {"latency", 60}}}}; }

/// Visits that go along a ring of items. Half the steps go back to the visit's first item instead, which no model of
/// pairs can know, and the ranker sees in the history.
Events walks() {
  Random random(1);
  Events events;
  for (size_t visit = 0; visit < 1200; ++visit) {
    const size_t first = random.below(100);
    for (size_t step = 0, next = first; step < 6; ++step) {
      const size_t item = step > 0 && random.below(2) == 0 ? first : next++ % 100;
      events.push_back(
          {.session = std::to_string(visit), .item = Shop::item(item), .time = 1.6e9 + 100.0 * visit + step});
    }
  }
  return events;
}

}  // namespace

TEST_SUITE("auto") {
  TEST_CASE("a ranker scores a query as it does a batch, also where a member's only score is zero") {
    const Engine engine;
    engine.add(Shop().events());
    engine.train({{"model", "ensemble"}, {"options", {{"members", {"ease"}}}}});
    const Ask ask{.history = {Shop::item(1)}, .candidates = Ids{Shop::item(1)}};
    CHECK(engine.recommend(ask) == engine.recommend_batch({ask, ask})[0]);
  }

  TEST_CASE("its recipe reproduces what it made, byte for byte") {
    const std::vector<std::pair<Events, Json>> searches{{walks(), {"item-knn", "als"}},
                                                        {walks(), {"gru4rec"}},
                                                        {Shop().events(), {"ease", "session-knn", "mf", "svd++"}}};
    for (const auto& [events, models] : searches) {
      const Scratch scratch;
      const auto train = [&](const char* file, const Events& all, const Json& options) {
        const Engine engine(scratch.path(file), {{"durability", "process"}});
        engine.add(all);
        return engine.train(options);
      };
      const Json report = train("first", events, auto_with(models));
      INFO(report.dump());
      CHECK(train("again", events, report["recipe"])["recipe"] == report["recipe"]);
      CHECK((stored_weights(scratch.path("first")) == stored_weights(scratch.path("again"))));
    }
  }

  TEST_CASE("it combines where that wins, and its report says by how much") {
    const Engine engine;
    engine.add(walks());
    const Json report = engine.train(auto_with({"item-knn", "popular"}));
    const Json& lists = report["search"]["lists"];
    CHECK(report["model"] == "ensemble");
    CHECK(lists["best_alone"]["model"] == "item-knn");
    CHECK(lists["winner"]["members"] == Json{"item-knn"});
    CHECK(lists["winner"]["ndcg"] > 1.3 * lists["best_alone"]["ndcg"].get<double>());
    CHECK(std::ranges::any_of(lists["tried"], [](const Json& row) { return row["model"] == "popular"; }));

    Ids best =
        engine.recommend({.history = {"item-7", "item-7", "item-8"}, .count = 2, .rules = R"({"seen": "allow"})"})
            .items;
    std::ranges::sort(best);
    CHECK(best == Ids{"item-7", "item-9"});
  }

  TEST_CASE("with ratings, it serves lists and predictions") {
    const Shop shop;
    const Engine engine;
    engine.add(shop.events());
    const Json report = engine.train(auto_with({"als", "mf"}));
    CHECK(report["search"]["ratings"]["winner"]["rmse"] < 1);
    CHECK(shop.share_in(1, engine.recommend({.user = Shop::user(1), .count = 5}).items) >= 0.8);
    const auto ratings =
        engine.predict({.user = Shop::user(1), .candidates = Ids{Shop::item(1), Shop::item(2)}}).scores;
    CHECK(ratings[0] > ratings[1] + 1);
  }

  TEST_CASE("with hardly any data or time, it still answers sensibly") {
    const Engine few;
    for (int k = 0; k < 10; ++k) {
      few.add({{.user = Shop::user(k), .item = k < 5 ? "tea" : "nails"},
               {.user = Shop::user(k), .item = k < 5 ? "milk" : "hammer"}});
    }
    few.train(Json::object());
    CHECK(few.recommend({.history = {"nails"}, .count = 1}).items == Ids{"hammer"});

    const Engine one_user;
    for (size_t k = 0; k < 200; ++k)
      one_user.add({{.user = "me", .item = Shop::item(k % 50), .time = 1e9 + k, .rating = 2 + k % 4}});
    one_user.train(auto_with({"item-knn", "als", "mf"}));
    CHECK(one_user.recommend({.user = "me", .rules = R"({"seen": "allow"})"}).items.size() == 10);
    CHECK(one_user.predict({.user = "me", .candidates = Ids{"unknown"}}).scores[0] ==
          doctest::Approx(3.5).epsilon(0.1));

    const Engine panned;
    panned.add({{.user = "me", .item = "x", .rating = 1}});
    panned.train(Json::object());
    CHECK(panned.predict({.user = "me", .candidates = Ids{"x"}}).scores[0] == 1);

    const Shop shop;
    const Engine hurried;
    hurried.add(shop.events());
    hurried.train({{"budget", 1e-6}});
    CHECK(shop.share_in(0, hurried.recommend({.user = Shop::user(0)}).items) >= 0.6);
    check_fails(RECSYS_UNSUITABLE_DATA, "auto has nothing to learn from: there are no events",
                [] { Engine().train(Json::object()); });
  }

  TEST_CASE("it passes over what breaks the memory limit or the latency, and can be cancelled") {
    const Engine engine("", {{"memory_limit", 600000}});
    engine.add(walks());
    const auto errors_of = [&](const Json& options) {
      const Json report = engine.train(options);
      std::string errors;
      for (const Json& row : report["search"]["lists"]["tried"]) errors += row.value("error", "");
      return errors;
    };
    CHECK(errors_of(auto_with({"item-knn", "sasrec"})).find("memory_limit") != std::string::npos);
    Json hasty = auto_with({"session-knn"});
    hasty["options"]["latency"] = 1e-9;
    CHECK(errors_of(hasty).find("latency") != std::string::npos);
    int reports = 0;
    check_fails(RECSYS_CANCELLED, "cancelled",
                [&] { engine.train(auto_with({"item-knn"}), [&](auto) { return ++reports == 20; }); });
  }

  TEST_CASE("an ensemble's raters are a weighted mean, and wrong members are refused") {
    const Engine engine;
    engine.add(Shop().events());
    const auto rating_by = [&](const Json& recipe) {
      engine.train(recipe);
      return engine.predict({.user = Shop::user(0), .candidates = Ids{Shop::item(4)}}).scores[0];
    };
    Json biases{{"model", "mf"}, {"options", {{"factors", 0}}}, {"seed", 1}};
    const Json factors{{"model", "mf"}, {"seed", 1}};
    const double expected = (3 * rating_by(biases) + rating_by(factors)) / 4;
    biases["weight"] = 3;
    const auto ensemble = [](const Json& options) { return Json{{"model", "ensemble"}, {"options", options}}; };
    CHECK(rating_by(ensemble({{"ranker", false}, {"raters", {biases, factors}}})) == doctest::Approx(expected));

    const std::vector<std::pair<Json, const char*>> faults{
        {{{"members", {"auto"}}}, "other than auto"},
        {{{"raters", {"als"}}}, "does not predict ratings"},
        {{{"members", {{{"model", "als"}, {"then", {{"epochs", 1}}}}}}}, "cannot go on"},
        {{{"members", {"als", "ease"}}, {"ranker", false}}, "has one"}};
    for (const auto& fault : faults)
      check_fails(RECSYS_INVALID_ARGUMENT, fault.second, [&] { engine.train(ensemble(fault.first)); });
  }
}

}  // namespace recsys::test
