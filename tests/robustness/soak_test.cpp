#include <doctest/doctest.h>
#include <fmt/core.h>
#include <malloc.h>
#include <sqlite3.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "base/clock.hpp"
#include "base/random.hpp"
#include "form.hpp"
#include "support/scratch.hpp"
#include "support/shop.hpp"
#include "support/waiting.hpp"

namespace recsys::test {
namespace {

const Shop kShop{.users = 200, .items = 400, .events_per_user = 10};
constexpr size_t kPutsInRound = 100;

/// In bytes. The heap leaves out SQLite's, whose caches fill slowly up to their limit.
struct Usage {
  static Usage now() {
    const struct mallinfo2 heap = mallinfo2();
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return {static_cast<double>(heap.uordblks + heap.hblkhd) - sqlite3_memory_used(), pages * getpagesize()};
  }

  double heap = INFINITY;
  double resident = INFINITY;
};

/// A busy shop's moment: a little is sold, stock and prices change, and no two queries have the same rules.
void live_one_round(const Engine& engine, const Engine& replica, size_t round, Random& random) {
  const auto user = [&] { return Shop::user(random.below(kShop.users)); };
  const auto item = [&] { return Shop::item(random.below(kShop.items)); };
  engine.add({{.user = user(), .item = item()}});

  Json changes;
  for (size_t k = 0; k < kPutsInRound; ++k) {
    changes[Shop::item((round * kPutsInRound + k) % kShop.items)] = {
        {"in_stock", random.below(2) == 0}, {"price", 1 + random.below(500)}, {"batch", std::to_string(random.bits())}};
  }
  engine.put_items(changes);
  engine.put_users({{user(), {{"last_seen", std::to_string(round)}}}});
  if (round == 0) replica.refresh();

  const std::array rules{
      fmt::format(R"({{"filter": {{"in_stock": true, "price": {{"$lt": {}}}}}}})", 100 + round),
      fmt::format(R"({{"boost": {{"filter": {{"tag{}": 1}}, "weight": 2}}, "limit_per": {{"brand": 2}}}})", round),
      fmt::format(R"({{"diversity": {}, "explore": 0.2, "explain": true}})", random.uniform()),
      fmt::format(R"({{"sources": ["content"], "seen": {{"days": {}}}}})", round)};
  for (const std::string& one : rules) {
    const Engine& asked = random.below(2) == 0 ? engine : replica;
    REQUIRE(!asked.recommend({.user = user(), .rules = one}).items.empty());
    asked.recommend({.session = "new" + std::to_string(round), .similar_to = {item()}, .rules = one});
  }
  if (round % 50 != 0) return;
  engine.train({{"model", round % 100 == 0 ? "als" : "item-knn"}, {"slot", "challenger"}});
  std::jthread([&] { replica.recommend_batch(std::vector(40, Ask{.user = user()})); }).join();
}

}  // namespace

TEST_CASE("memory stays flat under puts, queries and retrains" * doctest::test_suite("soak")) {
  const size_t rounds = is_long_form() ? 6000 : 300;
  const std::chrono::milliseconds pace(is_long_form() ? 100 : 0);
  const Scratch scratch;
  const Engine engine(scratch.path(),
                      {{"durability", "process"}, {"retrain", {{"events", is_long_form() ? 100 : 30}}}});
  const Engine replica(scratch.path(), {{"read_only", true}});
  // With every item liked from the start, the models keep their shapes. New shapes would fill oneDNN's caches for a
  // while.
  for (size_t k = 0; k < kShop.items; ++k)
    engine.add({{.user = Shop::user(k / 2), .item = Shop::item(k), .time = 1e9}});
  engine.add(kShop.events());
  engine.put_items(kShop.item_attributes());
  engine.train({{"model", "als"}, {"options", {{"factors", 16}}}});

  // The least of each fifth, which ends between two retrains, since those have memory of their own. The first warms up.
  std::array<Usage, 5> least;
  Random random(1);
  const auto start = std::chrono::steady_clock::now();
  for (size_t round = 0; round < rounds; ++round) {
    std::this_thread::sleep_until(start + round * pace);
    live_one_round(engine, replica, round, random);
    if ((round + 1) % (rounds / least.size()) == 0) {
      wait_until([&] {
        return engine.describe().value("/slots/default/retrain/outcome"_json_pointer, "running") != "running";
      });
    }
    Usage& fifth = least[round * least.size() / rounds];
    const Usage now = Usage::now();
    fifth = {std::min(fifth.heap, now.heap), std::min(fifth.resident, now.resident)};
  }

  // Events are history, which each engine keeps.
  const double for_events = 2 * 100.0 * rounds;
  CHECK(least[4].heap - least[1].heap < for_events + 1e6);
  CHECK(least[4].resident - least[1].resident < for_events + 16e6);
  CHECK(sqlite3_memory_used() < 8e6);
  if (!is_long_form()) return;
  const Json slots = engine.describe()["slots"];
  MESSAGE(rounds, " rounds, ", rounds * kPutsInRound, " items put, ", slots["default"]["version"].dump(),
          " versions by retraining and ", slots["challenger"]["version"].dump(), " by training");
  for (const Usage& fifth : least) MESSAGE("heap ", fifth.heap / 1e6, " MB, resident ", fifth.resident / 1e6, " MB");
}

}  // namespace recsys::test
