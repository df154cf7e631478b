// The oracle here is a host: it makes its own split, trains, asks, and scores the answers by the textbook's formulas.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "support/scratch.hpp"
#include "support/shop.hpp"

namespace recsys::test {
namespace {

using doctest::Approx;

const Events kEvents = Shop().events();
constexpr size_t kTenth = 384;
const Events kPast(kEvents.begin(), kEvents.end() - kTenth);
const Events kFuture(kEvents.end() - kTenth, kEvents.end());

Engine engine_with(const Events& events, const Json& options = Json::object()) {
  Engine engine("", options);
  engine.import(events);
  return engine;
}

double value_of(const Json& report, size_t model, const std::string& metric) {
  return report["models"][model]["metrics"][metric]["value"];
}

/// The report less its clock readings.
Json timeless(Json report) {
  for (Json& model : report["models"]) {
    model.erase("latency");
    model.erase("train_seconds");
  }
  return report;
}

/// By user, the items whose latest rating is a liking.
std::map<std::string, std::set<std::string>> likes_in(const Events& events) {
  std::map<std::string, std::set<std::string>> likes;
  for (const Event& event : events) {
    if (*event.rating >= 3) {
      likes[event.user].insert(event.item);
    } else {
      likes[event.user].erase(event.item);
    }
  }
  std::erase_if(likes, [](const auto& entry) { return entry.second.empty(); });
  return likes;
}

struct Scorer {
  void add(const Ids& list, const std::set<std::string>& targets) {
    double gain = 0;
    double ideal = 0;
    for (size_t i = 0; i < 10; ++i) {
      const bool hit = i < list.size() && targets.contains(list[i]);
      gain += hit ? 1 / std::log2(i + 2) : 0;
      ideal += i < targets.size() ? 1 / std::log2(i + 2) : 0;
      recall += hit ? 1.0 / static_cast<double>(targets.size()) : 0;
    }
    ndcg += gain / ideal;
    listed.insert(list.begin(), list.end());
    ++cases;
  }

  void check(const Json& report, size_t model) const {
    CHECK(report["counts"]["cases"] == cases);
    CHECK(ndcg > 0);
    CHECK(value_of(report, model, "ndcg@10") == Approx(ndcg / cases).epsilon(1e-9));
    CHECK(value_of(report, model, "recall@10") == Approx(recall / cases).epsilon(1e-9));
    CHECK(report["models"][model]["coverage"] == Approx(static_cast<double>(listed.size()) / Shop().items));
  }

  double ndcg = 0;
  double recall = 0;
  double cases = 0;
  std::set<std::string> listed;
};

Scorer score_lists(const Events& past, const Events& future, const std::string& model) {
  const Engine host = engine_with(past);
  host.train({{"model", model}});
  Scorer scorer;
  for (const auto& [user, targets] : likes_in(future)) scorer.add(host.recommend({.user = user}).items, targets);
  return scorer;
}

}  // namespace

TEST_SUITE("evaluate") {
  TEST_CASE("a split by time scores what a host would have been served, as do the same events when given") {
    const Json options{{"models", {"als", "item-knn"}}};
    const Json report = engine_with(kEvents).evaluate(options);
    CHECK(report["split"]["name"] == "time");
    CHECK(report["split"]["from"] == *kFuture[0].time);
    CHECK(report["split"]["test_events"] == kTenth);
    size_t row = 0;
    for (const char* model : {"popular", "als", "item-knn"}) {
      CHECK(report["models"][row]["name"] == model);
      score_lists(kPast, kFuture, model).check(report, row++);
    }
    const Json gain = report["models"][1]["metrics"]["ndcg@10"]["difference"];
    CHECK(gain["value"] == Approx(value_of(report, 1, "ndcg@10") - value_of(report, 0, "ndcg@10")));
    CHECK(gain["value"] > gain["margin"]);

    const Engine test = engine_with(kFuture);
    CHECK(timeless(engine_with(kPast, {{"threads", 1}}).evaluate(options, &test))["models"] ==
          timeless(report)["models"]);
  }

  TEST_CASE("groups, exposure and samples are those of the lists that a host would have been served") {
    // Users 0 to 59 are new, and 60 to 119 have three events.
    const auto number_in = [](const std::string& id) { return std::stoul(id.substr(5)); };
    Events past;
    std::map<std::string, size_t> lengths;
    std::map<std::string, int> likings;
    Ids by_popularity;
    for (const Event& event : kPast) {
      const size_t user = number_in(event.user);
      if (user < 60 || (user < 120 && lengths[event.user] == 3)) continue;
      past.push_back(event);
      ++lengths[event.user];
      if (!likings.contains(event.item)) by_popularity.push_back(event.item);
      likings[event.item] += *event.rating >= 3 ? 1 : 0;
    }
    std::ranges::stable_sort(by_popularity, std::greater(), [&](const std::string& item) { return likings[item]; });
    const auto is_in_top_six = [&](const std::string& item) {
      return std::ranges::find(by_popularity, item) - by_popularity.begin() < 6;
    };

    const Engine host = engine_with(past);
    const Engine test = engine_with(kFuture);
    host.train({{"model", "ease"}});
    const Json report = host.evaluate({{"samples", 5}}, &test);
    const Json& row = report["models"][1];
    std::array<Scorer, 3> groups;
    Ids listed;
    Ids wanted;
    auto likes = likes_in(kFuture);
    for (const auto& [user, targets] : likes) {
      const Ids list = host.recommend({.user = user}).items;
      groups[std::min<size_t>(2, number_in(user) / 60)].add(list, targets);
      listed.insert(listed.end(), list.begin(), list.end());
      wanted.insert(wanted.end(), targets.begin(), targets.end());
    }

    REQUIRE(row["groups"].size() == groups.size());
    for (size_t i = 0; i < groups.size(); ++i) {
      CHECK(row["groups"][i]["to"] == std::array{0, 4, 19}[i]);
      CHECK(row["groups"][i]["visitors"] == groups[i].cases);
      CHECK(row["groups"][i]["value"] == Approx(groups[i].ndcg / groups[i].cases));
    }
    const auto top_share = [&](const Ids& items) {
      return Approx(static_cast<double>(std::ranges::count_if(items, is_in_top_six)) / items.size());
    };
    const Json& bands = report["popularity"];
    REQUIRE(bands[1]["to"] == 6);
    CHECK(bands[0]["targets"].get<double>() + bands[1]["targets"].get<double>() == top_share(wanted));
    CHECK(row["exposure"][0].get<double>() + row["exposure"][1].get<double>() == top_share(listed));

    REQUIRE(report["samples"].size() == 5);
    for (size_t i = 0; i < 5; ++i) {
      const std::string user = report["samples"][i]["user"];
      CHECK(report["samples"][i]["events"] == lengths[user]);
      CHECK(report["samples"][i]["targets"].get<std::set<std::string>>() == likes[user]);
      Ids shown;
      for (const Json& pick : row["samples"][i]) {
        shown.push_back(pick["item"]);
        CHECK(pick["hit"] == likes[user].contains(shown.back()));
      }
      CHECK(shown == host.recommend({.user = user}).items);
    }
  }

  TEST_CASE("a learning curve rises to the model's own figure, for a slot's recipe too") {
    const Engine host = engine_with(kPast);
    const Engine test = engine_with(kFuture);
    host.train({{"model", "item-knn"}});
    const Json options{{"models", {"item-knn", {{"slot", "default"}}}}, {"learning_curve", true}};
    const Json report = host.evaluate(options, &test);
    const Json& curve = report["models"][1]["learning_curve"];
    REQUIRE(curve.size() == 4);
    for (const Json& point : curve) {
      CHECK(point["events"].get<double>() / kPast.size() == Approx(point["share"].get<double>()).epsilon(0.06));
    }
    CHECK(curve[0]["value"] < curve[3]["value"]);
    CHECK(curve[3]["value"] == value_of(report, 1, "ndcg@10"));
    CHECK(curve == report["models"][2]["learning_curve"]);
  }

  TEST_CASE("leave-one-out holds out each user's last item, with the events just before that lead up to it") {
    Events past(kEvents.begin(), kEvents.begin() + 2400);
    Events future;
    for (size_t k = 0; k < 100; ++k) {
      const std::string item = Shop::item(k % 4 + 4 * (k % 7));
      past.push_back({.user = Shop::user(k), .item = Shop::item(119), .time = 1.7e9, .rating = 3});
      for (const char* type : {"view", "purchase"}) {
        future.push_back({.user = Shop::user(k), .item = item, .type = type, .time = 1.7e9 + 1, .rating = 5});
      }
    }
    std::erase_if(past, [](const Event& event) { return std::stoul(event.user.substr(5)) >= 100; });
    Events all = past;
    all.insert(all.end(), future.begin(), future.end());
    const Json report = engine_with(all).evaluate({{"split", "last"}, {"models", {"ease"}}});
    CHECK(report["split"]["test_events"] == future.size());
    CHECK(value_of(report, 1, "ndcg@10") == Approx(score_lists(past, future, "ease").ndcg / 100));
  }

  TEST_CASE("sessions are asked for each next item") {
    Events past;
    Events future;
    std::map<std::string, Ids> visits;
    for (const Event& event : kEvents) {
      const bool is_late = std::stoul(event.user.substr(5)) >= 220;
      (is_late ? future : past).push_back({.session = event.user, .item = event.item, .time = event.time});
      if (is_late) visits[event.user].push_back(event.item);
    }
    const Engine host = engine_with(past);
    host.train({{"model", "session-knn"}});
    Scorer scorer;
    for (const auto& [session, items] : visits) {
      for (auto next = items.begin() + 1; next != items.end(); ++next) {
        scorer.add(host.recommend({.history = Ids(items.begin(), next), .rules = R"({"seen": "allow"})"}).items,
                   {*next});
      }
    }
    const Engine test = engine_with(future);
    const Json report = host.evaluate(Json::object(), &test);
    CHECK(report["task"]["name"] == "next");
    CHECK(report["models"][1]["name"] == "session-knn (slot default)");
    scorer.check(report, 1);
  }

  TEST_CASE("ratings are scored one by one, strangers included unless they are left out") {
    Events future = kFuture;
    future.push_back({.user = "stranger", .item = Shop::item(1), .rating = 1});
    future.push_back({.user = Shop::user(1), .item = "novelty", .rating = 1});
    const Engine host = engine_with(kPast);
    host.train({{"model", "mf"}});
    double squares = 0;
    double sizes = 0;
    for (const Event& event : future) {
      const double error = host.predict({.user = event.user, .candidates = Ids{event.item}}).scores[0] - *event.rating;
      squares += error * error / static_cast<double>(future.size());
      sizes += std::abs(error) / static_cast<double>(future.size());
    }
    const Engine test = engine_with(future);
    const Json report = host.evaluate({{"models", {"mf"}}}, &test);
    CHECK(report["models"][0]["name"] == "biases");
    CHECK(value_of(report, 1, "rmse") == Approx(std::sqrt(squares)).epsilon(1e-9));
    CHECK(value_of(report, 1, "mae") == Approx(sizes).epsilon(1e-9));
    CHECK(report["counts"]["unknown_visitors"] == 1);
    CHECK(report["counts"]["unknown_targets"] == 1);
    CHECK(host.evaluate({{"known_only", true}}, &test)["counts"]["cases"] == kTenth);
  }

  TEST_CASE("targets can be ranked among the items that were shown") {
    const Engine host = engine_with(kPast);
    host.train({{"model", "ease"}});
    Events future;
    Scorer scorer;
    for (size_t k = 0; k < 50; ++k) {
      Ids shown;
      for (size_t i = 0; i < 30; ++i) shown.push_back(Shop::item((k + 3 * i) % 120));
      for (const std::string& item : shown)
        future.push_back({.user = Shop::user(k), .item = item, .type = "impression"});
      future.push_back({.user = Shop::user(k), .item = shown[8], .type = "click"});
      const Ask ask{.user = Shop::user(k), .candidates = shown, .rules = R"({"seen": "exclude"})"};
      scorer.add(host.recommend(ask).items, {shown[8]});
    }
    const Engine test = engine_with(future);
    scorer.check(host.evaluate({{"negatives", "shown"}}, &test), 1);
  }

  TEST_CASE("among sampled negatives, a model that knows nothing does as well as chance") {
    // Every item is as popular as any other, so all scores tie.
    Events past;
    Events future;
    for (size_t k = 0; k < 2000; ++k) {
      past.push_back({.user = Shop::user(k), .item = Shop::item(k % 500)});
      future.push_back({.user = Shop::user(k), .item = Shop::item((k + 7) % 500)});
    }
    const Engine test = engine_with(future);
    const Json report =
        engine_with(past).evaluate({{"models", {"popular"}}, {"negatives", 99}, {"at", {100, 10, 99}}}, &test);
    CHECK(report["models"].size() == 1);
    CHECK(std::abs(value_of(report, 0, "hit_rate@10") - 0.1) < 0.01);
    CHECK(value_of(report, 0, "hit_rate@99") < 1);
    CHECK(value_of(report, 0, "hit_rate@100") == 1);
  }

  TEST_CASE("a random split holds out the share that was asked for, by the seed") {
    Events events;
    for (size_t i = 0; i < 4000; ++i) events.push_back({.user = Shop::user(i / 20), .item = Shop::item(i * 7 % 90)});
    const Engine engine = engine_with(events);
    const auto report = [&](Json options) {
      options["models"] = {"item-knn"};
      return timeless(engine.evaluate(options));
    };
    const Json quarter = report({{"share", 0.25}});
    CHECK(quarter["split"]["name"] == "random");
    CHECK(quarter["split"]["test_events"] == 1000);
    CHECK(quarter["counts"]["seen_targets"] == 0);
    CHECK(report({{"share", 0.25}}) == quarter);
    CHECK(value_of(report({{"share", 0.25}, {"seed", 1}}), 0, "ndcg@10") != value_of(quarter, 0, "ndcg@10"));
    CHECK(report({{"max_visitors", 17}})["counts"]["visitors"] == 17);

    const Json strangers = report({{"split", "new_users"}, {"share", 0.5}});
    const int visitors = strangers["counts"]["visitors"];
    CHECK(std::abs(visitors - 100) < 25);
    CHECK(strangers["split"]["train_events"] == 20 * (200 - visitors));
    CHECK(strangers["split"]["test_events"] == 4 * visitors);
    CHECK(strangers["counts"]["unknown_visitors"] == 0);
  }

  TEST_CASE("other held-out events change no answer") {
    // The probes are asked either way. The other held-out events come first, so they would set the order of the ids,
    // the catalogue, the trend, and whose session "visit" is.
    const double from = 2e9;
    const auto answers_beside = [&](Events events) {
      for (Event& event : events) event.time = from + 1e6;
      events.insert(events.end(), kPast.begin(), kPast.end());
      events.push_back({.session = "visit", .item = Shop::item(3), .time = from - 1});
      for (const std::string& user : {Shop::user(1), Shop::user(2), std::string("stranger")}) {
        for (size_t k = 0; k < 120; k += 3) events.push_back({.user = user, .item = Shop::item(k), .time = from});
      }
      const Engine engine = engine_with(events);
      engine.put_items({{"put-a", Json::object()}, {"put-b", Json::object()}});
      const Json options{{"models", {"als", "session-knn"}}, {"from", from}, {"at", {5, 200}}};
      return timeless(engine.evaluate(options))["models"];
    };
    Events others{{.user = Shop::user(1), .session = "visit", .item = "put-b", .type = "impression"}};
    for (size_t k = 130; k-- > 60;)
      others.push_back({.user = Shop::user(2), .item = Shop::item(k), .type = "impression"});
    others.push_back({.user = "critic", .item = Shop::item(118), .type = "purchase"});
    others.push_back({.user = "critic", .item = Shop::item(118), .type = "return"});
    CHECK(answers_beside(others) == answers_beside({}));
  }

  TEST_CASE("it changes nothing, works on a read-only engine, and retrains a slot that saw the held-out events") {
    const Scratch scratch;
    const Engine writer(scratch.path("db"), {{"durability", "process"}});
    writer.import(kEvents);
    writer.train({{"model", "ease"}, {"slot", "challenger"}});
    writer.configure({{"default_rules", {{"slot", "challenger"}, {"explain", "challenger"}}}});
    const Json described = writer.describe();
    const Answer served = writer.recommend({.user = Shop::user(0)});

    const Json report = Engine(scratch.path("db"), {{"read_only", true}}).evaluate(Json::object());
    CHECK(timeless(writer.evaluate(Json::object())) == timeless(report));
    const Json recipe = described["slots"]["challenger"]["recipe"];
    CHECK(report["models"][1]["metrics"] == writer.evaluate({{"models", {recipe}}})["models"][1]["metrics"]);
    CHECK(writer.describe() == described);
    CHECK(writer.recommend({.user = Shop::user(0)}) == served);
  }

  TEST_CASE("one model's failure spares the others, and a cancellation spares none") {
    const Engine engine = engine_with(kEvents);
    const Json wild{{"model", "bpr"}, {"options", {{"learning_rate", 1000}, {"regularization", 0}}}, {"name", "wild"}};
    const Json models = engine.evaluate({{"models", {wild, "ease"}}})["models"];
    CHECK(models[1]["name"] == "wild");
    CHECK(models[1]["error"].get<std::string>().starts_with("bpr diverged"));
    CHECK(models[2]["from_model"] == 1);
    check_fails(RECSYS_CANCELLED, "ease: answering", [&] {
      engine.evaluate({{"models", {"ease"}}}, nullptr,
                      [](const recsys_progress& progress) { return progress.stage == std::string("ease: answering"); });
    });
  }

  TEST_CASE("wrong options and unsuitable data are refused, with the cause") {
    const Engine engine = engine_with(kEvents);
    for (const auto& [options, words] : std::vector<std::pair<Json, std::string>>{
             {{{"model", "als"}}, "models"},
             {{{"models", "als"}}, "a list"},
             {{{"models", {7}}}, "object"},
             {{{"models", {"alz"}}}, "als"},
             {{{"split", "times"}}, "time"},
             {{{"share", 1}}, "share"},
             {{{"split", "last"}, {"share", 0.2}}, "no effect"},
             {{{"split", "random"}, {"from", 5}}, "by time"},
             {{{"split", "random"}, {"task", "next"}}, "keep the order"},
             {{{"task", "rating"}, {"models", {"als"}}}, "does not predict ratings"},
             {{{"at", {5, 0}}}, "at"},
             {{{"samples", 101}}, "samples"},
             {{{"learning_curve", 1}}, "true or false"},
             {{{"negatives", 1.5}}, "whole number"},
             {{{"rules", {{"slot", "default"}}}}, "under \"models\""},
             {{{"rules", {{"seen", "never"}}}}, "seen"}}) {
      check_fails(RECSYS_INVALID_ARGUMENT, words, [&, &options = options] { engine.evaluate(options); });
    }
    const Json none = Json::object();
    const Engine empty;
    const Engine untimed = engine_with({{.user = "a", .item = "x"}, {.user = "b", .item = "x"}});
    check_fails(RECSYS_INVALID_ARGUMENT, "its own events", [&] { engine.evaluate(none, &engine); });
    check_fails(RECSYS_INVALID_ARGUMENT, "are given", [&] { engine.evaluate({{"split", "time"}}, &untimed); });
    check_fails(RECSYS_NOT_FOUND, "no model", [&] { engine.evaluate({{"models", {{{"slot", "default"}}}}}); });
    check_fails(RECSYS_UNSUITABLE_DATA, "there are no events", [&] { empty.evaluate(none); });
    check_fails(RECSYS_UNSUITABLE_DATA, "no event is held out", [&] { engine.evaluate(none, &empty); });
    check_fails(RECSYS_UNSUITABLE_DATA, "no event is held out", [&] { untimed.evaluate(none); });
    check_fails(RECSYS_UNSUITABLE_DATA, "no event has a time", [&] { untimed.evaluate({{"split", "last"}}); });
    check_fails(RECSYS_UNSUITABLE_DATA, "before", [&] { engine.evaluate({{"from", 0}}); });
    check_fails(RECSYS_UNSUITABLE_DATA, "none is a negative",
                [&] { engine.evaluate({{"negatives", "shown"}}, &untimed); });
    check_fails(RECSYS_OUT_OF_MEMORY, "memory_limit",
                [&] { engine_with(kEvents, {{"memory_limit", 9999}}).evaluate(none); });
  }
}

}  // namespace recsys::test
