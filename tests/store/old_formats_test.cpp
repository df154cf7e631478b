// formats/ holds, for each format, a small generated file, a model exported from it, and what they answered then. Every
// later version must open them whole. To write those of a new format, run this test with RECSYS_WRITE_FORMAT=1.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "store/file.hpp"
#include "support/scratch.hpp"
#include "support/shop.hpp"

namespace recsys::test {
namespace {

std::string sample(size_t format, std::string_view ending) {
  return fmt::format("{}/{}.{}", RECSYS_FORMATS_DIR, format, ending);
}

/// It leaves a record of every kind, but for a retrain's.
void fill(const Engine& engine) {
  const Shop shop{.users = 24, .items = 16, .events_per_user = 6};
  engine.configure({{"event_types", {{"wish", 2}}}, {"default_rules", {{"filter", {{"price", {{"$ne", 7}}}}}}}});
  engine.add(
      {{.user = "old", .session = "long", .item = Shop::item(0), .time = 1e9},
       {.session = "long", .item = Shop::item(4), .type = "wish", .time = 1.6e9, .context = R"({"device": "tv"})"},
       {.user = "gone", .item = Shop::item(1), .time = 1.6e9, .text = "erased", .source = "queue", .sequence = 7},
       {.user = "guest", .type = "search", .time = 1.6e9, .text = "th\u00e9"}});
  engine.import(shop.events(), {{"key", "first"}});
  engine.import({{.user = "gone", .item = Shop::item(2)}, {.user = "old", .item = Shop::item(8)}});
  engine.put_items(shop.item_attributes());
  engine.put_users({{"gone", {{"club", "a"}}}, {"guest", {{"tags", {"x", "y"}}}}});
  for (const char* slot : {"default", "default", "default", "dropped"}) {
    engine.train({{"model", "als"}, {"options", {{"factors", 4}}}, {"slot", slot}});
  }
  call([&](auto error) { return recsys_rollback(engine.get(), nullptr, nullptr, error); });
  call([&](auto error) { return recsys_drop_model(engine.get(), "dropped", error); });
  engine.train({{"model", "item-knn"}, {"slot", "knn"}});
  engine.import_model(engine.export_model({{"slot", "knn"}}), {{"slot", "imported"}});
  engine.merge({"guest"}, Shop::user(1));
  engine.remove_items({Shop::item(3)});
  engine.forget({"gone"});
  for (const double days : {(unix_now() - 1.3e9) / kSecondsPerDay, 0.0}) engine.configure({{"retain_days", days}});
}

Json portrait_of(const Engine& engine) {
  const Json description = engine.describe();
  Json portrait;
  for (const char* key : {"events", "users", "sessions", "items", "marks", "settings"})
    portrait[key] = description[key];
  for (const char* what : {"events", "items", "users"}) portrait["rows"][what] = engine.scan({{"what", what}});
  for (const auto& [slot, report] : description["slots"].items()) {
    const std::string rules = Json{{"slot", slot}, {"sources", {"model"}}}.dump();
    for (const Ask& ask :
         {Ask{.user = Shop::user(2), .rules = rules}, Ask{.history = {Shop::item(5)}, .rules = rules}}) {
      const Answer answer = engine.recommend(ask);
      portrait["answers"][slot].push_back({{"version", answer.model_version}});
      for (size_t i = 0; i < answer.items.size() && i < 3; ++i)
        portrait["answers"][slot].back()[answer.items[i]] = answer.scores[i];
    }
  }
  return portrait;
}

Json portrait_of_export(const std::string& bytes) {
  const Engine engine;
  engine.import_model(bytes);
  return portrait_of(engine);
}

/// A later version may say more, and another CPU rounds scores in its own way.
void check_likeness(const Json& then, const Json& now) {
  const Json flat_then = then.flatten();
  const Json flat_now = now.flatten();
  for (const auto& [place, value] : flat_then.items()) {
    INFO(place);
    REQUIRE(flat_now.contains(place));
    if (place.starts_with("/answers") && value.is_number_float()) {
      CHECK(flat_now[place].get<double>() == doctest::Approx(value.get<double>()).epsilon(1e-3));
    } else {
      CHECK(flat_now[place] == value);
    }
  }
}

void write_samples(size_t format) {
  const Scratch scratch;
  const Engine engine(scratch.path(), {{"threads", 1}});
  fill(engine);
  engine.backup(sample(format, "db"));
  write_file(sample(format, "safetensors"), engine.export_model());
  write_file(sample(format, "json"),
             Json{{"file", portrait_of(engine)}, {"export", portrait_of_export(engine.export_model())}}.dump() + '\n');
}

}  // namespace

TEST_CASE("the files and the exports of every format so far open whole") {
  if (std::getenv("RECSYS_WRITE_FORMAT") != nullptr) write_samples(store::migrations().size());
  for (size_t format = 1; format <= store::migrations().size(); ++format) {
    INFO("format ", format);
    const Json then = Json::parse(read_file(sample(format, "json")));
    check_likeness(then["export"], portrait_of_export(read_file(sample(format, "safetensors"))));

    const Scratch scratch;
    write_file(scratch.path(), read_file(sample(format, "db")));
    const Engine engine(scratch.path());
    check_likeness(then["file"], portrait_of(engine));
    CHECK(engine.import({}, {{"key", "first"}})["repeated"] == true);
    CHECK(engine.add({{.user = "gone", .item = "late", .time = 1.6e9}}) == 1);
    engine.forget({Shop::user(23)});
    CHECK(read_file(scratch.path()).find(Shop::user(23)) == std::string::npos);
    CHECK(Engine(scratch.path()).scan() == engine.scan());
  }
}

TEST_CASE("an older file takes the steps that it lacks, once, and all or none") {
  const Scratch scratch;
  Engine(scratch.path()).add({{.user = "u", .item = "i"}});
  const std::string before = read_file(scratch.path());
  std::vector<store::Migration> steps(store::migrations().begin(), store::migrations().end());
  steps.emplace_back("CREATE TABLE later AS SELECT position FROM log");

  CHECK_THROWS_WITH_AS(store::open_file(scratch.path(), {.read_only = true}, steps), doctest::Contains("older format"),
                       Error);
  steps.emplace_back("DROP TABLE missing");
  CHECK_THROWS_AS(store::open_file(scratch.path(), {}, steps), Error);
  CHECK((read_file(scratch.path()) == before));

  steps.pop_back();
  for (int time = 0; time < 2; ++time)
    CHECK(store::open_file(scratch.path(), {}, steps).integer("SELECT count(*) FROM later") == 1);
  check_fails(RECSYS_FOREIGN_FILE, "newer recsys", [&] { Engine{scratch.path()}; });
}

}  // namespace recsys::test
