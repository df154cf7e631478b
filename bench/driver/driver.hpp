#pragma once

#include <recsys_c.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>
#include <nlohmann/json.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/clock.hpp"

/// Our side of the benchmarks. Each work takes its arguments and returns its figures, in seconds, as JSON.
namespace recsys::bench {

using Json = nlohmann::json;

Json train(const Json& arguments);
Json queries(const Json& arguments);
Json clicks(const Json& arguments);
Json threads(const Json& arguments);
Json two_stages(const Json& arguments);
Json rules(const Json& arguments);
Json search(const Json& arguments);
Json approximate(const Json& arguments);
Json trained_vectors(const Json& arguments);
Json storage(const Json& arguments);
Json sqlite_rows(const Json& arguments);
Json tables(const Json& arguments);
Json topics(const Json& arguments);
Json scale(const Json& arguments);
Json footprint(const Json& arguments);
Json sweep_models(const Json& arguments);
Json sweep_calls(const Json& arguments);

/// The events of a CSV file on standard input, which has a header and no quotes.
class Input {
 public:
  Input();

  /// As a live system sees them: the users' events interleaved, each user's still in order.
  void interleave();

  std::vector<recsys_event> events;
  std::vector<const char*> users;  ///< Distinct.

 private:
  std::deque<std::string> lines_;
  std::deque<std::string> interleaved_ids_;
};

/// Calls a function of the ABI, adding the error argument.
template <class Function, class... Args>
void call(Function function, Args... args) {
  recsys_error* error = nullptr;
  if (function(args..., &error) != RECSYS_OK) throw std::runtime_error(recsys_error_message(error));
}

using Engine = std::unique_ptr<recsys_engine, void (*)(recsys_engine*)>;

using Result = std::unique_ptr<recsys_result, void (*)(recsys_result*)>;

Result new_result();

/// In memory, with a null path.
Engine open(const char* path, const Json& arguments);

void add(const Engine& engine, std::span<const recsys_event> events);

/// Opens an engine that holds the input.
Engine open_with(const Input& input, const char* path, const Json& arguments);

/// Trains the "recipe" of the arguments, and returns the report.
Json fit(const Engine& engine, const Json& arguments);

/// The fastest of a few rounds, as the peers' are taken.
template <class Work>
double best_seconds(Work work, int rounds = 3) {
  double best = INFINITY;
  for (int round = 0; round < rounds; ++round) {
    const Stopwatch clock;
    work();
    best = std::min(best, clock.seconds());
  }
  return best;
}

/// The mean for a top-10 for each of `users`, after `prepare(request, i)`.
template <class Prepare>
double seconds_per_query(const Engine& engine, std::span<const char* const> users, Prepare prepare) {
  const Result result = new_result();
  return best_seconds([&] {
           for (size_t i = 0; i < users.size(); ++i) {
             recsys_request request{.size = sizeof request, .user = users[i]};
             prepare(request, i);
             call(recsys_recommend, engine.get(), &request, result.get());
           }
         }) /
         users.size();
}

}  // namespace recsys::bench
