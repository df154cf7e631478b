#include "driver.hpp"

#include <cstring>
#include <iostream>
#include <map>
#include <unordered_map>

#include "base/random.hpp"

namespace recsys::bench {
namespace {

/// Cuts `line` at its commas, in place.
std::vector<const char*> split(std::string& line) {
  std::vector<const char*> fields;
  for (char* rest = line.data(); rest != nullptr;) fields.push_back(strsep(&rest, ",\r"));
  return fields;
}

}  // namespace

Input::Input() {
  std::ios::sync_with_stdio(false);
  std::string header;
  std::getline(std::cin, header);
  const std::vector<const char*> columns = split(header);
  for (std::string line; std::getline(std::cin, line);) {
    const std::vector<const char*> fields = split(lines_.emplace_back(line));
    recsys_event& event = events.emplace_back(recsys_event{.flags = RECSYS_EVENT_UNTIMED});
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::string_view column = columns[i];
      if (column == "user") event.user = fields.at(i);
      if (column == "session") event.session = fields.at(i);
      if (column == "item") event.item = fields.at(i);
      if (column == "rating") event.rating = std::stod(fields.at(i));
      if (column == "time") std::tie(event.time, event.flags) = std::pair(std::stod(fields.at(i)), 0);
    }
  }
  std::unordered_map<std::string_view, bool> met;
  for (const recsys_event& event : events) {
    if (event.user != nullptr && !std::exchange(met[event.user], true)) users.push_back(event.user);
  }
}

void Input::interleave() {
  std::vector<const char*> turns;
  std::unordered_map<std::string_view, std::deque<recsys_event>> waiting;
  Random random(1);
  for (const recsys_event& event : events) {
    waiting[event.user].push_back(event);
    turns.push_back(event.user);
    std::swap(turns.back(), turns[random.below(turns.size())]);
  }
  // Copied in their new order, as a host's buffer would hold them.
  std::deque<std::string> ids;
  for (size_t i = 0; i < events.size(); ++i) {
    auto& queue = waiting[turns[i]];
    events[i] = queue.front();
    events[i].user = ids.emplace_back(events[i].user).c_str();
    events[i].item = ids.emplace_back(events[i].item).c_str();
    queue.pop_front();
  }
  interleaved_ids_ = std::move(ids);
}

Result new_result() {
  recsys_result* made = nullptr;
  call(recsys_result_create, &made);
  return {made, recsys_result_free};
}

Engine open(const char* path, const Json& arguments) {
  recsys_engine* engine = nullptr;
  call(recsys_open, path, Json{{"threads", arguments.at("threads")}}.dump().c_str(), &engine);
  return {engine, recsys_close};
}

void add(const Engine& engine, std::span<const recsys_event> events) {
  call(recsys_add_events, engine.get(), events.data(), events.size(), sizeof(recsys_event), nullptr);
}

Engine open_with(const Input& input, const char* path, const Json& arguments) {
  Engine engine = open(path, arguments);
  add(engine, input.events);
  return engine;
}

Json fit(const Engine& engine, const Json& arguments) {
  char* text = nullptr;
  call(recsys_train, engine.get(), arguments.at("recipe").dump().c_str(), nullptr, nullptr, &text);
  const std::unique_ptr<char, void (*)(char*)> report(text, recsys_string_free);
  return Json::parse(text);
}

/// The whole call: reading the events, training, indexing, and storing the model in an engine in memory.
Json train(const Json& arguments) {
  const Engine engine = open_with(Input(), nullptr, arguments);
  Json report;
  const double seconds = best_seconds([&] { report = fit(engine, arguments); }, arguments.value("rounds", 3));
  return {{"seconds", seconds}, {"report", report}};
}

}  // namespace recsys::bench

int main(int argc, char** argv) try {
  using namespace recsys::bench;
  const std::map<std::string_view, Json (*)(const Json&)> works{{"train", train},
                                                                {"queries", queries},
                                                                {"threads", threads},
                                                                {"search", search},
                                                                {"storage", storage},
                                                                {"sqlite-rows", sqlite_rows},
                                                                {"tables", tables},
                                                                {"clicks", clicks},
                                                                {"topics", topics},
                                                                {"two-stages", two_stages},
                                                                {"rules", rules},
                                                                {"scale", scale},
                                                                {"footprint", footprint},
                                                                {"sweep-models", sweep_models},
                                                                {"sweep-calls", sweep_calls},
                                                                {"trained-vectors", trained_vectors},
                                                                {"approximate", approximate}};
  if (argc != 3) throw std::runtime_error("usage: recsys_bench WORK ARGUMENTS_JSON < EVENTS.csv; bench/run calls it");
  std::cout << works.at(argv[1])(Json::parse(argv[2])) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
