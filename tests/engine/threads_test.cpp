// The sanitizer builds run these too. Threads only count what went wrong, and the test's own thread checks the counts.

#include <doctest/doctest.h>

#include <atomic>
#include <map>
#include <set>
#include <thread>

#include "api/convert.hpp"
#include "serve/recommend.hpp"
#include "support/scratch.hpp"
#include "support/shop.hpp"
#include "support/waiting.hpp"

namespace recsys::test {

TEST_CASE("writers, readers and trainings run side by side") {
  constexpr size_t kWrites = 150;
  const Scratch scratch;
  const Shop shop;
  const Events start = shop.events();
  const Engine engine(scratch.path(), {{"durability", "process"}});
  engine.add(start);

  std::atomic<int> faults = 0;
  std::atomic<int> writing = 4;
  std::atomic<size_t> answers = 0;
  std::vector<std::jthread> threads;
  const auto spawn = [&](bool writes, auto work) {
    threads.emplace_back([&, writes, work] {
      try {
        work();
      } catch (const Failure&) {
        ++faults;
      }
      if (writes) --writing;
    });
  };

  for (const char* prefix : {"a", "b"}) {
    spawn(true, [&, prefix] {
      for (size_t k = 0; k < kWrites; ++k) {
        const std::string name = prefix + std::to_string(k);
        engine.add({{.session = name, .item = name},
                    {.user = Shop::user(k % 5), .session = name, .item = Shop::item(k % shop.items)}});
        // A write shows in the very next query.
        const Ask ask{.user = Shop::user(k % 5), .candidates = Ids{name}, .rules = R"({"seen": "exclude"})"};
        const Answer answer = engine.recommend(ask);
        faults += !answer.items.empty() || answer.unknown_ids != 0 ? 1 : 0;
      }
    });
  }
  spawn(true, [&] {
    for (int k = 0; k < 8; ++k) {
      engine.import(Events(start.begin(), start.begin() + 100));
      engine.put_items({{Shop::item(k), {{"price", k}}}});
      engine.configure({{"event_types", {{"purchase", 2 + k}}}, {"threads", 1 + k % 2}});
    }
  });
  spawn(true, [&] {
    for (const char* model : {"als", "ease", "item-knn", "session-knn", "als"}) engine.train({{"model", model}});
  });
  for (int reader = 0; reader < 2; ++reader) {
    spawn(false, [&] {
      uint64_t version = 0;
      for (size_t k = 0; writing > 0 || k < 20; ++k) {
        const std::vector<Ask> asks{{.user = Shop::user(k % 8)},
                                    {.session = "a" + std::to_string(k % kWrites)},
                                    {.similar_to = {Shop::item(k % 9)}}};
        for (const Answer& answer : engine.recommend_batch(std::vector(k % 8 == 0 ? 40 : 1, asks[k % 3]))) {
          const bool is_full = std::set(answer.items.begin(), answer.items.end()).size() == 10;
          faults += is_full && answer.model_version >= std::exchange(version, answer.model_version) ? 0 : 1;
          ++answers;
        }
        if (k % 64 == 0) faults += engine.scan({{"user", Shop::user(0)}}).size() < shop.events_per_user ? 1 : 0;
      }
    });
  }
  threads.clear();

  CHECK(faults == 0);
  CHECK(answers > 0);
  CHECK(engine.describe()["events"] == start.size() + 4 * kWrites + 800);
  CHECK(Engine(scratch.path()).recommend({.user = Shop::user(1)}) == engine.recommend({.user = Shop::user(1)}));
}

TEST_CASE("queries during retrains, swaps and rollbacks never fail, and never see half a model") {
  const Scratch scratch;
  const Engine engine(scratch.path(), {{"durability", "process"}, {"retrain", {{"events", 1}, {"threads", 2}}}});
  const Engine replica(scratch.path(), {{"read_only", true}});
  engine.add(Shop{.events_per_user = 4}.events());
  engine.train({{"model", "als"}, {"options", {{"factors", 4}}}});
  wait_until([&] { return replica.recommend({}).model_version == 1; });

  // No event changes this asker, so the model alone decides the answer.
  const Ask ask{.history = {Shop::item(0), Shop::item(4)}, .rules = R"({"sources": ["model"]})"};
  struct Seen {
    std::map<uint64_t, Answer> by_version;
    std::atomic<uint64_t> version = 0;
    int faults = 0;
  };
  std::array<Seen, 2> seen;
  std::vector<std::jthread> readers;
  for (const Engine* asked : {&engine, &replica}) {
    readers.emplace_back([&, asked, &mine = seen[readers.size()]](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::yield()) try {
          const Answer answer = asked->recommend(ask);
          const Answer& first = mine.by_version.emplace(answer.model_version, answer).first->second;
          mine.faults += answer == first && answer.items.size() == 10 ? 0 : 1;
          mine.version = answer.model_version;
        } catch (const Failure&) {
          ++mine.faults;
        }
    });
  }
  const auto wait_for_version = [&](uint64_t version) {
    wait_until([&] { return seen[0].version == version && seen[1].version == version; });
  };
  wait_for_version(1);
  for (const uint64_t version : {2, 3}) {
    engine.add(Shop{.users = 300, .events_per_user = 8, .seed = version}.events());
    wait_for_version(version);
    call([&](auto error) { return recsys_rollback(engine.get(), nullptr, nullptr, error); });
    wait_for_version(1);
  }
  readers.clear();

  CHECK(seen[0].faults + seen[1].faults == 0);
  CHECK(seen[0].by_version == seen[1].by_version);
  CHECK(seen[0].by_version[1].scores != seen[0].by_version[3].scores);
}

TEST_CASE("filters and likeness hold while stock flips, beside a second writer and retrains") {
  const Scratch scratch;
  const Shop shop{.users = 60, .items = 60, .events_per_user = 6};
  const Engine engine(scratch.path(), {{"durability", "process"}, {"retrain", {{"events", 5}}}, {"busy_timeout", 100}});
  const Engine other(scratch.path(), {{"durability", "process"}, {"busy_timeout", 100}});
  engine.add(shop.events());
  engine.put_items(shop.item_attributes());
  engine.train({{"model", "item-knn"}});
  // Each put stocks either the odd items or the even ones, so no answer may mix them.
  const auto flip = [&](const Engine& writer, size_t round) {
    Json stock;
    for (size_t k = 0; k < shop.items; ++k) stock[Shop::item(k)] = {{"in_stock", (k + round) % 2 == 0}};
    writer.put_items(stock);
  };
  flip(engine, 0);

  std::atomic<int> faults = 0;
  std::vector<std::jthread> readers;
  for (const char* relation : {"alike", "together"}) {
    readers.emplace_back([&, relation](const std::stop_token& stop) {
      const Json rules{{"filter", {{"in_stock", true}}}, {"relation", relation}, {"diversity", 0.3}};
      for (; !stop.stop_requested(); std::this_thread::yield()) {
        const Ids items = engine.recommend({.similar_to = {Shop::item(0)}, .rules = rules.dump()}).items;
        const auto odd = std::ranges::count_if(items, [&](const auto& item) { return shop.aisle_of(item) % 2 == 1; });
        faults += items.size() == 10 && odd % 10 == 0 ? 0 : 1;
      }
    });
  }
  // Often enough for the old descriptions to be cleared away twice.
  for (size_t round = 1; round <= 40; ++round) {
    flip(round % 2 == 0 ? engine : other, round);
    (round % 3 == 0 ? engine : other).add({{.user = Shop::user(round), .item = Shop::item(round)}});
  }
  wait_until([&] { return engine.describe()["slots"]["default"].contains("retrain"); });
  readers.clear();
  CHECK(faults == 0);

  engine.refresh();
  const Engine never_flipped;
  never_flipped.add(shop.events());
  never_flipped.put_items(shop.item_attributes());
  flip(never_flipped, 0);
  for (size_t round = 1; round <= 40; ++round)
    never_flipped.add({{.user = Shop::user(round), .item = Shop::item(round)}});
  const Ask alike{.similar_to = {Shop::item(1)}, .count = 60, .rules = R"({"sources": ["content"]})"};
  const std::vector<double> expected = never_flipped.recommend(alike).scores;
  const std::vector<double> scores = engine.recommend(alike).scores;
  REQUIRE(scores.size() == expected.size());
  REQUIRE(!scores.empty());
  for (size_t i = 0; i < scores.size(); ++i) CHECK(scores[i] == doctest::Approx(expected[i]));
}

TEST_CASE("queries are answered in full while users are merged, forgotten and come back") {
  const Shop shop{.users = 60, .items = 60, .events_per_user = 6};
  const Engine engine;
  engine.add(shop.events());
  engine.train({{"model", "item-knn"}});
  std::atomic<int> faults = 0;
  std::vector<std::jthread> readers;
  for (const char* rules : {"{}", R"({"sources": ["neighbours", "trending"]})"}) {
    readers.emplace_back([&, rules](const std::stop_token& stop) {
      for (size_t k = 0; !stop.stop_requested(); ++k, std::this_thread::yield()) {
        faults += engine.recommend({.user = Shop::user(k % shop.users), .rules = rules}).items.size() == 10 ? 0 : 1;
        faults += engine.scan({{"what", "users"}}).dump().find(R"("id":"")") == std::string::npos ? 0 : 1;
      }
    });
  }
  for (size_t k = 0; k < shop.users; k += 2) {
    engine.merge({Shop::user(k + 1)}, Shop::user(k));
    engine.forget({Shop::user(k + 1)});
    engine.add({{.user = Shop::user(k), .item = Shop::item(k)}});
  }
  readers.clear();
  CHECK(faults == 0);
  CHECK(engine.describe()["events"] == shop.users / 2);
}

TEST_CASE("an answer from a snapshot does not change when later events arrive") {
  const Shop shop;
  const Engine engine;
  engine.add(shop.events());
  engine.add({{.session = "visit", .item = Shop::item(3)}});
  const char* const item = "item-2";
  const std::vector<serve::Request> requests{
      {.user = "user-0"},         {.session = "visit"}, {.user = "user-1", .session = "visit"},
      {.similar_to = {&item, 1}}, {.user = "user-300"}, {.count = 1000}};

  for (const char* model : {"", "als", "session-knn"}) {
    if (*model != '\0') engine.train({{"model", model}});
    const auto state = engine.get()->writer.state();
    const auto answers = [&] {
      Json all;
      for (const serve::Request& request : requests) {
        for (const serve::Pick& pick : serve::recommend(*state, request).picks)
          all.push_back({pick.item, pick.score, pick.source});
      }
      return all;
    };
    const Json before = answers();
    std::atomic<bool> done = false;
    const std::jthread writer([&] {
      engine.add({{.user = "user-2", .session = "visit", .item = item}, {.user = "user-0", .item = item, .time = 1}});
      for (uint64_t seed = 2; seed < 5; ++seed)
        engine.add(Shop{.users = 400, .items = 400 * seed, .seed = seed}.events());
      engine.put_items({{item, Json::object()}});
      engine.configure({{"event_types", {{"rate", 1 + std::strlen(model)}}}});
      done = true;
    });
    bool is_same = true;
    for (bool last = false; !last;) {
      last = done;
      is_same &= answers() == before;
    }
    CHECK(is_same);
  }
}

TEST_CASE("a progress callback may use the engine, and events added during training are folded in") {
  const Engine engine;
  engine.add(Shop().events());
  const Ask ask{.user = Shop::user(0), .rules = R"({"seen": "allow"})"};
  engine.train({{"model", "als"}});
  const Answer before = engine.recommend(ask);
  engine.train({{"model", "als"}}, [&](const recsys_progress&) {
    engine.add({{.user = ask.user, .item = Shop::item(1), .type = "purchase"}});
    CHECK(engine.recommend(ask).model_version == 1);
    return false;
  });
  CHECK(engine.recommend(ask).scores != before.scores);
}

TEST_CASE("engines that start together on a new file all open it") {
  const Scratch scratch;
  std::atomic<int> faults = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      try {
        Engine(scratch.path()).add({{.user = "u", .item = "i"}});
      } catch (const Failure&) {
        ++faults;
      }
    });
  }
  threads.clear();
  CHECK(faults == 0);
  CHECK(Engine(scratch.path()).describe()["events"] == 4);
}

}  // namespace recsys::test
