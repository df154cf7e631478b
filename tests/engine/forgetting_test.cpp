#include <doctest/doctest.h>

#include "store/export_file.hpp"
#include "store/sqlite.hpp"
#include "support/scratch.hpp"
#include "support/shop.hpp"
#include "support/waiting.hpp"

namespace recsys::test {
namespace {

const Shop kShop;
const Json kQuick{{"durability", "process"}, {"threads", 1}};
const Json kAls{{"model", "als"}, {"options", {{"factors", 16}}}};

bool is_in_file(const std::string& path, const std::string& bytes) {
  // Reading the file drops this process's locks on it, which matters only to other processes.
  return (read_file(path) + read_file(path + "-wal")).find(bytes) != std::string::npos;
}

/// Everything of Zed's is spelled with "ZED". Zed alone has liked "rare".
Events events_of_zed() {
  Events events{
      {.session = "ZED-visit", .item = "rare", .time = 1.6e9, .text = "ZED came", .context = R"({"ip": "ZED"})"}};
  for (size_t k = 0; k < 8; ++k) {
    events.push_back({.user = "ZED",
                      .session = "ZED-visit",
                      .item = Shop::item(4 * k),
                      .time = 1.6e9 + k,
                      .rating = 5,
                      .text = "ZED says"});
  }
  return events;
}

Engine shop_with_zed(const std::string& path, const Json& options = kQuick) {
  Engine engine(path, options);
  engine.add(events_of_zed());
  engine.add(kShop.events());
  engine.put_users({{"ZED", {{"name", "ZED Z"}, {"club", "x"}}}, {"peer", {{"club", "x"}}}});
  return engine;
}

/// The bytes of Zed's trained row.
std::string row_of_zed(const Engine& engine, const std::string& part = "") {
  const store::Weights weights = store::open_export(engine.export_model({{"personal", true}}));
  const auto row = weights.matrix(part + "user.vectors")[0];
  return {reinterpret_cast<const char*>(row.data()), row.size_bytes()};
}

class Load {
 public:
  explicit Load(const Engine& engine) {
    call([&](auto error) { return recsys_import_begin(engine.get(), nullptr, &import_, error); });
  }
  void append(const Events& events) const {
    call([&](auto error) {
      return recsys_import_append(import_, to_abi(events).data(), events.size(), sizeof(recsys_event), error);
    });
  }
  Json commit() const {
    char* report = nullptr;
    call([&](auto error) { return recsys_import_commit(import_, &report, error); });
    return take_json(report);
  }

 private:
  recsys_import* import_ = nullptr;
};

}  // namespace

TEST_CASE("a forgotten user is hidden at once, here and in other engines, as if they had never come") {
  const Scratch scratch;
  const Engine engine = shop_with_zed(scratch.path());
  const Engine other(scratch.path(), {{"read_only", true}, {"threads", 1}});
  const Engine never;
  never.put_items({{"rare", Json::object()}});
  for (size_t k = 0; k < 8; ++k) never.put_items({{Shop::item(4 * k), Json::object()}});
  never.add(kShop.events());
  never.put_users({{"peer", {{"club", "x"}}}});

  const std::vector<Ask> asks{{.user = "ZED", .count = 200},
                              {.session = "ZED-visit"},
                              {.user = "peer"},
                              {.history = {"rare"}},
                              {.user = Shop::user(0)}};
  for (const Ask& ask : std::span(asks).first(4)) CHECK(engine.recommend(ask).items != never.recommend(ask).items);
  CHECK(engine.forget({"ZED", "ZED", "nobody"}) == R"({"users": 1, "sessions": 1, "events": 9, "done": true})"_json);
  CHECK(!is_in_file(scratch.path(), "ZED"));
  other.refresh();
  const Engine reopened(scratch.path(), kQuick);
  for (const Engine* one : {&engine, &other, &reopened}) {
    for (const Ask& ask : asks) CHECK(one->recommend(ask).items == never.recommend(ask).items);
    CHECK(one->scan() == never.scan());
    for (const char* key : {"events", "users", "sessions", "events_by_type"})
      CHECK(one->describe()[key] == never.describe()[key]);
  }

  never.train(kAls);
  engine.train(kAls);
  CHECK(engine.recommend(asks.back()) == never.recommend(asks.back()));
  const Json exam{{"models", {"popular"}}};
  CHECK(engine.evaluate(exam)["counts"] == never.evaluate(exam)["counts"]);
}

TEST_CASE("a forgotten user's late events are dropped, and their new ones start a new history") {
  const Scratch scratch;
  const Engine engine = shop_with_zed(scratch.path());
  engine.train(kAls);
  engine.forget({"ZED", "ZED-unborn"});
  CHECK(Engine(scratch.path(), kQuick).add(events_of_zed()) == 9);
  CHECK(engine.add({{.user = "ZED-unborn", .item = "x", .time = 1.7e9}}) == 1);
  CHECK(engine.import({{.user = "ZED", .item = "x"}, {.user = "ann", .session = "ZED-visit", .item = "x"}}) ==
        R"({"added": 1, "skipped": 1, "repeated": false})"_json);
  CHECK(!is_in_file(scratch.path(), "ZED"));

  for (const char* user : {"ZED", "twin"}) CHECK(engine.add({{.user = user, .item = Shop::item(1)}}) == 0);
  CHECK(engine.scan({{"user", "ZED"}}).size() == 1);
  CHECK(engine.recommend({.user = "ZED"}) == engine.recommend({.user = "twin"}));
}

TEST_CASE("forgetting erases the id and the rows from both versions of every slot, and spares the others' rows") {
  const Scratch scratch;
  const Engine engine = shop_with_zed(scratch.path());
  std::vector<std::string> rows;
  for (const int seed : {1, 2}) {
    engine.train({{"model", "als"}, {"seed", seed}, {"slot", "other"}});
    engine.train({{"model", "ensemble"}, {"seed", seed}, {"options", {{"members", {"als"}}, {"ranker", false}}}});
    rows.push_back(row_of_zed(engine, "members.0/"));
  }
  const Ask ask{.user = Shop::user(0)};
  const Answer before = engine.recommend(ask);
  for (const std::string& row : rows) CHECK(is_in_file(scratch.path(), row));
  engine.forget({"ZED"});
  CHECK(!is_in_file(scratch.path(), "ZED"));
  for (const std::string& row : rows) CHECK(!is_in_file(scratch.path(), row));
  CHECK(Engine(scratch.path(), kQuick).recommend(ask) == before);
  call([&](auto error) { return recsys_rollback(engine.get(), nullptr, nullptr, error); });
  CHECK(engine.recommend(ask).sources[0] == "ensemble");
}

TEST_CASE("rows are erased across the chunks of a large model") {
  const Scratch scratch;
  const Engine engine(scratch.path(), kQuick);
  Events events;
  const auto name = [](size_t k) { return std::string(900, 'u') + std::to_string(k); };
  for (size_t k = 0; k < 5000; ++k) events.push_back({.user = name(k), .item = Shop::item(k % 7)});
  engine.add(events);
  engine.train({{"model", "bpr"}, {"options", {{"factors", 250}, {"epochs", 1}}}});
  const store::Weights before = store::open_export(engine.export_model({{"personal", true}}));
  Ids odd;
  for (size_t k = 1; k < 5000; k += 2) odd.push_back(name(k));
  engine.forget(odd);

  const store::Weights after = store::open_export(engine.export_model({{"personal", true}}));
  REQUIRE(after.tensors.at("user.vectors").memory->size() > 4 << 20);
  std::string ids;
  size_t wrong = 0;
  for (size_t k = 0; k < 5000; ++k) {
    ids += (k % 2 == 0 ? name(k) : std::string(name(k).size(), '\xFF')) + '\0';
    const auto row = after.matrix("user.vectors")[k];
    const bool is_right = k % 2 == 0 ? std::ranges::equal(row, before.matrix("user.vectors")[k])
                                     : std::ranges::count(row, 0.0F) == std::ssize(row);
    wrong += is_right ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(std::ranges::equal(after.values<char>("user.ids"), ids));
}

TEST_CASE("a user who is forgotten at any point of a training is not stored by it") {
  for (int point = 1, reports = 1; point <= reports; point += point + 4 < reports ? 5 : 1) {
    const Scratch scratch;
    const Engine engine = shop_with_zed(scratch.path());
    reports = 0;
    engine.train({{"model", "als"}, {"options", {{"factors", 16}, {"epochs", 1}}}}, [&](auto) {
      if (++reports == point) CHECK(Engine(scratch.path(), kQuick).forget({"ZED"})["done"] == true);
      if (reports >= point) CHECK(!is_in_file(scratch.path(), "ZED"));
      return false;
    });
    CHECK(!is_in_file(scratch.path(), "ZED"));
    CHECK(row_of_zed(engine).find_first_not_of('\0') == std::string::npos);
    CHECK(Engine(scratch.path(), kQuick).recommend({.user = Shop::user(0)}).sources[0] == "als");
  }
}

TEST_CASE("a retrain after an erasure knows which users are unchanged, and stores no one who was forgotten") {
  const Scratch scratch;
  const Engine engine(scratch.path(), {{"threads", 2}, {"durability", "process"}});
  engine.add(events_of_zed());
  engine.add({{.user = "early", .item = Shop::item(0), .time = 1.6e9}});
  engine.train(kAls);
  engine.forget({"early"});
  engine.add(kShop.events());
  engine.configure({{"retrain", {{"events", 100}}}});
  wait_until([&] { return engine.describe()["slots"]["default"].contains("retrain"); });
  engine.forget({"ZED"});
  const Json slot = wait_for_retrain(engine, "published");
  CHECK(!is_in_file(scratch.path(), "ZED"));
  const int64_t learned = store::Connection(scratch.path())
                              .integer("SELECT json_extract(CAST(text AS TEXT), '$.events') FROM log WHERE kind = 7");
  CHECK(learned == slot["events"].get<int64_t>() + 1);
}

TEST_CASE("a user who is forgotten during an import leaves it, with the sessions that either side knows of") {
  const Scratch scratch;
  const Engine engine = shop_with_zed(scratch.path());
  engine.add({{.session = "ZED-second", .item = "x", .text = "ZED before the login"}});
  const Load load(engine);
  load.append({{.session = "ZED-visit", .item = "x", .text = "ZED"}, {.user = "ann", .item = "x", .text = "kept"}});
  load.append({{.user = "ZED", .session = "ZED-second", .item = "x", .value = 2, .text = "ZED"}});
  CHECK(Engine(scratch.path(), kQuick).forget({"ZED"})["sessions"] == 2);
  CHECK(!is_in_file(scratch.path(), "ZED"));
  load.append({{.user = "ZED", .item = "x", .time = 1.6e9}, {.user = "ann", .item = "y"}});
  CHECK(!is_in_file(scratch.path(), "ZED"));
  load.append({{.user = "ZED", .item = "z", .time = unix_now() + 60}});
  CHECK(load.commit()["skipped"] == 1);
  CHECK(engine.describe()["events"] == kShop.events().size() + 3);
  CHECK(engine.scan({{"user", "ann"}})[0]["text"] == "kept");
  CHECK(engine.scan({{"user", "ZED"}}).size() == 1);
  CHECK(Engine(scratch.path(), kQuick).scan() == engine.scan());
}

TEST_CASE("forgetting is not done while a reader holds the WAL, and is once it lets go") {
  const Scratch scratch;
  const Engine engine = shop_with_zed(scratch.path(), {{"busy_timeout", 0.05}});
  store::Connection reader(scratch.path());
  {
    const store::Transaction reading(reader, store::Transaction::kRead);
    reader.integer("SELECT count(*) FROM log");
    CHECK(engine.forget({"ZED"})["done"] == false);
    CHECK(engine.scan({{"user", "ZED"}}).empty());
  }
  CHECK(engine.forget({})["done"] == true);
  CHECK(!is_in_file(scratch.path(), "ZED"));
}

TEST_CASE("forgetting deletes a damaged model, in which it could not find the user") {
  const Scratch scratch;
  const Engine engine = shop_with_zed(scratch.path());
  engine.train(kAls);
  store::Connection(scratch.path()).script("UPDATE parts SET checksum = 1 WHERE kind = 13");
  engine.forget({"ZED"});
  CHECK(!is_in_file(scratch.path(), "ZED"));
  CHECK(Engine(scratch.path()).describe()["slots"]["default"].contains("error"));
}

TEST_CASE("a merged user has both histories, in place of a trained row, and either id finds them") {
  const Scratch scratch;
  const Engine engine = shop_with_zed(scratch.path());
  engine.train(kAls);
  const std::string into = Shop::user(1);
  const Answer before = engine.recommend({.user = into, .rules = R"({"seen": "allow"})"});
  engine.put_users({{into, {{"club", "own"}}}});
  CHECK(engine.merge({"ZED", "ZED", into}, into) == R"({"users": 1, "events": 9})"_json);
  CHECK(engine.merge({"ZED"}, into)["users"] == 0);
  CHECK(check_fails(RECSYS_INVALID_DATA, "was merged into", [&] { engine.merge({"x", "ZED"}, "y"); }).row == 1);
  CHECK(engine.scan({{"what", "users"}, {"id", "ZED"}}) ==
        Json{{{"id", into}, {"attributes", {{"club", "own"}, {"name", "ZED Z"}}}, {"merged", {"ZED"}}}});

  const Answer after = engine.recommend({.user = into, .rules = R"({"seen": "allow"})"});
  CHECK(after.items != before.items);
  CHECK(Engine(scratch.path()).recommend({.user = "ZED", .rules = R"({"seen": "allow"})"}) == after);
  CHECK(engine.forget({into})["events"] == 9 + kShop.events_per_user);
  CHECK(!is_in_file(scratch.path(), "ZED"));
}

TEST_CASE("a removed item is never returned until it is put again") {
  for (const char* catalogue : {"all", "put"}) {
    const Scratch scratch;
    const Engine engine = shop_with_zed(scratch.path());
    engine.configure({{"catalogue", catalogue}});
    engine.put_items(kShop.item_attributes());
    engine.train(kAls);
    const Ask ask{.user = Shop::user(0), .count = 1000, .rules = R"({"seen": "allow"})"};
    Ids all = engine.recommend(ask).items;
    const std::string best = all[0];
    CHECK(engine.remove_items({best, best, "unborn"})["items"] == 1);
    engine.add({{.user = "u", .item = best}, {.user = "u", .item = "unborn"}});
    const Engine reopened(scratch.path(), kQuick);
    CHECK(std::ranges::is_permutation(reopened.recommend(ask).items, std::span(all).subspan(1)));
    CHECK(reopened.describe()["items"] == all.size() - 1);
    CHECK(engine.recommend({.candidates = Ids{best}}).items.empty());
    engine.put_items({{best, Json::object()}});
    CHECK(engine.recommend(ask).items[0] == best);
    CHECK(engine.describe()["items"] == all.size());
  }
}

TEST_CASE("retain_days erases old events and the ids that nothing is left of, and gives their pages back") {
  const Scratch scratch;
  const Engine engine(scratch.path(), kQuick);
  engine.add(events_of_zed());
  engine.train(kAls);
  Events old;
  for (size_t k = 0; k < 120'000; ++k) old.push_back({.user = "ann", .item = Shop::item(k % 300), .time = 1.6e9 + k});
  engine.add(old);
  engine.import({{.user = "bob", .item = "untimed"}});
  engine.add({{.user = "cy", .session = "long", .item = "x", .time = 1.6e9}, {.session = "long", .item = "y"}});
  engine.add({{.user = "ann", .item = Shop::item(0), .time = unix_now() - 29 * kSecondsPerDay}});
  const Engine other(scratch.path(), kQuick);

  engine.configure({{"retain_days", 30}});
  CHECK(!is_in_file(scratch.path(), "ZED"));
  CHECK(store::Connection(scratch.path()).integer("PRAGMA freelist_count") > 20);
  CHECK(engine.add({{.user = "late", .item = "x", .time = 1.6e9}}) == 1);
  for (int turn = 0; turn < 2; ++turn) {  // The second refresh reads the log afresh, since most of it is gone.
    other.refresh();
    CHECK(other.scan() == engine.scan());
    CHECK(other.describe()["events"] == 3);
    CHECK(other.describe()["users"] == 3);
    CHECK(other.scan({{"user", "cy"}})[0]["item"] == "y");
    CHECK(other.recommend({.history = {Shop::item(1)}, .rules = R"({"sources": ["neighbours"]})"}).items.empty());
  }
  check_fails(RECSYS_INVALID_ARGUMENT, "number of days", [&] { engine.configure({{"retain_days", -1}}); });
}

TEST_CASE("the background thread and a refresh enforce retain_days") {
  for (const int threads : {1, 2}) {
    const Scratch scratch;
    {
      const Engine engine(scratch.path(), kQuick);
      const Load load(engine);
      load.append(events_of_zed());
      engine.configure({{"retain_days", 30}});
      load.commit();
    }
    const Engine engine(scratch.path(), {{"threads", threads}});
    if (threads == 1) engine.refresh();
    wait_until([&] { return engine.describe()["users"] == 0; });
  }
}

TEST_CASE("a backup is whole, private and never written over, also from a read-only engine or from memory") {
  const Scratch scratch;
  const Engine engine = shop_with_zed(scratch.path());
  engine.train(kAls);
  const Engine reader(scratch.path(), {{"read_only", true}});
  const Engine in_memory = shop_with_zed("");
  in_memory.train(kAls);
  for (int number = 0; const Engine* source : {&engine, &reader, &in_memory}) {
    const std::string path = scratch.path("copy" + std::to_string(++number));
    source->backup(path);
    CHECK(std::filesystem::status(path).permissions() == std::filesystem::perms{0600});
    check_fails(RECSYS_INVALID_ARGUMENT, "exists", [&] { source->backup(path); });
    const Engine copy(path, {{"read_only", number == 1}});
    CHECK(copy.scan() == engine.scan());
    CHECK(copy.recommend({.user = "ZED"}) == engine.recommend({.user = "ZED"}));
  }
  check_fails(RECSYS_NOT_FOUND, "cannot be created", [&] { engine.backup(scratch.path("no/folder")); });
  check_fails(RECSYS_READ_ONLY, "read_only", [&] { reader.forget({"ZED"}); });
  check_fails(RECSYS_INVALID_ARGUMENT, "empty", [&] { engine.forget({""}); });
}

TEST_CASE("a backup beside a writer holds whole batches, and all that were acknowledged before it") {
  const Scratch scratch;
  const Engine engine = shop_with_zed(scratch.path());
  const Events batch(7, {.user = "u", .item = "i"});
  const size_t first = engine.describe()["events"];
  const std::jthread writer([&](const std::stop_token& stop) {
    for (int left = 3000; left > 0 && !stop.stop_requested(); --left) engine.add(batch);
  });
  for (const char* name : {"a", "b", "c"}) {
    const size_t before = engine.describe()["events"];
    engine.backup(scratch.path(name));
    const size_t copied = Engine(scratch.path(name), kQuick).describe()["events"];
    CHECK(copied >= before);
    CHECK((copied - first) % batch.size() == 0);
  }
}

}  // namespace recsys::test
