#include <doctest/doctest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "store/sqlite.hpp"
#include "support/scratch.hpp"
#include "support/shop.hpp"

namespace recsys::test {
namespace {

namespace fs = std::filesystem;

void run_sql(const std::string& path, const std::string& sql) {
  store::Connection connection(path);
  connection.checkpoint_on_close();
  connection.script(sql);
}

void make_shop_file(const std::string& path) {
  const Engine engine(path);
  engine.add(Shop().events());
  engine.import({{.user = "u", .item = "i"}});
  engine.train({{"model", "als"}});
}

}  // namespace

TEST_CASE("a file that is not ours is refused untouched") {
  const Scratch scratch;
  const std::string path = scratch.path();
  std::string words = "not a recsys file";
  SUBCASE("text") { write_file(path, "user,item\nann,tea\n"); }
  SUBCASE("one byte") { write_file(path, "\n"); }
  SUBCASE("another program's database") {
    write_file(path, "");
    run_sql(path, "CREATE TABLE orders(id); INSERT INTO orders VALUES (1)");
  }
  SUBCASE("a newer format") {
    make_shop_file(path);
    run_sql(path, "PRAGMA user_version = 99");
    words = "newer recsys";
  }
  const std::string before = read_file(path);
  CHECK(check_fails(RECSYS_FOREIGN_FILE, words, [&] { Engine{path}; }).key == path);
  CHECK((read_file(path) == before));
}

TEST_CASE("a path that cannot serve is named") {
  const Scratch scratch;
  check_fails(RECSYS_FOREIGN_FILE, scratch.path("."), [&] { Engine{scratch.path(".")}; });
  check_fails(RECSYS_IO, "cannot be created", [&] { Engine{scratch.path("no/such/folder.db")}; });
  check_fails(RECSYS_NOT_FOUND, scratch.path(), [&] { Engine(scratch.path(), {{"create", false}}); });
  CHECK(!fs::exists(scratch.path()));
}

TEST_CASE("a new file is private, is one file once closed, and can be opened read-only") {
  const Scratch scratch;
  make_shop_file(scratch.path());
  CHECK(fs::status(scratch.path()).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  Engine(scratch.path(), {{"read_only", true}}).describe();
  CHECK(std::distance(fs::directory_iterator(scratch.path("")), {}) == 1);

  const Engine engine(scratch.path(), {{"read_only", true}});
  CHECK(engine.recommend({.user = Shop::user(0)}).sources[0] == "als");
  check_fails(RECSYS_READ_ONLY, "read_only", [&] { engine.add({{.user = "u", .item = "i"}}); });
  check_fails(RECSYS_READ_ONLY, "read_only", [&] { engine.train(Json::object()); });
}

TEST_CASE("a write-protected file is read with no trace, and is not opened for writing") {
  const Scratch scratch;
  const std::string path = scratch.path("100% #1?.db");
  make_shop_file(path);
  fs::permissions(path, fs::perms{0444});
  for (const int folder_mode : {0555, 0777}) {
    fs::permissions(scratch.path(""), static_cast<fs::perms>(folder_mode));
    // Nothing is protected from root.
    const uid_t user = geteuid();
    if (user == 0) REQUIRE(seteuid(65534) == 0);
    Answer answer;
    CHECK_NOTHROW(answer = Engine(path, {{"read_only", true}}).recommend({}));
    CHECK(answer.items.size() == 10);
    check_fails(RECSYS_READ_ONLY, "write-protected", [&] { Engine{path}; });
    REQUIRE(seteuid(user) == 0);
    CHECK(std::distance(fs::directory_iterator(scratch.path("")), {}) == 1);
  }
}

TEST_CASE("damage to the events is refused") {
  for (const char* damage :
       {"UPDATE log SET names = replace(names, 'user-7', 'user-8') WHERE position = 1",
        "DELETE FROM log WHERE position = 1", "DELETE FROM parts WHERE kind = 1", "DROP TABLE log"}) {
    const Scratch scratch;
    make_shop_file(scratch.path());
    run_sql(scratch.path(), damage);
    check_fails(RECSYS_CORRUPT, "damaged", [&] { Engine{scratch.path()}; });
  }
}

TEST_CASE("a damaged model leaves the events usable, and training again mends it") {
  const Scratch scratch;
  make_shop_file(scratch.path());
  run_sql(scratch.path(), "UPDATE parts SET numbers = substr(numbers, 2) WHERE kind = 8");
  const Engine engine(scratch.path());
  CHECK(engine.describe()["slots"]["default"]["error"].dump().find("damaged") != std::string::npos);
  CHECK(engine.recommend({.user = Shop::user(0)}).sources[0] == "neighbours");
  engine.train({{"model", "als"}});
  CHECK(engine.recommend({.user = Shop::user(0)}).sources[0] == "als");
}

TEST_CASE("a write that finds the file held gives up, while queries go on") {
  const Scratch scratch;
  make_shop_file(scratch.path());
  const Engine engine(scratch.path(), {{"busy_timeout", 0.01}});
  store::Connection other(scratch.path());
  {
    const store::Transaction holding(other, store::Transaction::kWrite);
    check_fails(RECSYS_BUSY, "busy_timeout", [&] { engine.add({{.user = "late", .item = "i"}}); });
    CHECK(engine.recommend({.user = "late"}).unknown_ids == 1);
  }
  engine.add({{.user = "late", .item = "i"}});
  CHECK(engine.recommend({.user = "late"}).unknown_ids == 0);
}

TEST_CASE("a file that cannot grow fails the write, and the engine goes on") {
  const Scratch scratch;
  const Engine engine(scratch.path());
  engine.add({{.user = "u", .item = "i"}});
  const Events many = Shop{.users = 3000}.events();

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{fs::file_size(scratch.path() + "-wal") + 20000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const auto array = to_abi(many);
  const recsys_status status =
      recsys_add_events(engine.get(), array.data(), array.size(), sizeof array[0], nullptr, nullptr);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  CHECK(status == RECSYS_IO);
  CHECK(engine.describe()["users"] == 1);
  engine.add(many);
  CHECK(Engine(scratch.path()).describe()["events"] == many.size() + 1);
}

}  // namespace recsys::test
