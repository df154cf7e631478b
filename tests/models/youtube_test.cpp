// Each test plants one effect, and sets the model against itself with that input turned off.

#include <doctest/doctest.h>

#include <algorithm>

#include "base/random.hpp"
#include "support/shop.hpp"

namespace recsys::test {
namespace {

constexpr size_t kUsers = 300;
constexpr size_t kRounds = 12;
constexpr size_t kVideos = 60;
constexpr size_t kTopics = 6;

/// `visit(random, round, blank)` gives one visit's events, from a blank one with its user and time.
Engine engine_of(const std::function<Events(Random&, size_t, Event)>& visit) {
  Random random(1);
  Events all;
  for (size_t round = 0; round < kRounds; ++round) {
    for (size_t k = 0; k < kUsers; ++k) {
      std::ranges::copy(visit(random, round, {.user = Shop::user(k), .time = 1.6e9 + 1200.0 * round + k}),
                        std::back_inserter(all));
    }
  }
  Engine engine;
  engine.add(all);
  return engine;
}

Event with(Event event, size_t video, const char* type = "play") {
  event.item = Shop::item(video);
  event.type = type;
  return event;
}

size_t video_of(Random& random, size_t topic) { return topic + kTopics * random.below(kVideos / kTopics); }

/// Of the first five for each of some users, with `options`: the share that is `wanted(user, video)`.
double share(const Engine& engine, const Json& options, const std::function<bool(size_t, size_t)>& wanted,
             const std::function<void(size_t, Ask&)>& prepare = nullptr) {
  engine.train({{"model", "youtube"}, {"options", options}});
  constexpr size_t kAsked = 30;
  double count = 0;
  for (size_t k = 0; k < kAsked; ++k) {
    Ask ask{.user = Shop::user(k), .count = 5, .rules = R"({"seen": "allow"})"};
    if (prepare) prepare(k, ask);
    for (const std::string& item : engine.recommend(ask).items) count += wanted(k, std::stoul(item.substr(5))) ? 1 : 0;
  }
  return count / (5 * kAsked);
}

bool is_on_topic(size_t user, size_t video) { return video % kTopics == user % kTopics; }

}  // namespace

TEST_CASE("youtube follows a search, in one stage and in two") {
  const auto search = [](Event event, size_t topic) {
    event.type = "search";
    event.text = "Funny topic" + std::to_string(topic) + " videos";
    return event;
  };
  const Engine engine = engine_of([&](Random& random, size_t, const Event& blank) {
    const size_t topic = random.below(kTopics);
    Event before = search(blank, topic);
    *before.time -= 0.5;
    return Events{before, with(blank, video_of(random, topic))};
  });
  for (size_t k = 0; k < 30; ++k)
    engine.add({search({.user = Shop::user(k), .time = 1.6e9 + 1200.0 * kRounds}, k % kTopics)});
  // Chance is 0.17.
  CHECK(share(engine, {{"searches", 0}}, is_on_topic) < 0.3);
  CHECK(share(engine, {{"ranker", false}}, is_on_topic) > 0.8);
  CHECK(share(engine, Json::object(), is_on_topic) > 0.8);
}

TEST_CASE("youtube follows the context, and a new user's attributes") {
  const Engine engine = engine_of([](Random& random, size_t, Event blank) {
    const size_t topic = random.below(kTopics);
    blank.context = Json{{"device", "device" + std::to_string(topic)}}.dump();
    return Events{with(blank, random.below(2) == 0 ? video_of(random, topic) : random.below(kVideos))};
  });
  const auto on_device = [](size_t k, Ask& ask) {
    ask.context = Json{{"device", "device" + std::to_string(k % kTopics)}}.dump();
  };
  CHECK(share(engine, Json::object(), is_on_topic, on_device) > 0.8);

  const Shop shop;
  const Engine clubs;
  clubs.add(shop.events());
  clubs.put_users(shop.user_attributes());
  clubs.train({{"model", "youtube"}});
  clubs.put_users({{"newcomer", {{"club", "club3"}}}});
  const Answer answer = clubs.recommend({.user = "newcomer", .count = 5});
  CHECK(answer.sources[0] == "youtube");
  CHECK(shop.share_in(3, answer.items) >= 0.8);
}

TEST_CASE("with the example's age, youtube predicts today's favourites and not the period's") {
  // Histories are too short to tell the time by.
  const Engine engine = engine_of([](Random& random, size_t round, Event blank) {
    blank.user = Shop::user(round * kUsers + random.below(kUsers / 2));
    return Events{
        with(blank, random.below(2) == 0 ? random.below(kVideos) : video_of(random, round < kRounds - 3 ? 0 : 1))};
  });
  const auto is_new_hit = [](size_t, size_t video) { return video % kTopics == 1; };
  const auto as_stranger = [](size_t k, Ask& ask) {
    ask = {.history = {Shop::item(2 + k % 4 + k / 4 * kTopics)}, .count = 5};
  };
  CHECK(share(engine, {{"ranker", false}, {"example_age", false}}, is_new_hit, as_stranger) < 0.2);
  CHECK(share(engine, {{"ranker", false}}, is_new_hit, as_stranger) > 0.8);
}

TEST_CASE("with values, clickbait sinks, and a score is about the expected watch") {
  // Topic 0 is clicked three times as often as any other, and is watched for 2 seconds against 100.
  const auto is_clickbait = [](size_t, size_t video) { return video % kTopics == 0; };
  const Engine engine = engine_of([&](Random& random, size_t, const Event& blank) {
    const size_t video = random.below(4) == 0 ? video_of(random, 0) : random.below(kVideos);
    Events events{with(blank, random.below(kVideos), "impression"), with(blank, video, "impression"),
                  with(blank, video)};
    events.back().value = is_clickbait(0, video) ? 2 : 100;
    return events;
  });
  CHECK(share(engine, {{"gain", "one"}}, is_clickbait) > 0.7);
  CHECK(share(engine, Json::object(), is_clickbait) < 0.1);
  const double best = engine.recommend({.user = Shop::user(0), .rules = R"({"seen": "allow"})"}).scores[0];
  CHECK((best > 1 && best < 30));
}

TEST_CASE("youtube refuses data with no times, and too little for a ranker") {
  const Engine engine;
  engine.import({{.user = "a", .item = "x"}, {.user = "a", .item = "y"}, {.user = "b", .item = "x"}});
  check_fails(RECSYS_UNSUITABLE_DATA, "no liked event has a time", [&] { engine.train({{"model", "youtube"}}); });
  const Engine small;
  small.add(Shop{.users = 10}.events());
  check_fails(RECSYS_UNSUITABLE_DATA, R"(set "ranker" to false)", [&] { small.train({{"model", "youtube"}}); });
}

}  // namespace recsys::test
