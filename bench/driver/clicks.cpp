// Live sessions through the C ABI: each click is stored, and then answered.

#include <unordered_set>

#include "driver.hpp"

namespace recsys::bench {

/// Replays the last clicks of the input as new sessions.
Json clicks(const Json& arguments) {
  constexpr size_t kClicks = 10'000;
  const Input input;
  const Engine engine = open_with(input, nullptr, arguments);
  fit(engine, arguments);
  const Result result = new_result();

  std::string prefix;
  const double seconds = best_seconds([&] {
    prefix += '+';
    for (const recsys_event& old : std::span(input.events).last(kClicks)) {
      const std::string session = prefix + old.session;
      const recsys_event click{.session = session.c_str(), .item = old.item};
      add(engine, {&click, 1});
      const recsys_request request{.size = sizeof request, .session = click.session, .count = 20};
      call(recsys_recommend, engine.get(), &request, result.get());
    }
  });
  std::unordered_set<std::string_view> items;
  for (const recsys_event& event : input.events) items.insert(event.item);
  return {{"seconds", seconds / kClicks}, {"items", items.size()}};
}

}  // namespace recsys::bench
