// Bad input gets a status and a message that names the cause, and the engine goes on with nothing lost.

#include <doctest/doctest.h>

#include <cmath>

#include "support/engine.hpp"

namespace recsys::test {
namespace {

/// An engine that must be just as it was when the test ends.
struct Unharmed {
  Unharmed() {
    engine.add({{.user = "u", .item = "a", .time = 1}, {.user = "v", .item = "b", .time = 2}});
    engine.train({{"model", "popular"}});
    before = engine.describe();
    recsys_result_create(&result, nullptr);
  }
  ~Unharmed() {
    recsys_result_free(result);
    CHECK(engine.describe() == before);
    engine.add({{.user = "w", .item = "c"}});
    CHECK(engine.recommend({.user = "u"}).items == Ids{"b", "c"});
  }

  static Failure refuses(recsys_status status, const std::string& words,
                         const std::function<recsys_status(recsys_error**)>& function) {
    CHECK(function(nullptr) == status);
    return check_fails(status, words, [&] { call(function); });
  }

  Engine engine;
  Json before;
  recsys_result* result = nullptr;
};

}  // namespace

TEST_CASE_FIXTURE(Unharmed, "a bad event is refused by row and field, with its whole batch") {
  const std::string long_id(RECSYS_MAX_ID_BYTES + 1, 'x');
  const std::string long_text(RECSYS_MAX_TEXT_BYTES + 1, 'x');
  const std::string deep = R"({"a":)" + std::string(100000, '[') + std::string(100000, ']') + "}";
  struct Case {
    recsys_event event;
    const char* key;
    const char* words;
    recsys_status status = RECSYS_INVALID_DATA;
  };
  const std::vector<Case> cases{
      {{.item = "i"}, "user", "a user or a session"},
      {{.user = "u"}, "item", "needs an item"},
      {{.user = "", .item = "i"}, "user", "empty"},
      {{.user = "u", .item = "caf\xE9"}, "item", "UTF-8 (byte 0xE9 at offset 3)"},
      {{.session = "\xED\xA0\x80", .item = "i"}, "session", "UTF-8"},
      {{.user = "u", .item = "i", .type = "\xFF"}, "type", "UTF-8"},
      {{.user = "u", .item = "i", .type = "purchse"}, "type", "did you mean \"purchase\""},
      {{.user = "u", .item = "i", .text = "\xC0\x80"}, "text", "UTF-8"},
      {{.user = "u", .item = "i", .context = "{device}"}, "context", "not valid JSON"},
      {{.user = "u", .item = "i", .context = R"({"at": [1]})"}, "at", "list of strings"},
      {{.user = "u", .item = "i", .source = "\x80"}, "source", "UTF-8"},
      {{.user = "u", .item = "i", .sequence = 4}, "source", "needs a source"},
      {{.user = "u", .item = "i", .time = NAN}, "time", "nan"},
      {{.user = "u", .item = "i", .time = 1.7e12}, "time", "milliseconds"},
      {{.user = "u", .item = "i", .time = 5, .flags = RECSYS_EVENT_UNTIMED}, "time", "untimed"},
      {{.user = "u", .item = "i", .value = NAN}, "value", "nan"},
      {{.user = "u", .item = "i", .value = -1}, "value", "negative"},
      {{.user = "u", .item = "i", .rating = INFINITY}, "rating", "finite"},
      {{.user = "u", .item = "i", .flags = RECSYS_EVENT_HAS_RATING}, "rating", "outside the scale"},
      {{.user = "u", .item = "i", .flags = 256}, "flags", "0x100", RECSYS_INVALID_ARGUMENT},
      {{.user = long_id.c_str(), .item = "i"}, "user", "1024 bytes", RECSYS_TOO_LARGE},
      {{.user = "u", .item = "i", .text = long_text.c_str()}, "text", "limit", RECSYS_TOO_LARGE},
      {{.user = "u", .item = "i", .context = deep.c_str()}, "context", "nested", RECSYS_TOO_LARGE},
  };
  for (const Case& bad : cases) {
    const std::array events{recsys_event{.user = "new", .item = "new"}, bad.event};
    const Failure failure = refuses(bad.status, bad.words, [&](auto error) {
      return recsys_add_events(engine.get(), events.data(), 2, sizeof events[0], nullptr, error);
    });
    CHECK(failure.row == 1);
    CHECK(failure.key == bad.key);
  }
}

TEST_CASE_FIXTURE(Unharmed, "a null pointer is refused by name") {
  const auto null = [](const std::string& name, const std::function<recsys_status(recsys_error**)>& function) {
    CHECK(refuses(RECSYS_INVALID_ARGUMENT, "NULL", function).key == name);
  };
  recsys_engine* const handle = engine.get();
  const recsys_request request{.size = sizeof request};
  const recsys_attributes no_id{nullptr, "{}"};
  const char* const no_item = nullptr;
  char* text = nullptr;
  recsys_import* import = nullptr;
  recsys_cursor* cursor = nullptr;
  null("engine", [&](auto error) { return recsys_open(nullptr, nullptr, nullptr, error); });
  null("engine", [&](auto error) { return recsys_configure(nullptr, nullptr, error); });
  null("engine", [&](auto error) { return recsys_refresh(nullptr, error); });
  null("engine", [&](auto error) { return recsys_rollback(nullptr, nullptr, nullptr, error); });
  null("engine", [&](auto error) { return recsys_drop_model(nullptr, nullptr, error); });
  null("engine", [&](auto error) { return recsys_describe(nullptr, &text, error); });
  null("description", [&](auto error) { return recsys_describe(handle, nullptr, error); });
  null("engine",
       [&](auto error) { return recsys_add_events(nullptr, nullptr, 0, sizeof(recsys_event), nullptr, error); });
  null("events",
       [&](auto error) { return recsys_add_events(handle, nullptr, 1, sizeof(recsys_event), nullptr, error); });
  null("engine", [&](auto error) { return recsys_import_begin(nullptr, nullptr, &import, error); });
  null("import", [&](auto error) { return recsys_import_begin(handle, nullptr, nullptr, error); });
  null("import", [&](auto error) { return recsys_import_append(nullptr, nullptr, 0, sizeof(recsys_event), error); });
  null("import", [&](auto error) { return recsys_import_commit(nullptr, nullptr, error); });
  null("rows", [&](auto error) { return recsys_put_users(handle, nullptr, 1, sizeof no_id, error); });
  null("id", [&](auto error) { return recsys_put_items(handle, &no_id, 1, sizeof no_id, error); });
  null("engine", [&](auto error) { return recsys_scan(nullptr, nullptr, &cursor, error); });
  null("cursor", [&](auto error) { return recsys_cursor_next(nullptr, 1, &text, error); });
  null("engine", [&](auto error) { return recsys_train(nullptr, nullptr, nullptr, nullptr, nullptr, error); });
  null("result", [&](auto error) { return recsys_result_create(nullptr, error); });
  null("engine", [&](auto error) { return recsys_recommend(nullptr, &request, result, error); });
  null("request", [&](auto error) { return recsys_recommend(handle, nullptr, result, error); });
  null("result", [&](auto error) { return recsys_recommend(handle, &request, nullptr, error); });
  null("requests",
       [&](auto error) { return recsys_recommend_batch(handle, nullptr, 1, sizeof request, result, error); });
  for (const char* const* list : {static_cast<const char* const*>(nullptr), &no_item}) {
    const recsys_request holed{.size = sizeof holed, .exclude = list, .exclude_count = 1};
    null("exclude", [&](auto error) { return recsys_recommend(handle, &holed, result, error); });
  }

  recsys_close(nullptr);
  recsys_import_abort(nullptr);
  recsys_cursor_free(nullptr);
  recsys_result_free(nullptr);
  recsys_error_free(nullptr);
  recsys_string_free(nullptr);
  CHECK(recsys_result_answer(nullptr, 0) == nullptr);
  CHECK(recsys_result_answer(result, 0) == nullptr);
}

TEST_CASE_FIXTURE(Unharmed, "a wrong option is refused, with the nearest right one") {
  const auto wrong = [](const std::string& words, const std::function<void()>& action) {
    check_fails(RECSYS_INVALID_ARGUMENT, words, action);
  };
  wrong(R"(unknown option "thread"; did you mean "threads"?)", [] { Engine("", {{"thread", 2}}); });
  wrong("a whole number from 0 to 4096, not 1.5", [] { Engine("", {{"threads", 1.5}}); });
  wrong("a JSON object", [] { Engine("", Json::array()); });
  wrong(R"(did you mean "catalogue"?)", [&] { engine.configure({{"catalog", "put"}}); });
  wrong("only when the engine is opened", [&] { engine.configure({{"read_only", true}}); });
  wrong("[lowest, highest]", [&] { engine.configure({{"rating_scale", {5, 1}}}); });
  wrong("event_types.wish.weight", [&] { engine.configure({{"event_types", {{"wish", "much"}}}}); });
  wrong(R"(unknown rule "sen")", [&] { engine.configure({{"default_rules", {{"sen", "allow"}}}}); });
  wrong(R"(did you mean "ease"?)", [&] { engine.train({{"model", "eaze"}}); });
  wrong(R"(unknown als option "factor"; did you mean "factors"?)",
        [&] { engine.train({{"model", "als"}, {"options", {{"factor", 8}}}}); });
  wrong("seed", [&] { engine.train({{"seed", -1}}); });
  wrong("budget", [&] { engine.train({{"budget", "soon"}}); });
  wrong("slot is an empty string", [&] { engine.train({{"slot", ""}}); });
  wrong("the choices are exclude, allow", [&] { engine.recommend({.rules = R"({"seen": "sometimes"})"}); });
  wrong("not valid JSON", [&] { engine.recommend({.rules = R"({"seen": 1e999})"}); });
  wrong("user is not valid UTF-8", [&] { engine.recommend({.user = "\xFE"}); });
  wrong("time", [&] { engine.recommend({.time = NAN}); });
  wrong("what", [&] { engine.scan({{"what", "event"}}); });
  check_fails(RECSYS_NOT_FOUND, R"(did you mean "default"?)",
              [&] { engine.recommend({.rules = R"({"slot": "defualt"})"}); });
}

TEST_CASE_FIXTURE(Unharmed, "structs from a newer header work until they use what is new") {
  struct Newer {
    recsys_request known;
    uint64_t added;
  };
  std::array<Newer, 2> requests{{{{.size = sizeof(Newer), .user = "u"}, 0}, {{.user = "v"}, 0}}};
  const auto batch = [&](auto error) {
    return recsys_recommend_batch(engine.get(), &requests[0].known, 2, sizeof(Newer), result, error);
  };
  call(batch);
  CHECK(std::string(recsys_result_answer(result, 1)->items[0].item) == "a");
  requests[1].added = 1;
  CHECK(refuses(RECSYS_INVALID_ARGUMENT, "does not know", batch).row == 1);
  CHECK(recsys_result_answer(result, 0) == nullptr);

  const recsys_request unsized{};
  refuses(RECSYS_INVALID_ARGUMENT, "size",
          [&](auto error) { return recsys_recommend(engine.get(), &unsized, result, error); });
  refuses(RECSYS_TOO_LARGE, "limit", [&](auto error) {
    return recsys_recommend_batch(engine.get(), &unsized, UINT64_MAX, sizeof unsized, result, error);
  });
}

TEST_CASE("results and cursors outlive their engine") {
  recsys_result* result = nullptr;
  recsys_cursor* cursor = nullptr;
  {
    const Engine engine;
    engine.add({{.user = "u", .item = "tea", .text = "good"}});
    const recsys_request request{.size = sizeof request};
    recsys_result_create(&result, nullptr);
    recsys_recommend(engine.get(), &request, result, nullptr);
    recsys_scan(engine.get(), nullptr, &cursor, nullptr);
    engine.add({{.user = "u", .item = "too late"}});
  }
  CHECK(std::string(recsys_result_answer(result, 0)->items[0].item) == "tea");
  char* text = nullptr;
  recsys_cursor_next(cursor, 10, &text, nullptr);
  const Json rows = take_json(text);
  CHECK((rows.size() == 1 && rows[0]["text"] == "good"));
  recsys_result_free(result);
  recsys_cursor_free(cursor);
}

}  // namespace recsys::test
