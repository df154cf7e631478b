// What the binding adds to the C ABI: lifetimes, errors and conversion. The scenario covers the calls themselves.
// This file is built with exceptions and without.

#include <doctest/doctest.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <recsys.hpp>
#include <thread>

using namespace std::string_literals;
using recsys::Engine;
using recsys::Flow;
using recsys::Status;

/// Apache Arrow's C stream interface.
struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, struct ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, struct ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

namespace {

constexpr const char* kAls = R"({"model": "als", "options": {"factors": 4}})";

recsys::Event viewed(std::string user, std::string item) { return {std::move(user), {}, std::move(item)}; }

recsys::Request of_user(std::string user) { return {std::move(user)}; }

/// Ann has seen one item, and her neighbours like the stove better than the rope.
Engine shop() {
  Engine engine = Engine::open_in_memory(R"({"threads": 1})").value();
  engine
      .add_events({viewed("ann", "tent"), viewed("bob", "tent"), viewed("bob", "stove"), viewed("cy", "tent"),
                   viewed("cy", "stove"), viewed("cy", "rope")})
      .value();
  return engine;
}

std::string ids_of(recsys::AnswerView answer) {
  std::string ids;
  for (const recsys::Item item : answer) ids.append(item.item).append(" ");
  return ids;
}

bool holds(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

template <class T>
bool fails(const recsys::Expected<T>& outcome, Status status, const char* key, int64_t row = -1) {
  return !outcome && outcome.error().status() == status && outcome.error().key() == key && outcome.error().row() == row;
}

template <class T>
bool is_closed(const recsys::Expected<T>& outcome, const char* key = "engine") {
  return fails(outcome, Status::invalid_argument, key) && outcome.error().what() == key + " is closed"s;
}

/// A stream that has no schema, and counts its releases.
ArrowArrayStream broken_stream(int& releases) {
  return {[](ArrowArrayStream*, ArrowSchema*) { return EINVAL; }, [](ArrowArrayStream*, ArrowArray*) { return EINVAL; },
          [](ArrowArrayStream*) { return "the table is gone"; },
          [](ArrowArrayStream* stream) {
            ++*static_cast<int*>(stream->private_data);
            stream->release = nullptr;
          },
          &releases};
}

}  // namespace

TEST_CASE("a string that holds a NUL is refused, and never cut short") {
  Engine engine = shop();
  const std::string bad = "ann\0x"s;
  const std::string before = *engine.describe();

  using Field = std::pair<std::optional<std::string> recsys::Event::*, const char*>;
  for (const auto& [field, key] : {Field{&recsys::Event::user, "user"},
                                   {&recsys::Event::session, "session"},
                                   {&recsys::Event::item, "item"},
                                   {&recsys::Event::type, "type"},
                                   {&recsys::Event::text, "text"},
                                   {&recsys::Event::context, "context"},
                                   {&recsys::Event::source, "source"}}) {
    std::array events{viewed("dan", "tent"), viewed("dan", "rope")};
    events[1].*field = bad;
    CHECK(fails(engine.add_events(events), Status::invalid_data, key, 1));
    CHECK(fails(engine.import_begin()->append(events), Status::invalid_data, key, 1));
  }
  CHECK(fails(engine.put_items({{"peg"}, {bad}}), Status::invalid_data, "id", 1));
  CHECK(fails(engine.put_users({{"dan", "{}\0x"s}}), Status::invalid_data, "attributes", 0));
  CHECK(fails(engine.forget_users({"bob", bad}), Status::invalid_argument, "users", 1));
  CHECK(fails(engine.merge_users({"bob"}, bad), Status::invalid_argument, "into"));
  CHECK(fails(engine.remove_items({"tent\0x"s}), Status::invalid_argument, "items", 0));
  CHECK(fails(engine.train("{}\0x"s), Status::invalid_argument, "options"));
  CHECK(fails(Engine::open(bad), Status::invalid_argument, "path"));
  CHECK(fails(engine.recommend(of_user(bad)), Status::invalid_argument, "user"));
  recsys::Request request;
  request.exclude = {"tent", "stove", bad};
  CHECK(fails(engine.recommend(request), Status::invalid_argument, "exclude"));
  CHECK(fails(engine.recommend_batch({of_user("ann"), request}), Status::invalid_argument, "exclude", 1));
  CHECK(*engine.describe() == before);
}

TEST_CASE("a count of zero gets no items") {
  recsys::Request request = of_user("ann");
  request.count = 0;
  CHECK(shop().recommend(request)->empty());
}

TEST_CASE("an empty id and invalid UTF-8 reach the library, which refuses them") {
  Engine engine = shop();
  CHECK(fails(engine.add_events({viewed("dan", "")}), Status::invalid_data, "item", 0));
  CHECK(fails(engine.add_events({viewed("d\xff", "tent")}), Status::invalid_data, "user", 0));
  CHECK(fails(engine.recommend(of_user("")), Status::invalid_argument, "user"));
}

TEST_CASE("a closed engine, or one that was moved from, refuses every call") {
  std::array<Engine, 2> engines{shop()};
  engines[1] = std::move(engines[0]);
  CHECK(ids_of(*engines[1].recommend(of_user("ann"))) == "stove rope ");
  CHECK(is_closed(engines[1].evaluate(engines[0]), "test"));
  engines[1].close();
  engines[1].close();
  for (Engine& engine : engines) {
    CHECK(is_closed(engine.refresh()));
    CHECK(is_closed(engine.add_events({viewed("dan", "tent")})));
    CHECK(is_closed(engine.put_items({{"tent"}})));
    CHECK(is_closed(engine.import_begin()));
    CHECK(is_closed(engine.train()));
    CHECK(is_closed(engine.export_model_bytes()));
    CHECK(is_closed(engine.recommend({})));
    CHECK(is_closed(engine.predict_batch({})));
  }
}

TEST_CASE("answers, cursors and imports outlive their engine") {
  const recsys::Answer answer = *shop().recommend(of_user("ann"));
  const recsys::Answers answers = *shop().recommend_batch({of_user("bob"), of_user("ann")});
  recsys::Cursor cursor = *shop().scan(R"({"what": "users"})");
  recsys::Import import = *shop().import_begin();

  CHECK(ids_of(answer) == "stove rope ");
  CHECK(answers.size() == 2);
  CHECK(answers[0][0].item == "rope");
  CHECK(holds(*cursor.next(1), "ann"));
  CHECK(import.append({viewed("dan", "tent")}));
  CHECK(holds(*import.commit(), R"("added":1)"));
  CHECK(is_closed(import.commit(), "import"));
  CHECK(is_closed(import.append({}), "import"));

  std::string ids;
  for (const recsys::Item item : shop().recommend(of_user("ann")).value()) ids += item.item;
  CHECK(ids == "stoverope");
}

TEST_CASE("an import that is dropped adds nothing") {
  Engine engine = shop();
  CHECK(engine.import_begin()->append({viewed("ann", "stove")}));
  CHECK(ids_of(*engine.recommend(of_user("ann"))) == "stove rope ");
}

TEST_CASE("an answer can be used again, and is empty after a failure or a move") {
  const Engine engine = shop();
  std::array<recsys::Answer, 2> answers;
  CHECK(answers[0].slot().empty());
  CHECK(engine.recommend(of_user("ann"), answers[0]));
  const char* const memory = answers[0][0].item.data();
  CHECK(engine.recommend(of_user("bob"), answers[0]));
  answers[1] = std::move(answers[0]);
  CHECK(answers[0].empty());
  CHECK(ids_of(answers[1]) == "rope ");
  CHECK(static_cast<const void*>(answers[1][0].item.data()) == memory);
  CHECK(!engine.recommend(of_user("ann\0"s), answers[1]));
  CHECK(answers[1].empty());

  std::array<recsys::Answers, 2> batches;
  CHECK(engine.recommend_batch({of_user("ann")}, batches[0]));
  batches[1] = std::move(batches[0]);
  CHECK(batches[0].empty());
  CHECK(batches[1].size() == 1);
  CHECK(!engine.recommend_batch({of_user("")}, batches[1]));
  CHECK(batches[1].empty());
}

TEST_CASE("closing lets the calls of other threads finish, and refuses their next") {
  for (int round = 0; round < 20; ++round) {
    Engine engine = shop();
    std::atomic<int> answered = 0;
    std::atomic<int> wrong = 0;
    const auto ask_until_closed = [&] {
      for (;; ++answered) {
        const auto answer = engine.recommend(of_user("ann"));
        wrong += answer ? ids_of(*answer) != "stove rope " : !is_closed(answer);
        if (!answer) return;
      }
    };
    std::array threads{std::thread(ask_until_closed), std::thread(ask_until_closed)};
    while (answered + wrong < 10) std::this_thread::yield();
    std::thread other_closer([&] { engine.close(); });
    engine.close();
    other_closer.join();
    for (std::thread& thread : threads) thread.join();
    CHECK(wrong == 0);
  }
}

TEST_CASE("a progress callback can query the engine, and it can be closed or destroyed meanwhile") {
  auto engine = std::make_unique<Engine>(shop());
  int calls = 0;
  const auto report = engine->train(kAls, [&](const recsys::Progress& progress) {
    CHECK(!progress.stage.empty());
    CHECK((progress.fraction >= 0 && progress.fraction <= 1));
    if (++calls == 1) {
      CHECK(engine->recommend(of_user("ann")));
      std::thread([&] { engine->close(); }).join();
      CHECK(is_closed(engine->recommend(of_user("ann"))));
      engine->close();
      engine.reset();
    }
    return Flow::proceed;
  });
  CHECK(calls > 1);
  CHECK(holds(*report, R"("version":1)"));
}

TEST_CASE("a progress callback can cancel, also where the options are left as {}") {
  Engine engine = shop();
  const auto cancel = [](const recsys::Progress&) { return Flow::cancel; };
  CHECK(fails(engine.train({}, cancel), Status::cancelled, ""));
  CHECK(fails(engine.evaluate(R"({"models": ["als"], "split": "last"})", cancel), Status::cancelled, ""));
}

TEST_CASE("a progress callback can end its thread") {
  Engine engine = shop();
  std::thread([&] { (void)engine.train(kAls, [](const recsys::Progress&) -> Flow { pthread_exit(nullptr); }); }).join();
  CHECK(engine.recommend({})->model_version() == 0);
}

TEST_CASE("an Arrow stream is released once, whoever refuses it") {
  Engine engine = shop();
  int releases = 0;
  ArrowArrayStream stream = broken_stream(releases);
  CHECK(holds(engine.import_arrow(&stream).error().what(), "the table is gone"));
  CHECK(releases == 1);
  CHECK(!engine.import_arrow(&stream));
  CHECK(!engine.import_arrow(nullptr));
  stream = broken_stream(releases);
  CHECK(fails(engine.import_arrow(&stream, "{}\0"s), Status::invalid_argument, "options"));
  CHECK(releases == 2);
  engine.close();
  stream = broken_stream(releases);
  CHECK(is_closed(engine.import_arrow(&stream)));
  CHECK(releases == 3);
}

TEST_CASE("als trains in blocks") {
  // Two visitors like the tent and the stove, and a third the rope and the peg.
  const std::string plan =
      *recsys::als_plan(R"({"options": {"factors": 16}, "visitors": 3, "items": 4, "likes": 6, "confidence": 6})");
  const std::vector<uint32_t> visitor_starts{0, 2, 4, 6};
  const std::vector<uint32_t> items_liked{0, 1, 0, 1, 2, 3};
  const std::vector<uint32_t> item_starts{0, 2, 4, 5, 6};
  const std::vector<uint32_t> likers{0, 1, 0, 1, 2, 2};
  const std::vector<float> confidences(6, 1);
  constexpr size_t kFactors = 16;
  std::vector<float> visitors(3 * kFactors);
  std::vector<float> items(4 * kFactors);
  std::vector<float> gram(kFactors * kFactors);

  const recsys::AlsBlock of_visitors{
      recsys::AlsStep::visitors, 0, visitor_starts, items_liked, confidences, items, visitors, gram};
  recsys::AlsBlock of_items{recsys::AlsStep::start, 0, item_starts, likers, confidences, visitors, items, gram};
  recsys::als_solve(plan, of_items).value();
  of_items.step = recsys::AlsStep::items;
  for (int epoch = 0; epoch < 5; ++epoch) {
    recsys::als_solve(plan, of_visitors).value();
    recsys::als_solve(plan, of_items).value();
  }
  of_items.gram = {gram.data(), gram.size() - 1};
  CHECK(!recsys::als_solve(plan, of_items));

  Engine engine = *Engine::open_in_memory();
  CHECK(holds(*engine.als_store(plan, {"tent", "stove", "rope", "peg"}, items), R"("model":"als")"));
  recsys::Request request;
  request.history = {"rope"};
  const recsys::Answer answer = *engine.recommend(request);
  CHECK(answer[0].item == "peg");
  CHECK(answer[0].source == "als");

  CHECK(engine.put_popularity({{"stove", R"({"liked": 9, "shown": 9, "trend": 9})"}}, 20));
  CHECK(holds(*engine.describe(), R"("counted_events":20)"));
}

#ifdef __cpp_exceptions

TEST_CASE("taking the value of a failure throws its error") {
  Engine engine = shop();
  CHECK_THROWS_AS(engine.configure("[").value(), recsys::Error);
  CHECK_THROWS_AS(*engine.rollback(), recsys::Error);
  CHECK_THROWS_WITH(engine.recommend(of_user("ann\0"s))->size(), "user holds a NUL");
}

TEST_CASE("what a progress callback throws cancels the call, and comes out of it") {
  Engine engine = shop();
  const auto throws = [](const recsys::Progress&) -> Flow { throw std::out_of_range("from the host"); };
  CHECK_THROWS_WITH_AS(engine.train(kAls, throws).value(), "from the host", std::out_of_range);
  CHECK(engine.recommend({})->model_version() == 0);
}

#else

TEST_CASE("taking the value of a failure aborts") {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGABRT, [](int) { _exit(SIGABRT); });
    close(STDERR_FILENO);
    Engine().refresh().value();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WEXITSTATUS(status) == SIGABRT);
}

#endif
