// Random writes go to an engine and to a naive twin that keeps a plain list. What they know must agree, also after a
// reopen and in a second engine on the same file.

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/clock.hpp"
#include "base/random.hpp"
#include "support/engine.hpp"
#include "support/property.hpp"
#include "support/scratch.hpp"

namespace recsys::test {
namespace {

const std::map<std::string, double> kWeights{{"view", 1}, {"purchase", 3}, {"impression", 0}, {"dislike", -2}};

class Twin {
 public:
  void add(const Events& events) {
    for (const Event& event : events) {
      std::string owner = event.user;
      if (!event.session.empty() && event.user.empty()) owner = session_users_[event.session];
      if (!event.session.empty() && !event.user.empty()) {
        session_users_[event.session] = event.user;
        for (auto& [earlier, earlier_owner] : events_) {
          if (earlier.session == event.session && earlier_owner.empty()) earlier_owner = event.user;
        }
      }
      events_.emplace_back(event, owner);
      items.insert(event.item);
    }
  }

  /// In order of arrival; or a user's, in order of time.
  Events events(const std::string& user = "") const {
    Events chosen;
    for (const auto& [event, owner] : events_) {
      if (user.empty() || owner == user) chosen.push_back(event);
    }
    if (!user.empty()) std::ranges::stable_sort(chosen, {}, &Event::time);
    return chosen;
  }

  std::set<std::string> eligible(const std::string& user, bool allow_seen) const {
    std::set<std::string> left = items;
    for (const Event& event : events(user)) {
      const double weight = kWeights.at(event.type);
      if (weight < 0 || (!allow_seen && weight > 0)) left.erase(event.item);
      if (allow_seen && weight >= 2) left.insert(event.item);
    }
    return left;
  }

  std::set<std::string> items;

 private:
  std::vector<std::pair<Event, std::string>> events_;
  std::map<std::string, std::string> session_users_;
};

Json as_rows(const Events& events) {
  Json rows = Json::array();
  for (const Event& event : events) {
    Json row{{"item", event.item}, {"type", event.type}};
    if (!event.user.empty()) row["user"] = event.user;
    if (!event.session.empty()) row["session"] = event.session;
    if (event.time) row["time"] = *event.time;
    if (event.value) row["value"] = *event.value;
    if (!event.text.empty()) row["text"] = event.text;
    if (!event.context.empty()) row["context"] = Json::parse(event.context);
    rows.push_back(row);
  }
  return rows;
}

Events random_events(Random& random, bool timed) {
  const auto name = [&](const char* prefix, uint32_t range) { return prefix + std::to_string(random.below(range)); };
  Events events(1 + random.below(30));
  for (Event& event : events) {
    const uint32_t who = random.below(4);
    if (who != 0) event.session = name("s", 12);
    if (who < 2) event.user = name("u", 5);
    event.item = name("상품", 40);
    event.type = std::next(kWeights.begin(), random.below(kWeights.size()))->first;
    if (timed) event.time = 1.5e9 + random.below(20) * 0.1;
    if (random.below(4) == 0) event.value = random.below(1000) * 0.1;
    if (random.below(8) == 0) event.text = name("a \"review\"\n", 100);
    if (random.below(8) == 0) event.context = Json{{"device", name("d", 3)}}.dump();
  }
  return events;
}

void assert_agree(const Engine& engine, const Twin& twin, Random& random) {
  RC_ASSERT(engine.scan() == as_rows(twin.events()));
  const std::string user = "u" + std::to_string(random.below(5));
  RC_ASSERT(engine.scan({{"user", user}}) == as_rows(twin.events(user)));
  for (const bool allow_seen : {false, true}) {
    const Ids items =
        engine.recommend({.user = user, .count = 100, .rules = allow_seen ? R"({"seen": "allow"})" : ""}).items;
    const auto eligible = twin.eligible(user, allow_seen);
    RC_ASSERT(std::ranges::is_permutation(items, eligible));
  }
}

}  // namespace

TEST_CASE("an engine knows what a naive twin knows") {
  check_property(25, [] {
    Random random(*rc::gen::arbitrary<uint64_t>());
    const Scratch scratch;
    const auto open = [&] { return Engine(scratch.path(), {{"durability", "process"}, {"threads", 1}}); };
    std::array engines{open(), open()};
    Twin twin;
    for (int step = 0; step < 12; ++step) {
      Engine& writer = engines[random.below(2)];
      const bool imports = random.below(3) == 0;
      const Events events = random_events(random, !imports || random.below(2) == 0);
      imports ? void(writer.import(events)) : void(writer.add(events));
      twin.add(events);
      if (step == 6) writer.train({{"model", *rc::gen::element("als", "ease", "item-knn")}});
      if (random.below(4) == 0) writer = open();
      assert_agree(writer, twin, random);
    }
    for (const Engine& engine : engines) {
      engine.refresh();
      assert_agree(engine, twin, random);
    }
    RC_ASSERT(engines[0].recommend({.user = "u0"}) == engines[1].recommend({.user = "u0"}));
    RC_ASSERT(engines[0].recommend({}) == open().recommend({}));
  });
}

TEST_CASE("the trend halves a like for every 14 days of its age, across years") {
  check_property(30, [] {
    Random random(*rc::gen::arbitrary<uint64_t>());
    const uint32_t days = *rc::gen::element(3U, 100U, 700U);
    Events events(200);
    std::map<std::string, double> expected;
    for (Event& event : events) {
      const uint32_t day = random.below(days);
      event = {.user = "u",
               .item = std::to_string(random.below(9)),
               .time = (15000 + day + random.uniform() * 0.99) * kSecondsPerDay};
      expected[event.item] += std::exp2(day / 14.0);
    }
    const Engine engine;
    engine.add(events);
    const Answer answer = engine.recommend({});
    for (size_t rank = 0; rank < answer.items.size(); ++rank) {
      const double ratio = expected[answer.items[rank]] / expected[answer.items[0]];
      RC_ASSERT(std::abs(answer.scores[rank] / answer.scores[0] / ratio - 1) < 1e-4);
    }
  });
}

}  // namespace recsys::test
