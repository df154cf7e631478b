// Queries through the C ABI: alone, just after an event, in a batch, on two threads and beside a writer.

#include <atomic>
#include <thread>

#include "base/random.hpp"
#include "driver.hpp"

namespace recsys::bench {
namespace {

class Asker {
 public:
  explicit Asker(const Engine& engine) : engine_(engine.get()) { call(recsys_result_create, &result_); }
  Asker(const Asker&) = delete;
  ~Asker() { recsys_result_free(result_); }

  void ask(const char* user) {
    const recsys_request request{.size = sizeof request, .user = user};
    call(recsys_recommend, engine_, &request, result_);
  }

  double timed(const char* user) {
    const Stopwatch clock;
    ask(user);
    return clock.seconds();
  }

  void ask_each(const std::vector<const char*>& users, int rounds = 1) {
    for (int round = 0; round < rounds; ++round) {
      for (const char* user : users) ask(user);
    }
  }

  void ask_together(const std::vector<const char*>& users) {
    std::vector<recsys_request> requests(users.size());
    for (size_t i = 0; i < users.size(); ++i) requests[i].user = users[i];
    call(recsys_recommend_batch, engine_, requests.data(), requests.size(), sizeof(recsys_request), result_);
  }

  double percentile_99(const std::vector<const char*>& users) {
    Random random(1);
    std::vector<double> times(200000);
    for (double& time : times) time = timed(users[random.below(users.size())]);
    const auto rank = times.begin() + times.size() * 99 / 100;
    std::ranges::nth_element(times, rank);
    return *rank;
  }

 private:
  recsys_engine* engine_;
  recsys_result* result_ = nullptr;
};

void add_a_view(const Engine& engine, const char* user, const Input& input, Random& random) {
  const recsys_event event{.user = user, .item = input.events[random.below(input.events.size())].item};
  add(engine, {&event, 1});
}

}  // namespace

Json queries(const Json& arguments) {
  Input input;
  input.interleave();
  const Engine engine = open_with(input, nullptr, arguments);
  fit(engine, arguments);
  Asker asker(engine);
  const double one = best_seconds([&] { asker.ask_each(input.users); });
  const double all = best_seconds([&] { asker.ask_together(input.users); });

  Random random(1);
  double fresh = INFINITY;
  for (int round = 0; round < 3; ++round) {
    double seconds = 0;
    for (const char* user : input.users) {
      add_a_view(engine, user, input, random);
      seconds += asker.timed(user);
    }
    fresh = std::min(fresh, seconds);
  }
  return {{"one", one / input.users.size()}, {"fresh", fresh / input.users.size()}, {"all", all}};
}

Json threads(const Json& arguments) {
  constexpr int kRounds = 20;
  Input input;
  input.interleave();
  const std::string folder = arguments.at("folder");
  const Engine engine = open_with(input, (folder + "/threads.db").c_str(), arguments);
  fit(engine, arguments);
  const auto ask = [&] { Asker(engine).ask_each(input.users, kRounds); };
  const double asked = kRounds * input.users.size();
  Json figures{{"one_thread", best_seconds(ask) / asked}, {"idle_p99", Asker(engine).percentile_99(input.users)}};
  figures["two_threads"] = best_seconds([&] {
                             const std::jthread other(ask);
                             ask();
                           }) /
                           (2 * asked);

  const auto beside_writer_to = [&](const Engine& written) {
    std::atomic<size_t> writes = 0;
    const Stopwatch clock;
    const std::jthread writer([&](const std::stop_token& stop) {
      for (Random random(2); !stop.stop_requested(); ++writes) {
        add_a_view(written, input.users[random.below(input.users.size())], input, random);
      }
    });
    const double p99 = Asker(engine).percentile_99(input.users);
    return Json{{"p99", p99}, {"writes_per_second", writes / clock.seconds()}};
  };
  // Writes to another file show what the disk's interrupts alone cost a query.
  figures["disturbed"] = beside_writer_to(open((folder + "/other.db").c_str(), arguments));
  figures["busy"] = beside_writer_to(engine);
  return figures;
}

}  // namespace recsys::bench
