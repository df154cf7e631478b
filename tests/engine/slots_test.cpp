// Rolling back, dropping and retraining. Tests wait for conditions, and assert nothing about time.

#include <doctest/doctest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "base/immortal.hpp"
#include "engine/retrain.hpp"
#include "store/sqlite.hpp"
#include "support/scratch.hpp"
#include "support/shop.hpp"
#include "support/waiting.hpp"

namespace recsys::test {
namespace {

const Events kEvents = Shop().events();
const Events kEarly(kEvents.begin(), kEvents.begin() + 480);
const Events kLate(kEvents.begin() + 480, kEvents.end());
const Json kEager{{"retrain", {{"events", 100}}}, {"durability", "process"}};
const Json kSmallAls{{"model", "als"}, {"options", {{"factors", 4}}}};
const Json kEndlessBpr{{"model", "bpr"}, {"options", {{"epochs", 10000}, {"factors", 2048}}}, {"budget", 0.01}};
const Json kPatient{{"retrain", {{"events", 100}, {"budget", 1e6}}}};
const Ask kAsk{.user = Shop::user(0)};

Json rollback(const Engine& engine, const char* slot = nullptr) {
  char* report = nullptr;
  call([&](auto error) { return recsys_rollback(engine.get(), slot, &report, error); });
  return take_json(report);
}

void drop_model(const Engine& engine, const char* slot = nullptr) {
  call([&](auto error) { return recsys_drop_model(engine.get(), slot, error); });
}

Json slot_of(const Engine& engine) { return engine.describe()["slots"]["default"]; }

int64_t count_in(const std::string& path, const char* sql) { return store::Connection(path).integer(sql); }
int64_t bundles_in(const std::string& path) { return count_in(path, "SELECT count(*) FROM bundles"); }
int64_t retrain_records_in(const std::string& path) {
  return count_in(path, "SELECT count(*) FROM log WHERE kind = 12");
}

/// A model of the early events, with the late ones waiting.
void make_stale(const Engine& engine, const Json& asked = kSmallAls) {
  engine.add(kEarly);
  engine.train(asked);
  engine.add(kLate);
}

int exit_status_of(pid_t child) {
  int status = -1;
  wait_until([&] { return waitpid(child, &status, WNOHANG) == child; });
  return status;
}

/// The "SigBlk" mask of each thread that bears the library's name, by its id.
std::map<std::string, uint64_t> background_threads() {
  std::map<std::string, uint64_t> masks;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    const std::string status = read_file(task.path() / "status");
    if (!status.starts_with("Name:\trecsys\n")) continue;
    masks[task.path().filename()] = std::stoull(status.substr(status.find("SigBlk:") + 7), nullptr, 16);
  }
  return masks;
}

}  // namespace

TEST_CASE("a rollback restores the model before, once, and no version is used twice") {
  const Scratch scratch;
  const Engine engine(scratch.path());
  engine.add(kEvents);
  check_fails(RECSYS_NOT_FOUND, "holds no model", [&] { rollback(engine); });
  engine.train({{"model", "popular"}});
  check_fails(RECSYS_NOT_FOUND, "before version 1", [&] { rollback(engine); });
  const Json report = engine.train(kSmallAls);
  const Answer answer = engine.recommend(kAsk);
  engine.train({{"model", "ease"}});
  CHECK(slot_of(engine)["previous"] == 2);
  CHECK(bundles_in(scratch.path()) == 2);

  check_fails(RECSYS_READ_ONLY, "read_only", [&] { rollback(Engine(scratch.path(), {{"read_only", true}})); });
  CHECK(rollback(engine) == report);
  CHECK(slot_of(engine) == report);
  CHECK(engine.recommend(kAsk) == answer);
  CHECK(Engine(scratch.path()).recommend(kAsk) == answer);
  CHECK(bundles_in(scratch.path()) == 1);
  check_fails(RECSYS_NOT_FOUND, "before version 2", [&] { rollback(engine); });
  CHECK(engine.train({{"model", "popular"}})["version"] == 4);
}

TEST_CASE("a rollback to a damaged model is refused") {
  const Scratch scratch;
  const Engine engine(scratch.path());
  make_stale(engine);
  store::Connection(scratch.path()).script("UPDATE parts SET numbers = substr(numbers, 2) WHERE kind = 8");
  engine.train({{"model", "ease"}});
  check_fails(RECSYS_CORRUPT, "cannot be restored", [&] { rollback(engine); });
  CHECK(Engine(scratch.path()).recommend(kAsk).sources[0] == "ease");
}

TEST_CASE("dropping a slot discards its models, unless queries go there by default") {
  const Scratch scratch;
  const Engine engine(scratch.path());
  engine.add(kEvents);
  const Answer untrained = engine.recommend(kAsk);
  for (const char* slot : {"default", "trial", "trial"}) engine.train({{"model", "popular"}, {"slot", slot}});
  check_fails(RECSYS_NOT_FOUND, "\"trial\"", [&] { drop_model(engine, "trail"); });
  check_fails(RECSYS_INVALID_ARGUMENT, "slot", [&] { drop_model(engine, ""); });
  engine.configure({{"default_rules", {{"slot", "trial"}}}});
  check_fails(RECSYS_INVALID_ARGUMENT, "default_rules", [&] { drop_model(engine, "trial"); });
  engine.configure({{"default_rules", Json::object()}});

  drop_model(engine, "trial");
  drop_model(engine);
  CHECK(engine.recommend(kAsk) == untrained);
  check_fails(RECSYS_NOT_FOUND, "trial", [&] { engine.recommend({.rules = R"({"slot": "trial"})"}); });
  CHECK(Engine(scratch.path()).describe()["slots"].empty());
  CHECK(bundles_in(scratch.path()) == 0);
  CHECK(engine.train({{"model", "popular"}, {"slot", "trial"}})["version"] == 3);
  check_fails(RECSYS_NOT_FOUND, "before version 3", [&] { rollback(engine, "trial"); });
}

TEST_CASE("retrain is refused where it cannot work, and the refusal changes nothing") {
  const auto refused = [](const char* words, const Json& options) {
    check_fails(RECSYS_INVALID_ARGUMENT, words, [&] { Engine("", options); });
  };
  refused("starts none", {{"retrain", true}, {"threads", 1}});
  refused("read_only", {{"retrain", true}, {"read_only", true}});
  refused("an object", {{"retrain", 1000}});
  refused("\"events\"", {{"retrain", {{"event", 5}}}});
  refused("\"retrain\"", {{"retrian", true}});

  const Engine engine("", {{"retrain", true}});
  const Json before = engine.describe();
  CHECK(before["options"]["retrain"]["age"] == 86400);
  check_fails(RECSYS_INVALID_ARGUMENT, "starts none",
              [&] { engine.configure({{"threads", 1}, {"catalogue", "put"}}); });
  CHECK(engine.describe() == before);
}

TEST_CASE("a retrain is judged as a host would judge it, on events that neither model learned from") {
  Json asked = kSmallAls;
  Json options = kEager;
  SUBCASE("lists, by the number of events") {}
  SUBCASE("ratings, by age") {
    asked = {{"model", "mf"}};
    options["retrain"] = {{"age", 1}};
  }
  const Scratch scratch;
  const Engine engine(scratch.path(), options);
  make_stale(engine, asked);
  const Json slot = wait_for_retrain(engine, "published");
  const Json& attempt = slot["retrain"];
  CHECK(slot["version"] == 2);
  CHECK(slot["asked"] == asked);
  CHECK(attempt["held_out"] == kLate.size() / 5);
  CHECK(slot["events"] == kEvents.size() - kLate.size() / 5);

  const auto cut = kEvents.begin() + slot["events"].get<ptrdiff_t>();
  const Engine host("", {{"threads", 1}});
  const Engine test;
  test.add({cut, kEvents.end()});
  const auto score = [&] {
    return host.evaluate(Json::object(), &test)["models"][1]["metrics"][attempt["metric"].get<std::string>()]["value"];
  };
  host.add(kEarly);
  host.train(asked);
  host.add({kEvents.begin() + std::ssize(kEarly), cut});
  CHECK(attempt["old"] == score());
  // What the first training chose for its data is chosen anew.
  CHECK(slot["recipe"] == host.train(asked)["recipe"]);
  CHECK(attempt["new"] == score());

  host.add({cut, kEvents.end()});
  for (size_t user = 0; user < 20; ++user) {
    const Ask ask{.user = Shop::user(user)};
    CHECK(engine.recommend(ask) == host.recommend(ask));
  }
  CHECK(slot_of(Engine(scratch.path())) == slot);
}

TEST_CASE("a model that is worse, fails or was rolled back is not tried again until there are new events") {
  const Scratch scratch;
  const Engine engine(scratch.path(), {{"durability", "process"}});
  engine.add(kEvents);
  engine.train({{"model", "popular"}});
  Json options = kEager;
  Events news;
  const auto add_likings = [&](size_t count, const std::string& item) {
    for (size_t k = 0; k < count; ++k)
      news.push_back({.user = std::to_string(news.size()), .item = item, .time = 1.7e9});
  };
  // A burst for junk pushes the best sellers down the list, and then people go on buying them.
  const Ids best_sellers = engine.recommend({}).items;
  for (int junk = 0; junk < 10; ++junk) add_likings(100, "junk-" + std::to_string(junk));
  for (const std::string& item : best_sellers) add_likings(25, item);

  SUBCASE("worse") {
    engine.add(news);
    engine.configure(options);
    const Json attempt = wait_for_retrain(engine, "refused")["retrain"];
    CHECK(attempt["new"] < attempt["old"]);
    CHECK(attempt["not_before"] > attempt["time"]);
  }
  SUBCASE("failed") {
    engine.add(news);
    engine.configure({{"memory_limit", 1000}, {"retrain", options["retrain"]}});
    CHECK(wait_for_retrain(engine, "failed")["retrain"]["error"].dump().find("memory_limit") != std::string::npos);
  }
  SUBCASE("rolled back") {
    add_likings(1000, "junk-0");
    engine.add(news);
    engine.configure(options);
    wait_for_retrain(engine, "published");
    rollback(engine);
  }
  const Json settled = slot_of(engine);
  CHECK(settled["version"] == 1);
  CHECK(engine.recommend({}).items == best_sellers);
  CHECK(bundles_in(scratch.path()) == 1);

  // Once the pause is over, a whole round of the thread leaves the slot alone.
  wait_until([&] { return unix_now() > settled.value("/retrain/not_before"_json_pointer, 0.0); });
  const Engine other(scratch.path(), {{"threads", 1}});
  for (const char* user : {"first", "second", "third"}) {
    other.add({{.user = user, .item = "i"}});
    wait_until([&] { return engine.recommend({.user = user}).unknown_ids == 0; });
  }
  CHECK(slot_of(engine) == settled);

  engine.configure({{"memory_limit", 0}});
  engine.add(Events(500, {.user = "u", .item = "junk-0"}));
  CHECK(wait_for_retrain(engine, "published")["retrain"]["misses"] == 0);
  CHECK(retrain_records_in(scratch.path()) == 4);
}

TEST_CASE("of several engines that retrain one file, one trains, and all serve its model") {
  const Scratch scratch;
  const std::array engines{Engine(scratch.path(), kEager), Engine(scratch.path(), kEager),
                           Engine(scratch.path(), kEager), Engine(scratch.path(), {{"read_only", true}})};
  make_stale(engines[0]);
  for (const Engine& engine : engines) {
    CHECK(wait_for_retrain(engine, "published")["version"] == 2);
    CHECK(engine.describe()["events"] == kEvents.size());
  }
  CHECK(retrain_records_in(scratch.path()) == 2);
}

TEST_CASE("a challenger is not published over a model that came at the last moment") {
  const Scratch scratch;
  const Engine other(scratch.path(), {{"threads", 1}});
  make_stale(other);
  // With no background thread, it learns of the other's model only once it has locked the file.
  engine::Writer writer(scratch.path(), kEager);
  engine::retrain(writer, "default", [&](std::string_view stage, double fraction) {
    if (stage == "storing" && fraction == 1) other.train({{"model", "popular"}});
  });
  other.refresh();
  CHECK(slot_of(other)["model"] == "popular");
  CHECK(slot_of(other)["version"] == 2);
  CHECK(!slot_of(other).contains("retrain"));
  CHECK(bundles_in(scratch.path()) == 2);
}

TEST_CASE("a host that exits during a retrain has it cancelled first") {
  // The host is this program, run again for this case alone.
  if (const char* const path = std::getenv("RECSYS_TEST_EXITING_HOST")) {
    static const auto& never_closed = immortal(Engine(path, kPatient));
    wait_for_retrain(never_closed, "running");
    return;
  }
  const Scratch scratch;
  make_stale(Engine(scratch.path()), kEndlessBpr);
  std::array<std::string, 4> words{"recsys_tests", "--test-case=a host that exits during a retrain*", "--quiet",
                                   "RECSYS_TEST_EXITING_HOST=" + scratch.path()};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data()};
  std::vector<char*> environment{words[3].data()};
  for (char** entry = environ; environment.back() != nullptr; ++entry) environment.push_back(*entry);
  pid_t host = 0;
  REQUIRE(posix_spawn(&host, "/proc/self/exe", nullptr, nullptr, arguments.data(), environment.data()) == 0);
  CHECK(exit_status_of(host) == 0);
  CHECK(slot_of(Engine(scratch.path()))["retrain"]["outcome"] == "cancelled");
}

TEST_CASE("an endless retrain follows the file, and ends once it is not wanted") {
  const Scratch scratch;
  const Engine other(scratch.path(), {{"threads", 1}});
  make_stale(other, kEndlessBpr);
  std::optional<Engine> engine(std::in_place, scratch.path(), kPatient);
  wait_for_retrain(*engine, "running");
  other.add({{.user = "late", .item = "i"}});
  wait_until([&] { return engine->recommend({.user = "late"}).unknown_ids == 0; });

  SUBCASE("the engine is closed, and the next one takes the work up") {
    engine.reset();
    other.refresh();
    CHECK(slot_of(other)["retrain"]["outcome"] == "cancelled");
    wait_for_retrain(Engine(scratch.path(), kPatient), "running");
  }
  SUBCASE("it is switched off") {
    engine->configure({{"retrain", false}});
    CHECK(wait_for_retrain(*engine, "cancelled")["version"] == 1);
  }
  SUBCASE("another engine gives the slot a model") {
    other.train({{"model", "popular"}});
    other.add(Events(500, {.user = "u", .item = Shop::item(0)}));
    CHECK(wait_for_retrain(*engine, "published")["model"] == "popular");
  }
}

TEST_CASE("a background thread that cannot write says so, until it can") {
  const Scratch scratch;
  const Engine engine(scratch.path(), {{"busy_timeout", 0}});
  make_stale(engine);
  store::Connection other(scratch.path());
  {
    const store::Transaction holding(other, store::Transaction::kWrite);
    engine.configure({{"retrain", kEager["retrain"]}});
    wait_until([&] { return engine.describe()["background_error"].dump().find("busy_timeout") != std::string::npos; });
  }
  wait_for_retrain(engine, "published");
  wait_until([&] { return engine.describe()["background_error"].is_null(); });
}

TEST_CASE("the background thread runs only where it is needed, and takes no signal") {
  // Those that earlier retrains started bear the name too.
  const auto before = background_threads();
  const auto is_new = [&](const auto& thread) { return !before.contains(thread.first); };
  const auto wait_for_threads = [&](ptrdiff_t count) {
    wait_until([&] { return std::ranges::count_if(background_threads(), is_new) == count; });
  };
  const Scratch scratch;
  const Engine in_memory;
  const Engine engine(scratch.path(), {{"threads", 1}});
  wait_for_threads(0);
  engine.configure({{"threads", 2}});
  in_memory.configure({{"retrain", true}});
  wait_for_threads(2);
  for (const auto& thread : background_threads()) {
    for (const int signal : {SIGINT, SIGTERM, SIGCHLD, SIGUSR1}) CHECK((thread.second >> (signal - 1) & 1) == 1);
  }
  sigset_t own;
  pthread_sigmask(SIG_BLOCK, nullptr, &own);
  CHECK(sigismember(&own, SIGINT) == 0);
  engine.configure({{"threads", 1}});
  in_memory.configure({{"retrain", false}});
  wait_for_threads(0);
}

TEST_CASE("a child of fork may close the engine that it inherited") {
  const Scratch scratch;
  const Engine engine(scratch.path(), kEager);
  const pid_t child = fork();
  if (child == 0) {
    recsys_close(engine.get());
    _exit(0);
  }
  CHECK(exit_status_of(child) == 0);
  make_stale(engine);
  CHECK(wait_for_retrain(Engine(scratch.path()), "published")["version"] == 2);
}

}  // namespace recsys::test
