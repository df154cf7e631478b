#include <doctest/doctest.h>

#include "store/export_file.hpp"
#include "support/scratch.hpp"
#include "support/shop.hpp"
#include "support/waiting.hpp"

namespace recsys::test {
namespace {

namespace fs = std::filesystem;

const Shop kShop;

Engine server(const Shop& shop = kShop, const std::string& path = "") {
  Engine engine(path);
  engine.add(shop.events());
  engine.put_items(shop.item_attributes());
  engine.put_users(shop.user_attributes());
  engine.train({{"model", "als"}, {"options", {{"factors", 16}}}});
  return engine;
}

void export_to(const Engine& engine, const std::string& path) {
  call([&](auto error) { return recsys_export_model(engine.get(), nullptr, path.c_str(), error); });
}

void import_from(const Engine& engine, const std::string& path) {
  call([&](auto error) { return recsys_import_model(engine.get(), nullptr, path.c_str(), nullptr, error); });
}

Json attributes_of(const Engine& engine, const std::string& item) {
  return engine.scan({{"what", "items"}, {"id", item}}).at(0)["attributes"];
}

}  // namespace

TEST_CASE("a game's life: import a model, filter, play, import the next, and the player's history is intact") {
  const Scratch scratch;
  const Engine studio = server();
  studio.configure({{"event_types", {{"finished", 4}}}, {"default_rules", {{"filter", {{"price", {{"$lt", 7}}}}}}}});
  studio.put_items({{Shop::item(2), {{"sale", true}}}});
  export_to(studio, scratch.path("v1"));
  CHECK(fs::status(scratch.path("v1")).permissions() == (fs::perms::owner_read | fs::perms::owner_write));

  Json history;
  {
    const Engine game(scratch.path(), {{"threads", 1}});
    import_from(game, scratch.path("v1"));
    CHECK(game.scan({{"what", "items"}}) == studio.scan({{"what", "items"}}));
    CHECK(game.describe()["settings"] == studio.describe()["settings"]);
    CHECK(game.describe()["users"] == 0);
    CHECK(game.recommend({.user = "player"}).items == studio.recommend({.user = "player"}).items);
    CHECK(kShop.share_in(3, game.recommend({.rules = R"({"filter": {"aisle": "aisle3"}})"}).items) == 1);

    for (const size_t k : {1, 5, 9, 13}) game.add({{.user = "player", .item = Shop::item(k), .type = "finished"}});
    game.put_items({{Shop::item(2), {{"owned", true}}}});
    game.put_users({{"player", {{"level", 3}}}});
    const Answer answer = game.recommend({.user = "player", .count = 5});
    CHECK(answer.sources == Ids(5, "als"));
    CHECK(kShop.share_in(1, answer.items) == 1);
    history = game.scan();
  }

  studio.add(Shop{.items = 160, .seed = 2}.events());
  studio.put_items({{Shop::item(2), {{"sale", nullptr}, {"price", 2.5}}}});
  studio.remove_items({Shop::item(17)});
  studio.configure({{"default_rules", {{"seen", "exclude"}}}, {"retain_days", 36500}});
  studio.train({{"model", "ease"}});
  const Json report = Engine(scratch.path()).import_model(studio.export_model());
  CHECK(report["version"] == 2);
  CHECK(report["imported"]["version"] == 2);

  const Engine game(scratch.path());
  CHECK(game.scan() == history);
  CHECK(game.scan({{"what", "users"}}) == R"([{"id": "player", "attributes": {"level": 3}}])"_json);
  Json expected = attributes_of(studio, Shop::item(2));
  expected["owned"] = true;
  CHECK(attributes_of(game, Shop::item(2)) == expected);
  CHECK(game.describe()["settings"]["default_rules"] == Json{{"seen", "exclude"}});
  CHECK(game.describe()["settings"]["retain_days"] == 0);
  const Answer answer = game.recommend({.user = "player", .count = 1000});
  CHECK(answer.sources[0] == "ease");
  CHECK(answer.items.size() == studio.describe()["items"].get<size_t>() - 4);
  CHECK(std::ranges::count(answer.items, Shop::item(17)) == 0);
  call([&](auto error) { return recsys_rollback(game.get(), nullptr, nullptr, error); });
  CHECK(game.recommend({.user = "player"}).sources[0] == "als");
}

TEST_CASE("an export holds single users only if asked, and an import never takes them") {
  const Engine engine = server();
  engine.add({{.session = "visit-1", .item = Shop::item(0), .text = "my own words"}});
  const std::string plain = engine.export_model();
  for (const char* trace : {"user-", "user.", "visit-1", "my own words", "club"})
    CHECK(plain.find(trace) == std::string::npos);

  const std::string personal = engine.export_model({{"personal", true}});
  CHECK(store::open_export(personal).matrix("user.vectors").rows == kShop.users);
  const Scratch scratch;
  Engine(scratch.path()).import_model(personal);
  CHECK(read_file(scratch.path()).find("user-") == std::string::npos);
}

TEST_CASE("an export that is cut short or has a bit flipped, anywhere, is refused and changes nothing") {
  const std::string whole = server({.users = 8, .items = 8, .events_per_user = 4}).export_model();
  const Engine engine;
  const auto is_refused = [&](const std::string& bytes) {
    const recsys_status status =
        recsys_import_model_bytes(engine.get(), nullptr, bytes.data(), bytes.size(), nullptr, nullptr);
    return status == RECSYS_CORRUPT || status == RECSYS_FOREIGN_FILE;
  };
  size_t accepted = 0;
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] ^= 1 << at % 8;
    accepted += !is_refused(flipped) + !is_refused(whole.substr(0, at));
  }
  CHECK(accepted == 0);
  CHECK(is_refused(whole + '\0'));
  CHECK(engine.describe()["items"] == 0);
  CHECK(!is_refused(whole));

  std::string newer = whole;
  newer.replace(newer.find(R"("version":"1")"), 13, R"("version":"2")");
  check_fails(RECSYS_FOREIGN_FILE, "newer recsys", [&] { engine.import_model(newer); });
}

TEST_CASE("an export with a sound checksum and unsound content is refused") {
  const store::Weights sound = store::open_export(server().export_model());
  const Engine engine;
  for (const auto& [name, tensor] : sound.tensors) {
    INFO(name);
    store::Weights lacking = sound;
    lacking.tensors.erase(name);
    check_fails(RECSYS_CORRUPT, "", [&] { engine.import_model(store::seal_export(lacking)); });
  }
  for (const auto& [name, text] : {std::pair("export/settings", R"({"retain_days": 1})"),
                                   {"export/settings", R"({"default_rules": {"slot": "other"}})"},
                                   {"export/report", R"({"recipe": {"model": "auto"}})"},
                                   {"export/item.attributes", "[]"}}) {
    store::Weights forged = sound;
    forged.put_values(name, std::string(text));
    check_fails(RECSYS_CORRUPT, "cannot be used", [&] { engine.import_model(store::seal_export(forged)); });
  }
  CHECK(engine.describe()["slots"].empty());
}

TEST_CASE("a path that is no place for an export is refused untouched") {
  const Scratch scratch;
  {
    const Engine closed(scratch.path("closed.db"));
  }
  const std::string closed = read_file(scratch.path("closed.db"));
  const Engine engine = server(kShop, scratch.path());
  for (const char* name : {"shop.db", "shop.db-wal", "closed.db"}) {
    check_fails(RECSYS_INVALID_ARGUMENT, "database", [&] { export_to(engine, scratch.path(name)); });
    check_fails(RECSYS_FOREIGN_FILE, name, [&] { import_from(engine, scratch.path(name)); });
  }
  CHECK((read_file(scratch.path("closed.db")) == closed));
  check_fails(RECSYS_NOT_FOUND, "missing", [&] { import_from(engine, scratch.path("missing")); });
  check_fails(RECSYS_NOT_FOUND, "holds no model", [&] { export_to(Engine(), scratch.path("model")); });
  CHECK(std::distance(fs::directory_iterator(scratch.path("")), {}) == 4);
}

TEST_CASE("a model that answers from live events is not exported, and \"exportable\" avoids it") {
  const Engine engine;
  Events visits = kShop.events();
  for (Event& event : visits) std::swap(event.user, event.session);
  engine.add(visits);
  for (Json recipe : {Json{{"model", "session-knn"}},
                      Json{{"model", "ensemble"}, {"options", {{"members", {"session-knn"}}, {"ranker", false}}}},
                      Json{{"model", "auto"}, {"options", {{"models", {"session-knn"}}}}, {"budget", 1e-6}}}) {
    engine.train(recipe);
    check_fails(RECSYS_UNSUITABLE_DATA, "session-knn", [&] { engine.export_model(); });
    recipe["exportable"] = true;
    check_fails(RECSYS_UNSUITABLE_DATA, "session-knn", [&] { engine.train(recipe); });
  }
  CHECK(engine.train({{"budget", 1e-6}})["recipe"].dump().find("session-knn") != std::string::npos);
  for (const double budget : {1e-6, 1.0}) {
    CHECK(engine.train({{"budget", budget}, {"exportable", true}}).dump().find("session-knn") == std::string::npos);
    CHECK_NOTHROW(engine.export_model());
  }
}

TEST_CASE("retraining leaves an imported model alone") {
  const Engine engine("", {{"threads", 2}, {"retrain", {{"events", 100}}}});
  engine.import_model(server().export_model());
  engine.add({{.user = "u", .item = Shop::item(0)}});
  engine.train({{"model", "popular"}, {"slot", "own"}});
  engine.add(kShop.events());
  // The slots are tried in the order of their names.
  wait_until([&] { return engine.describe()["slots"]["own"].contains("retrain"); });
  CHECK(!engine.describe()["slots"]["default"].contains("retrain"));
}

}  // namespace recsys::test
