// Times the hot calls through the C++ binding, in their plainest form. Usage: main DB USERS_FILE

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <iostream>
#include <recsys.hpp>

namespace {

volatile size_t sink;

void touch(recsys::AnswerView answer) {
  size_t sum = 0;
  for (const recsys::Item item : answer) sum += item.item.size() + item.item[0];
  sink = sum;
}

template <class Work>
double best_of(int passes, Work work) {
  double best = INFINITY;
  for (int pass = 0; pass < passes; ++pass) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

double time_add() {
  constexpr size_t kEvents = 200'000;
  constexpr size_t kBatch = 10'000;
  std::vector<recsys::Event> events(kEvents);
  for (size_t i = 0; i < kEvents; ++i) {
    events[i] = {.user = 'u' + std::to_string(i % 5000),
                 .item = 'i' + std::to_string(i * 7919 % 20011),
                 .time = 1.7e9 + static_cast<double>(i)};
  }
  double best = INFINITY;
  for (int pass = 0; pass < 3; ++pass) {
    recsys::Engine engine = recsys::Engine::open_in_memory().value();
    best = std::min(best, best_of(1, [&] {
                      for (size_t i = 0; i < kEvents; i += kBatch) engine.add_events({&events[i], kBatch}).value();
                    }));
  }
  return best / kEvents;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "Usage: main DB USERS_FILE\n";
    return 2;
  }
  std::vector<recsys::Request> all;
  std::ifstream file(argv[2]);
  for (std::string user; std::getline(file, user);) all.push_back({.user = user});
  const recsys::Engine engine = recsys::Engine::open(argv[1], R"({"threads": 1, "read_only": true})").value();

  const auto time_query = [&](const std::optional<std::string>& rules) {
    const auto ask_each = [&] {
      for (const recsys::Request& one : all) touch(engine.recommend({.user = one.user, .rules = rules}).value());
    };
    return best_of(15, ask_each) / static_cast<double>(all.size());
  };
  const auto ask_all = [&] {
    for (const recsys::AnswerView answer : engine.recommend_batch(all).value()) touch(answer);
  };
  std::cout << R"({"query": )" << time_query(std::nullopt) << R"(, "filtered": )"
            << time_query(R"({"seen": "allow", "filter": {"x": {"$exists": false}}})") << R"(, "batch": )"
            << best_of(5, ask_all) << R"(, "add": )" << time_add() << "}\n";
}
