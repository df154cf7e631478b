// A game's item shop. Every frame, the game tells recsys what players bought and asks what to offer one of them, while
// another thread retrains the model without a pause. It prints how much of a frame that took at worst.
//
//   c++ -std=c++20 -O2 -fno-exceptions examples/cpp/game_loop.cpp $(pkg-config --cflags --libs recsys) && ./a.out

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <recsys.hpp>
#include <thread>

namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr int kFrames = 120;
constexpr std::chrono::microseconds kFrameTime{1'000'000 / 60};

/// Stands in for the game: each player has a class, and mostly buys its gear.
class World {
 public:
  std::vector<recsys::Event> purchases(size_t count) {
    std::vector<recsys::Event> events(count);
    for (recsys::Event& event : events) {
      const size_t player = below(kPlayers);
      const size_t gear = below(10) == 0 ? below(std::size(kClasses)) : player;
      event = {.user = name(player, player), .item = name(gear, below(kGearOfClass)) + "-gear", .type = "purchase"};
    }
    return events;
  }

  std::string player_in_shop() {
    const size_t player = below(kPlayers);
    return name(player, player);
  }

 private:
  static constexpr const char* kClasses[] = {"knight", "wizard", "ranger", "thief"};
  static constexpr size_t kPlayers = 2000;
  static constexpr size_t kGearOfClass = 100;

  static std::string name(size_t kind, size_t number) {
    return kClasses[kind % std::size(kClasses)] + std::to_string(number);
  }

  size_t below(size_t bound) { return random_() % bound; }

  std::random_device seed_;
  std::mt19937 random_{seed_()};
};

/// A game would log the error and play on without offers.
template <class T>
void exit_on_error(const recsys::Expected<T>& outcome) {
  if (outcome) return;
  std::fprintf(stderr, "recsys: %s\n", outcome.error().what());
  std::exit(EXIT_FAILURE);
}

/// Each model replaces the last at once. Until the first is there, live neighbours answer.
void retrain(const std::stop_token& stop, recsys::Engine& engine) {
  const auto until_stopped = [&](const recsys::Progress&) {
    return stop.stop_requested() ? recsys::Flow::cancel : recsys::Flow::proceed;
  };
  while (!stop.stop_requested()) {
    const auto report = engine.train(R"({"model": "als", "options": {"factors": 16}})", until_stopped);
    if (!report && report.error().status() != recsys::Status::cancelled) exit_on_error(report);
  }
}

}  // namespace

int main() {
  // With one thread, the library starts none of its own, and the game decides what runs where.
  auto engine = recsys::Engine::open_in_memory(R"({"threads": 1})");
  exit_on_error(engine);
  World world;
  exit_on_error(engine->add_events(world.purchases(40'000)));
  const std::jthread trainer(retrain, std::ref(*engine));

  recsys::Request request{.count = 3};
  recsys::Answer offers;  // Used again in each frame, so that a query allocates nothing.
  std::vector<double> costs;
  Clock::time_point next_frame = Clock::now();
  for (int frame = 0; frame < kFrames; ++frame) {
    const std::vector<recsys::Event> purchases = world.purchases(20);
    request.user = world.player_in_shop();

    const Clock::time_point start = Clock::now();
    exit_on_error(engine->add_events(purchases));
    exit_on_error(engine->recommend(request, offers));
    costs.push_back(Milliseconds(Clock::now() - start).count());

    if (frame % 30 == 0) {
      std::string line = "For " + *request.user + ":";
      for (const recsys::Item offer : offers) line.append(" ").append(offer.item);
      line.append(" (").append(offers[0].source).append(", version ");
      std::printf("%s%ju)\n", line.c_str(), uintmax_t{offers.model_version()});
    }
    std::this_thread::sleep_until(next_frame += kFrameTime);
  }

  std::ranges::sort(costs);
  std::printf(
      "Over %d frames and %ju new models, recsys took %.3f ms of the median frame and %.3f ms of the worst frame.\n",
      kFrames, uintmax_t{offers.model_version()}, costs[costs.size() / 2], costs.back());
}
