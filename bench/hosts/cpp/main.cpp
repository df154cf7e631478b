// The host in C++. bench/interfaces.py gives the commands and the files.

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <recsys.hpp>
#include <sstream>

namespace {

constexpr size_t kBatch = 10'000;
constexpr size_t kPage = 256;

using Fields = std::vector<std::string>;

Fields split(const std::string& text, char separator) {
  Fields fields;
  std::istringstream stream(text.empty() ? text : text + separator);
  for (std::string field; std::getline(stream, field, separator);) fields.push_back(field);
  return fields;
}

std::optional<std::string> given(const std::string& field) {
  return field.empty() ? std::nullopt : std::optional(field);
}

recsys::Event event_of(const Fields& row) {
  recsys::Event event{.user = row[0], .session = given(row[1]), .item = row[2], .time = std::stod(row[3])};
  if (!row[4].empty()) event.rating = std::stod(row[4]);
  return event;
}

recsys::Attributes attributes_of(const Fields& row) { return {row[0], row[1]}; }

recsys::Request request_of(const Fields& row) {
  recsys::Request request{
      .user = given(row[0]), .history = split(row[3], ' '), .similar_to = split(row[4], ' '), .rules = given(row[2])};
  if (!row[1].empty()) request.count = std::stoul(row[1]);
  if (!row[5].empty()) request.candidates = split(row[5], ' ');
  return request;
}

template <class Row>
std::vector<Row> read(const std::string& path, Row (*convert)(const Fields&)) {
  std::vector<Row> rows;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) rows.push_back(convert(split(line, '\t')));
  return rows;
}

template <class Work>
double timed(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

struct Host {
  double run(const std::string& verb, const std::string& argument) {
    if (verb == "open") {
      const std::string options = R"({"threads": 1})";
      return timed([&] {
        engine =
            *(argument.empty() ? recsys::Engine::open_in_memory(options) : recsys::Engine::open(argument, options));
      });
    }
    if (verb == "close") return timed([&] { engine.close(); });
    if (verb == "train") return timed([&] { engine.train(argument).value(); });
    if (verb == "evaluate") return timed([&] { engine.evaluate(argument).value(); });
    if (verb == "scan") return timed([&] { scan(argument); });
    if (verb == "export-model") return timed([&] { engine.export_model(argument).value(); });
    if (verb == "import-model") return timed([&] { engine.import_model(argument).value(); });
    if (verb == "forget") return timed([&] { engine.forget_users({argument}).value(); });
    if (verb == "put") return timed([&, rows = read(argument, attributes_of)] { engine.put_items(rows).value(); });
    if (verb == "add" || verb == "import")
      return timed([&, events = read(argument, event_of)] { load(events, verb == "import"); });
    const std::vector<recsys::Request> requests = read(argument, request_of);
    const auto pass = [&] { ask(requests, verb.starts_with("predict"), verb.ends_with("batch")); };
    return std::min({timed(pass), timed(pass), timed(pass)});
  }

  void load(const std::vector<recsys::Event>& events, bool is_import) {
    std::optional<recsys::Import> import;
    if (is_import) import = engine.import_begin().value();
    for (size_t i = 0; i < events.size(); i += kBatch) {
      const recsys::Span<const recsys::Event> batch(&events[i], std::min(kBatch, events.size() - i));
      import ? import->append(batch).value() : void(engine.add_events(batch).value());
    }
    if (import) import->commit().value();
  }

  void scan(const std::string& options) const {
    for (recsys::Cursor cursor = engine.scan(options).value(); cursor.next(kPage).value() != "[]";) {
    }
  }

  void ask(const std::vector<recsys::Request>& requests, bool predicts, bool is_batch) {
    if (is_batch) {
      for (const auto answer : *(predicts ? engine.predict_batch(requests) : engine.recommend_batch(requests)))
        touch(answer);
    } else {
      for (const auto& request : requests) touch(*(predicts ? engine.predict(request) : engine.recommend(request)));
    }
  }

  void touch(recsys::AnswerView answer) {
    for (const recsys::Item item : answer) id_bytes += item.item.size();
  }

  recsys::Engine engine;
  size_t id_bytes = 0;
};

}  // namespace

int main() {
  Host host;
  for (std::string line; std::getline(std::cin, line); host.id_bytes = 0) {
    const Fields command = split(line, '\t');
    const double seconds = host.run(command[0], command[1]);
    std::cout << seconds << ' ' << host.id_bytes << '\n' << std::flush;
  }
}
