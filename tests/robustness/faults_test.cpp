// Each call is made again and again on a copy of one file, with its first, second, ... allocation or disk request
// failing. It must fail with the cause and change nothing, or succeed whole; and the engine must go on.

#include <doctest/doctest.h>
#include <sqlite3.h>

#include <array>
#include <climits>
#include <thread>

#include "disk.hpp"
#include "fault.hpp"
#include "form.hpp"
#include "support/flat_table.hpp"
#include "support/scratch.hpp"
#include "support/shop.hpp"

namespace recsys::test {
namespace {

constexpr const char* kAls = R"({"model": "als", "options": {"factors": 4, "epochs": 1}})";
constexpr const char* kRules = R"({"filter": {"price": {"$gt": 1}, "aisle": {"$in": ["aisle0", "aisle1", "aisle2"]}},
  "boost": {"filter": {"price": 3}, "weight": 2}, "limit_per": {"brand": 1}, "diversity": 0.5, "explain": true})";
constexpr std::array<recsys_event, 2> kEvents{{
    {.user = "user-0", .session = "visit", .item = "new", .text = "words", .context = R"({"a": ["b"]})", .time = 2e9},
    {.user = "stranger", .item = "item-1", .time = 1e9, .rating = 5},
}};

struct Site {
  const char* path;
  recsys_engine* engine;
  recsys_error** error;
  char** text;
};

/// It allocates nothing but through the library.
struct Call {
  enum Setting : uint8_t { kPlain, kBehindAnotherEngine, kWithFileClosed, kWithNoFile, kOnNewThread };

  const char* name;
  recsys_status (*make)(Site site);
  Setting setting = kPlain;
};

recsys_status add(Site site) {
  return recsys_add_events(site.engine, kEvents.data(), kEvents.size(), sizeof kEvents[0], nullptr, site.error);
}

recsys_status open_add_and_close(Site site) {
  recsys_status status = recsys_open(site.path, R"({"threads": 1})", &site.engine, site.error);
  if (status == RECSYS_OK) status = add(site);
  recsys_close(site.engine);
  return status;
}

recsys_status import(Site site) {
  recsys_import* load = nullptr;
  recsys_status status = recsys_import_begin(site.engine, nullptr, &load, site.error);
  if (status == RECSYS_OK) status = recsys_import_append(load, kEvents.data(), 2, sizeof kEvents[0], site.error);
  if (status == RECSYS_OK) return recsys_import_commit(load, site.text, site.error);
  recsys_import_abort(load);
  return status;
}

constexpr std::array kOffsets{0, 6};
const std::vector<const void*> kCell{nullptr, kOffsets.data(), "item-1"};
FlatTable one_row(1, {{"user", "u", kCell}, {"item", "u", kCell}, {"tags", "u", kCell}});

recsys_status import_table(Site site, const char* options) {
  ArrowArrayStream stream = one_row.stream();
  return recsys_import_arrow(site.engine, &stream, options, nullptr, nullptr, site.text, site.error);
}

recsys_status put(Site site) {
  const recsys_attributes row{"item-1", R"({"price": 99, "tags": ["a", "b"], "title": "other words"})"};
  return recsys_put_items(site.engine, &row, 1, sizeof row, site.error);
}

recsys_status configure(Site site) {
  return recsys_configure(site.engine, R"({"event_types": {"rate": 2}, "durability": "process"})", site.error);
}

recsys_status ask(Site site) {
  const char* const item = "item-2";
  const std::array<recsys_request, 3> requests{{{.user = "user-0", .rules = kRules},
                                                {.history = &item, .history_count = 1},
                                                {.similar_to = &item, .similar_to_count = 1, .rules = kRules}}};
  recsys_result* result = nullptr;
  recsys_status status = recsys_result_create(&result, site.error);
  if (status == RECSYS_OK) {
    status = recsys_recommend_batch(site.engine, requests.data(), 3, sizeof requests[0], result, site.error);
  }
  recsys_result_free(result);
  return status;
}

recsys_status back_up(Site site) {
  std::array<char, PATH_MAX> path{};
  std::snprintf(path.data(), path.size(), "%s.copy", site.path);
  return recsys_backup(site.engine, path.data(), site.error);
}

recsys_status export_and_import(Site site) {
  char* bytes = nullptr;
  uint64_t size = 0;
  recsys_status status = recsys_export_model_bytes(site.engine, nullptr, &bytes, &size, site.error);
  if (status == RECSYS_OK) status = recsys_import_model_bytes(site.engine, nullptr, bytes, size, site.text, site.error);
  recsys_string_free(bytes);
  return status;
}

constexpr const char* kUser = "user-0";
constexpr const char* kItem = "item-0";

const std::vector<Call> kCalls{
    {"add", add},
    {"add, behind another engine", add, Call::kBehindAnotherEngine},
    {"open, add and close", open_add_and_close, Call::kWithFileClosed},
    {"create, add and close", open_add_and_close, Call::kWithNoFile},
    {"import", import},
    {"import a table", [](Site site) { return import_table(site, R"({"columns": {"text": "tags"}})"); }},
    {"put", put},
    {"put a table", [](Site site) { return import_table(site, R"({"what": "items"})"); }},
    {"configure", configure},
    {"train", [](Site site) { return recsys_train(site.engine, kAls, nullptr, nullptr, site.text, site.error); }},
    {"rollback", [](Site site) { return recsys_rollback(site.engine, nullptr, site.text, site.error); }},
    {"drop", [](Site site) { return recsys_drop_model(site.engine, nullptr, site.error); }},
    {"remove", [](Site site) { return recsys_remove_items(site.engine, &kItem, 1, site.text, site.error); }},
    {"merge", [](Site site) { return recsys_merge_users(site.engine, &kUser, 1, "user-1", site.text, site.error); }},
    {"forget", [](Site site) { return recsys_forget_users(site.engine, &kUser, 1, site.text, site.error); }},
    {"retain", [](Site site) { return recsys_configure(site.engine, R"({"retain_days": 1})", site.error); }},
    {"back up", back_up},
    {"export and import", export_and_import},
    {"ask", ask, Call::kOnNewThread},
};

Engine open(const std::string& path) { return Engine(path, {{"threads", 1}}); }

const std::string& shop_file() {
  static const std::string bytes = [] {
    const Scratch scratch;
    const Shop shop{.users = 6, .items = 8, .events_per_user = 3};
    {
      const Engine engine = open(scratch.path());
      engine.import(shop.events());
      engine.put_items(shop.item_attributes());
      engine.train({{"model", "item-knn"}});
      engine.train(Json::parse(kAls));
    }
    return read_file(scratch.path());
  }();
  return bytes;
}

/// What a host can see of the data, the settings and the model.
std::string view_of(const Engine& engine) {
  std::ostringstream view;
  view << engine.scan() << engine.scan({{"what", "items"}}) << engine.recommend({.user = "user-0", .rules = kRules})
       << engine.recommend({.history = {"item-2"}}) << engine.recommend({.rules = R"({"sources": ["trending"]})"});
  return view.str();
}

/// One call, on a fresh file.
class Trial {
 public:
  explicit Trial(const Call& call) : call_(call) {
    if (call.setting != Call::kWithNoFile) write_file(path_, shop_file());
    if (call.setting != Call::kWithNoFile && call.setting != Call::kWithFileClosed) engine_ = open(path_);
    if (call.setting != Call::kBehindAnotherEngine) return;
    const Engine other = open(path_);
    other.add({{.user = "other", .item = "item-3", .time = 1e9}});
    other.train(Json::parse(kAls));
  }

  recsys_status make(Fault::Of what = Fault::kMemory, size_t nth = Fault::kNever, bool lasts = false) {
    recsys_error* error = nullptr;
    char* text = nullptr;
    recsys_status status = RECSYS_OK;
    {
      const Fault fault(what, nth, lasts);
      status = call_.make({path_.c_str(), engine_ ? engine_->get() : nullptr, &error, &text});
      chances = fault.chances();
    }
    message = recsys_error_message(error);
    CHECK(recsys_error_status(error) == status);
    recsys_error_free(error);
    recsys_string_free(text);
    return status;
  }

  /// After a refresh, if one is `wanted`.
  std::string view(bool wanted = true) const {
    if (engine_ && wanted) engine_->refresh();
    return engine_ ? view_of(*engine_) : view_of(open(path_));
  }

  std::string view_after_reopening() {
    engine_.reset();
    return view();
  }

  size_t chances = 0;
  std::string message;

 private:
  const Call& call_;
  Scratch scratch_;
  std::string path_ = scratch_.path();
  std::optional<Engine> engine_;
};

/// A new thread has none of its working memory yet.
void on_thread_for(const Call& call, const std::function<void()>& work) {
  call.setting == Call::kOnNewThread ? std::jthread(work).join() : work();
}

/// `disk_fault` is what a request to the disk fails with, or 0 if it cannot fail.
void fail_every_call(Fault::Of what, recsys_status expected, int (*disk_fault)(const Disk::Request&)) {
  bool has_failed_sync = false;
  const Disk disk([&](const Disk::Request& request) {
    if (disk_fault(request) == 0 || !Fault::strikes(Fault::kDisk)) return 0;
    has_failed_sync |= request.kind == Disk::Request::kSync;
    return disk_fault(request);
  });
  size_t trials = 0;
  for (const Call& call : kCalls) {
    const std::string before = Trial(call).view();
    std::string after;
    size_t chances = 0;
    // The first time, the libraries below ours set themselves up.
    for (int time = 0; time < 2; ++time) {
      on_thread_for(call, [&] {
        Trial sound(call);
        CHECK(sound.make(what) == RECSYS_OK);
        chances = sound.chances;
        after = sound.view();
      });
    }

    const auto try_one = [&](size_t nth, bool lasts) {
      Trial trial(call);
      has_failed_sync = false;
      const recsys_status status = trial.make(what, nth, lasts);
      INFO(std::string(call.name), ", failing ", nth, " of ", chances, ", for good: ", lasts, ": ", trial.message);
      if (status != RECSYS_OK && status != RECSYS_NOT_APPLIED) {
        CHECK(status == expected);
        // A commit whose sync failed lies in the WAL, and is recovered if the disk also fails the closing.
        const bool is_in_doubt = has_failed_sync && lasts && call.make == open_add_and_close;
        if (!is_in_doubt || trial.view() != after) {
          CHECK(trial.view() == before);
          CHECK(trial.make() == RECSYS_OK);
        }
      }
      CHECK(trial.view(status == RECSYS_NOT_APPLIED) == after);
      CHECK(trial.view_after_reopening() == after);
    };
    // From the end, where the commit is. The short form goes in ever longer strides.
    for (size_t left = 0; left < chances; left += is_long_form() ? 1 : 1 + 2 * left, trials += 2) {
      for (const bool lasts : {false, true}) on_thread_for(call, [&] { try_one(chances - left, lasts); });
    }
  }
  CHECK(trials > 0);
  if (is_long_form()) MESSAGE(trials, " trials");
}

}  // namespace

TEST_SUITE("faults") {
  TEST_CASE("any allocation may fail") {
    fail_every_call(Fault::kMemory, RECSYS_OUT_OF_MEMORY, [](const Disk::Request&) { return 0; });
  }

  TEST_CASE("an import goes on after any allocation has failed in an append") {
    size_t chances = 0;
    const auto load = [&](size_t nth) {
      const Engine engine = open("");
      recsys_import* import = nullptr;
      call([&](recsys_error** error) { return recsys_import_begin(engine.get(), nullptr, &import, error); });
      const auto append = [&](const recsys_event& event) {
        return recsys_import_append(import, &event, 1, sizeof event, nullptr);
      };
      int failures = 0;
      {
        const Fault fault(Fault::kMemory, nth, false);
        for (const recsys_event& event : {kEvents[0], kEvents[1], kEvents[0]}) {
          if (append(event) == RECSYS_OK) continue;
          if (append(event) != RECSYS_OK) ++failures;
        }
        chances = fault.chances();
      }
      CHECK(failures == 0);
      CHECK(recsys_import_commit(import, nullptr, nullptr) == RECSYS_OK);
      return engine.scan();
    };
    const Json whole = load(Fault::kNever);
    REQUIRE(whole.size() == 3);
    const size_t all = chances;
    REQUIRE(all > 0);
    for (size_t nth = 1; nth <= all; ++nth) {
      INFO("failing ", nth, " of ", all);
      CHECK(load(nth) == whole);
    }
  }

  TEST_CASE("any open, read, write or sync may fail") {
    fail_every_call(Fault::kDisk, RECSYS_IO, [](const Disk::Request&) { return SQLITE_IOERR; });
  }

  TEST_CASE("the disk may fill at any write") {
    fail_every_call(Fault::kDisk, RECSYS_IO, [](const Disk::Request& request) {
      return request.kind == Disk::Request::kWrite ? SQLITE_FULL : 0;
    });
  }
}

}  // namespace recsys::test
