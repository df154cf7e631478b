#include "ledger.hpp"

#include <array>

#include "child.hpp"

namespace recsys::test {
namespace {

using enum Ledger::Change;

Events batch_of(uint64_t step) {
  Events events(3 + step % 5);
  for (size_t i = 0; i < events.size(); ++i) {
    events[i] = {.user = "user-" + std::to_string(step % 11), .item = "item-" + std::to_string((step + i) % 23)};
    events[i].time = 1 + step;
  }
  // Some batches take several pages.
  if (step % 3 == 0) events[0].text.assign(20'000, 'a' + step % 26);
  return events;
}

}  // namespace

Ledger::Change Ledger::change_at(uint64_t step) {
  constexpr std::array kRound{kAdd, kImport, kPut, kAdd, kTrain};
  return kRound[step % kRound.size()];
}

void Ledger::write(const Engine& engine, uint64_t step, const Engine::Progress& progress) {
  const Change change = change_at(step);
  if (change == kAdd) engine.add(batch_of(step));
  if (change == kImport) engine.import(batch_of(step));
  if (change == kPut) engine.put_items({{"item-0", {{"step", step}}}});
  if (change == kTrain) engine.train({{"model", "als"}, {"options", {{"factors", 128}, {"epochs", 2}}}}, progress);
}

uint64_t Ledger::steps_in(const Engine& engine) {
  const Json events = engine.scan();
  const Json item = engine.scan({{"what", "items"}, {"id", "item-0"}});
  const int64_t last_put = item.empty() ? -1 : item[0]["attributes"].value("step", -1);
  const Answer answer = engine.recommend({.user = "user-0", .count = 1, .rules = R"({"seen": "allow"})"});
  expect(answer.model_version == 0 || answer.sources.at(0) == "als", "the model answers");

  size_t next_event = 0;
  uint64_t models = 0;
  int64_t puts_up_to = -1;
  uint64_t step = 0;
  for (;; ++step) {
    if (change_at(step) == kTrain) {
      if (models == answer.model_version) break;
      ++models;
    } else if (change_at(step) == kPut) {
      if (puts_up_to == last_put) break;
      puts_up_to = step;
    } else {
      if (next_event == events.size()) break;
      for (const Event& written : batch_of(step)) {
        const Json& read = events.at(next_event++);
        expect(read["user"] == written.user && read["item"] == written.item && read["time"] == *written.time &&
                   read.value("text", "") == written.text,
               "the events are those written");
      }
    }
  }
  expect(next_event == events.size() && models == answer.model_version && puts_up_to == last_put,
         "the file holds every step before its last");
  return step;
}

}  // namespace recsys::test
