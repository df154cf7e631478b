// Several real processes on one file, and what crosses a fork.

#include <doctest/doctest.h>
#include <sqlite3.h>

#include <array>
#include <atomic>
#include <thread>

#include "child.hpp"
#include "form.hpp"
#include "support/scratch.hpp"
#include "support/shop.hpp"
#include "support/waiting.hpp"

namespace recsys::test {
namespace {

const Shop kShop{.users = 80, .items = 40, .events_per_user = 6};
const Json kAls{{"model", "als"}, {"options", {{"factors", 8}, {"epochs", 2}}}};

size_t events_in(const Engine& engine) { return engine.describe()["events"]; }

void run_recsys_train(const std::string& path) {
  const auto become_it = [&] {
    expect(std::freopen("/dev/null", "w", stdout) != nullptr, "the report can be silenced");
    execl(RECSYS_PROGRAM, "recsys", "train", path.c_str(), "--model", "als", nullptr);
    expect(false, "recsys can be run");
  };
  REQUIRE(end_of(start_child(become_it)) == 0);
}

}  // namespace

TEST_SUITE("processes") {
  TEST_CASE("prefork workers see each other's events, and the models of recsys train") {
    constexpr size_t kWorkers = 3;
    const size_t rounds = is_long_form() ? 20 : 1;
    struct Board {
      std::array<std::atomic<double>, kWorkers> written, saw_events, saw_model;
      std::atomic<size_t> round, past_events, past_model;
    };
    const auto board = shared_with_children<Board>();
    const Scratch scratch;
    const Stopwatch clock;
    const Engine master(scratch.path());
    master.add(kShop.events());
    master.train(kAls);

    std::vector<pid_t> workers;
    workers.reserve(kWorkers);
    for (size_t worker = 0; worker < kWorkers; ++worker) {
      workers.push_back(start_child([&] {
        const Engine own(scratch.path());
        for (size_t round = 1; round <= rounds; ++round) {
          const auto item_of = [&](size_t writer) { return std::to_string(round * kWorkers + writer); };
          wait_until([&] { return board->round == round; });
          own.add({{.user = "u", .item = item_of(worker)}});
          board->written[worker] = clock.seconds();
          const Ask all{.history = {item_of(0), item_of(1), item_of(2)}};
          wait_until([&] { return own.recommend(all).unknown_ids == 0; });
          board->saw_events[worker] = clock.seconds();
          ++board->past_events;
          wait_until([&] { return own.recommend({}).model_version == round + 1; });
          board->saw_model[worker] = clock.seconds();
          ++board->past_model;
        }
      }));
    }
    const auto latest = [](const auto& times) { return std::max({times[0].load(), times[1].load(), times[2].load()}); };
    double event_lag = 0;
    double model_lag = 0;
    for (size_t round = 1; round <= rounds; ++round) {
      board->round = round;
      wait_until([&] { return board->past_events == round * kWorkers; });
      event_lag = std::max(event_lag, latest(board->saw_events) - latest(board->written));
      run_recsys_train(scratch.path());
      const double trained = clock.seconds();
      wait_until([&] { return board->past_model == round * kWorkers; });
      model_lag = std::max(model_lag, latest(board->saw_model) - trained);
    }
    for (const pid_t worker : workers) CHECK(end_of(worker) == 0);
    wait_until([&] { return master.recommend({}).model_version == rounds + 1; });
    CHECK(events_in(master) == kShop.events().size() + rounds * kWorkers);
    if (is_long_form()) MESSAGE("the longest lag: ", event_lag, " s for an event, ", model_lag, " s for a model");
  }

  TEST_CASE("an inherited engine refuses every call, and its parent goes on") {
    const Scratch scratch;
    for (const std::string& path : {scratch.path(), std::string()}) {
      const Engine engine(path);
      engine.add(kShop.events());
      engine.train(kAls);
      recsys_import* load = nullptr;
      call([&](auto error) { return recsys_import_begin(engine.get(), nullptr, &load, error); });
      const recsys_event event{.user = "u", .item = "i"};
      const auto append = [&](auto error) { return recsys_import_append(load, &event, 1, sizeof event, error); };
      const auto commit = [&](auto error) { return recsys_import_commit(load, nullptr, error); };
      call(append);

      const std::vector<std::function<void()>> calls{
          [&] { engine.add({{.user = "u", .item = "i"}}); },
          [&] { engine.import({{.user = "u", .item = "i"}}); },
          [&] { call(append); },
          [&] { call(commit); },
          [&] { engine.put_items({{"i", Json::object()}}); },
          [&] { engine.put_users({{"u", Json::object()}}); },
          [&] { engine.configure({{"threads", 1}}); },
          [&] { engine.refresh(); },
          [&] { engine.describe(); },
          [&] { engine.scan(); },
          [&] { engine.train(kAls); },
          [&] { engine.evaluate(Json::object()); },
          [&] { Engine().evaluate(Json::object(), &engine); },
          [&] { engine.recommend({}); },
          [&] { engine.recommend_batch(std::vector<Ask>(100)); },
          [&] { engine.predict({}); },
          [&] { engine.remove_items({"i"}); },
          [&] { engine.merge({"u"}, "v"); },
          [&] { engine.forget({}); },
          [&] { engine.backup(scratch.path("copy.db")); },
          [&] { engine.export_model(); },
          [&] { engine.import_model("bytes"); },
          [&] { engine.check_rules(Json::object()); },
          [&] { call([&](auto error) { return recsys_rollback(engine.get(), nullptr, nullptr, error); }); },
          [&] { call([&](auto error) { return recsys_drop_model(engine.get(), nullptr, error); }); },
      };
      const pid_t child = start_child([&] {
        for (const auto& one : calls) {
          std::string message;
          try {
            one();
          } catch (const Failure& failure) {
            message = failure.what();
          }
          expect(message.find("before a fork") != std::string::npos,
                 "call " + std::to_string(&one - calls.data()) + " is refused; it says: " + message);
        }
        recsys_close(engine.get());
        std::exit(0);  // With the exit handlers, which must not wait for the parent's threads.
      });
      CHECK(end_of(child) == 0);
      call(commit);
      CHECK(events_in(engine) == kShop.events().size() + 1);
    }
    CHECK(events_in(Engine(scratch.path())) == kShop.events().size() + 1);
  }

  TEST_CASE("a child's own engine holds its own locks, so its writes outlast its parent's closing") {
    const Scratch scratch;
    const auto step = shared_with_children<std::atomic<int>>();
    std::optional<Engine> parent(scratch.path());
    parent->add({{.user = "parent", .item = "i"}});
    const pid_t child = start_child([&] {
      const Engine own(scratch.path());
      own.add({{.user = "before", .item = "i"}});
      *step = 1;
      wait_until([&] { return *step == 2; });
      own.add({{.user = "after", .item = "i"}});
      _exit(0);  // With no closing, so that the event lies in the WAL alone.
    });
    wait_until([&] { return *step == 1; });
    parent.reset();
    *step = 2;
    CHECK(end_of(child) == 0);
    CHECK(events_in(Engine(scratch.path())) == 3);
  }

  TEST_CASE("a child works whatever its parent's other threads were doing at the fork") {
    const size_t forks = is_long_form() ? 500 : 20;
    const Scratch scratch;
    const Json options{{"durability", "process"}, {"busy_timeout", 100}};
    const Engine engine(scratch.path(), options);
    engine.add(kShop.events());
    std::atomic<size_t> written = 0;
    std::vector<std::jthread> threads;
    const auto keep_doing = [&](auto work) {
      threads.emplace_back([work](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::microseconds(500))) work();
      });
    };
    keep_doing([&] {
      engine.add({{.user = "parent", .item = "i"}});
      if (++written % 16 == 0) engine.train(kAls);
    });
    keep_doing([] {
      // The host has a use of its own for SQLite.
      for (int i = 0; i < 1000; ++i) sqlite3_free(sqlite3_malloc(100));
    });

    for (size_t k = 0; k < forks; ++k) {
      const pid_t child = start_child([&] {
        const Engine own(scratch.path(), options);
        own.add({{.user = "child", .item = "i"}});
        own.put_items({{"i", {{"title", "some words"}}}});
        own.train(kAls);
        expect(own.recommend_batch(std::vector<Ask>(40)).back().items.size() == 10, "a batch is answered");
      });
      REQUIRE(end_of(child) == 0);
    }
    threads.clear();
    CHECK(events_in(Engine(scratch.path())) == kShop.events().size() + written + forks);
  }

  TEST_CASE("a fork does not wait for a write that waits for the file") {
    const Scratch scratch;
    const Engine engine(scratch.path(), {{"busy_timeout", 100}});
    const auto step = shared_with_children<std::atomic<int>>();
    const pid_t holder = start_child([&] {
      sqlite3* other = nullptr;
      sqlite3_open(scratch.path().c_str(), &other);
      sqlite3_busy_timeout(other, 100'000);
      expect(sqlite3_exec(other, "BEGIN IMMEDIATE", nullptr, nullptr, nullptr) == SQLITE_OK, "the file can be held");
      *step = 1;
      wait_until([&] { return *step == 2; });
    });
    wait_until([&] { return *step == 1; });
    std::jthread writer([&] { engine.add({{.user = "u", .item = "i"}}); });
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    CHECK(end_of(start_child([&] { *step = 2; })) == 0);
    CHECK(end_of(holder) == 0);
    writer.join();
    CHECK(events_in(engine) == 1);
  }
}

}  // namespace recsys::test
