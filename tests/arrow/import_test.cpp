#include <doctest/doctest.h>

#include <cerrno>
#include <cmath>

#include "base/random.hpp"
#include "support/arrow_stream.hpp"

namespace recsys::test {
namespace {

using Columns = std::vector<Column>;

Column table(Columns columns, const Json& rows, int64_t slack = 0) {
  return filled({"", "+s", std::move(columns)}, rows, slack);
}

Column encoded(const std::string& index, const Column& values) { return {values.name, index, {}, {values}}; }

Column map_of(const std::string& name, const std::string& values) {
  return {name, "+m", {{"entries", "+s", {{"key", "u"}, {"value", values}}}}};
}

/// Events of one session and one item, with these cells in one more column.
Column events_with(const Column& column, const std::vector<Json>& cells) {
  Json rows = Json::array();
  for (const Json& cell : cells) rows.push_back({{"session", "s"}, {"sku", "i"}, {column.name, cell}});
  return table({column, {"session", "u"}, {"sku", "u"}}, rows);
}

/// What the engine then holds in the field that the column is named after.
Json read_as(const Column& column, const std::vector<Json>& cells, const Json& options = Json::object()) {
  const Engine engine;
  Producer{{events_with(column, cells)}}.import(engine, options);
  Json values = Json::array();
  for (const Json& event : engine.scan()) values.push_back(event.value(column.name, Json()));
  return values;
}

Failure check_refused(Producer producer, recsys_status status, const std::string& words,
                      const Json& options = Json::object()) {
  const Engine engine;
  Failure failure = check_fails(status, words, [&] { producer.import(engine, options); });
  CHECK(engine.describe()["events"] == 0);
  CHECK(engine.describe()["items"] == 0);
  CHECK_NOTHROW(Json(failure.what()).dump());
  return failure;
}

/// The last cell is at fault.
void check_bad_cell(const Column& column, const std::vector<Json>& cells, const std::string& words,
                    recsys_status status = RECSYS_INVALID_DATA) {
  const Failure failure = check_refused({{events_with(column, cells)}}, status, words);
  CHECK(failure.key == column.name);
  CHECK(failure.row == std::ssize(cells) - 1);
  CHECK(std::string(failure.what()).starts_with(std::string("column \"").append(column.name)));
}

/// Random events, and the same as a table of random types that is cut into random slices.
class RandomTable {
 public:
  explicit RandomTable(uint64_t seed)
      : random_(seed), events_(random_.below(40)), rows_(events_.size(), Json::object()) {
    add_ids("userId", &Event::user, true);
    add_ids("Session ID", &Event::session, false);
    add_ids("asin", &Event::item, false);
    add_words("action", &Event::type, {"like", "purchase", "dislike"});
    add_words("review", &Event::text, {"twelve bytes", "thirteen byte", "très \"bien\"\n"});
    add_numbers("quantity", &Event::value);
    add_numbers("stars", &Event::rating);
    add_times();
    add_context();
    add({"photo", "z"}, true, [](Event&) { return "\xFF"; });
  }

  const Events& events() const { return events_; }

  std::vector<Column> batches() {
    std::vector<Column> batches;
    auto next = rows_.begin();
    do {
      const auto end = next + random_.below(rows_.end() - next + 1);
      batches.push_back(table(columns_, Json::array_t(next, end), random_.below(2) * random_.below(11)));
      next = end;
    } while (next != rows_.end());
    return batches;
  }

 private:
  std::string pick(const Ids& choices) { return choices[random_.below(choices.size())]; }

  /// `draw(event)` sets a field, and returns its cell.
  void add(const Column& column, bool has_nulls, const std::function<Json(Event&)>& draw) {
    const bool is_encoded = random_.below(3) == 0;
    columns_.insert(columns_.begin() + random_.below(columns_.size() + 1),
                    is_encoded ? encoded(pick({"c", "C", "s", "S", "i", "I", "l", "L"}), column) : column);
    for (size_t row = 0; row < events_.size(); ++row) {
      if (!has_nulls || random_.below(4) != 0) rows_[row][column.name] = draw(events_[row]);
    }
  }

  void add_ids(const std::string& name, std::string Event::* field, bool has_nulls) {
    const std::string format = pick({"u", "U", "vu", "c", "C", "s", "S", "i", "I", "l", "L", "f", "g", "d:20,1"});
    add({name, format}, has_nulls, [&](Event& event) -> Json {
      const auto number = static_cast<int64_t>(random_.below(128));
      event.*field = std::to_string(number);
      if (format == "u" || format == "U" || format == "vu") return (event.*field).append(number % 20, 'x');
      return format.starts_with('d') ? number * 10 : number;
    });
  }

  void add_words(const std::string& name, std::string Event::* field, const Ids& words) {
    add({name, pick({"u", "U", "vu"})}, true, [&](Event& event) { return event.*field = pick(words); });
  }

  void add_numbers(const std::string& name, std::optional<double> Event::* field) {
    const std::string format = pick({"f", "g", "d:5,1,32", "d:5,1,64", "d:5,1", "d:5,1,256", "C", "l"});
    add({name, format}, true, [&](Event& event) -> Json {
      const auto tenths = static_cast<int>(random_.below(50));
      event.*field = format == "C" || format == "l" ? tenths : tenths / 10.0;
      return format.starts_with('d') ? tenths : *(event.*field);
    });
  }

  void add_times() {
    const std::vector<std::pair<std::string, int64_t>> ticks_per_day{{"tdD", 1},
                                                                     {"tdm", 86'400'000},
                                                                     {"tss:", 86'400},
                                                                     {"tsm:UTC", 86'400'000},
                                                                     {"tsu:+05:30", 86'400'000'000},
                                                                     {"tsn:Europe/Paris", 86'400'000'000'000},
                                                                     {"I", 86'400},
                                                                     {"g", 86'400'000},
                                                                     {"l", 86'400'000'000}};
    const auto& unit = ticks_per_day[random_.below(ticks_per_day.size())];
    add({"created_at", unit.first}, true, [&](Event& event) {
      const int64_t day = 10000 + random_.below(9000);
      event.time = day * 86400;
      return day * unit.second;
    });
  }

  void add_context() {
    const Column tags{"tags", pick({"+l", "+L", "+vl", "+vL", "+w:2"}), {{"item", pick({"u", "vu"})}}};
    const Columns types{{"context", "+s", {{"depth", "s"}, tags}}, map_of("context", "s"), {"context", "U"}};
    const Column& type = types[random_.below(types.size())];
    add(type, true, [&](Event& event) {
      Json context{{"depth", random_.below(9)}};
      if (type.format != "+m" && random_.below(2) == 0) context["tags"] = Ids{pick({"a", "b"}), "a tag that is long"};
      event.context = context.dump();
      return type.format == "U" ? Json(event.context) : context;
    });
  }

  Random random_;
  Events events_;
  Json::array_t rows_;
  Columns columns_;
};

template <class T>
void overwrite(Column& column, size_t buffer, size_t index, T value) {
  column.buffers[buffer]->replace(index * sizeof value, sizeof value, reinterpret_cast<char*>(&value), sizeof value);
}

}  // namespace

TEST_CASE("a table of any types, slices and batches adds what recsys_import_append adds") {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    RandomTable given(seed);
    const Engine ours;
    const Engine oracle;
    Json report = Producer{given.batches()}.import(ours);
    CHECK(report["dropped"] == Json::array({"photo"}));
    CHECK(report["columns"]["rating"] == "stars");
    for (const char* key : {"columns", "dropped", "time_unit"}) report.erase(key);
    CHECK(report == oracle.import(given.events()));
    REQUIRE(ours.scan() == oracle.scan());
  }
}

TEST_CASE("numbers become ids only where they are exact") {
  CHECK(read_as({"user", "l"}, {INT64_MIN, 0}) == R"(["-9223372036854775808", "0"])"_json);
  CHECK(read_as({"user", "L"}, {UINT64_MAX}) == R"(["18446744073709551615"])"_json);
  CHECK(read_as({"user", "c"}, {-1}) == R"(["-1"])"_json);
  CHECK(read_as({"user", "I"}, {-1}) == R"(["4294967295"])"_json);
  CHECK(read_as({"user", "g"}, {17850.0, NAN, -0.0, 0x1p53 - 1}) == R"(["17850", null, "0", "9007199254740991"])"_json);
  CHECK(read_as({"user", "d:76,-2,256"}, {INT64_MIN, 0}) == R"(["-922337203685477580800", "0"])"_json);
  check_bad_cell({"user", "g"}, {1, 1.5}, "(float64): 1.5 is not a whole number");
  check_bad_cell({"user", "g"}, {INFINITY}, "inf is not a whole number");
  check_bad_cell({"user", "d:9,2"}, {100, -150}, "-1.5 is not a whole number");
  check_bad_cell({"user", "g"}, {-0x1p53}, "may have rounded");
  check_bad_cell({"user", "f"}, {0x1p24 - 1, 0x1p24}, "may have rounded");
  check_bad_cell({"user", "e"}, {0x67FF, 0x6800}, "2048 is too long");
}

TEST_CASE("string ids show the damage that they show in a file") {
  CHECK(read_as({"user", "u"}, {"17850.0", "", "-3.0"}) == R"(["17850", null, "-3"])"_json);
  CHECK(read_as({"user", "u"}, {"007", "1.0"}) == R"(["007", "1.0"])"_json);
  CHECK(read_as({"item", "u"}, {"NA"}) == R"(["NA"])"_json);
  CHECK(read_as({"user", "u"}, {"1.0", "nan"}, {{"exact_ids", true}}) == R"(["1.0", "nan"])"_json);
  for (const char* id : {"nan", "1.23457E+11"}) check_bad_cell({"user", "u"}, {"7", id}, "exact_ids");
  check_bad_cell({"user", "u"}, {"1.0", "1.5"}, "exact_ids");
}

TEST_CASE("numbers and times keep their values") {
  CHECK(read_as({"value", "e"}, {0x3E00, 0x0001, 0x7BFF, 0x7E00}) == Json({1.5, 0x1p-24, 65504, nullptr}));
  CHECK(read_as({"value", "b"}, {true, false, nullptr}) == Json({1, 0, nullptr}));
  CHECK(read_as({"value", "tDm"}, {1500, 0}) == Json({1.5, 0}));
  CHECK(read_as({"rating", "d:38,30"}, {INT64_MAX, -45}) == Json({9223372036854775807e-30, -45e-30}));
  CHECK(read_as({"time", "tsn:"}, {-1'500'000'000, 0, 1'700'000'000'250'000'000}) == Json({-1.5, 0, 1700000000.25}));
  CHECK(read_as({"time", "l"}, {0, 1'700'000'000'500}) == Json({0, 1700000000.5}));
  CHECK(read_as({"time", "u"}, {"1970-01-01T02:00:01+02:00", "2 Jan 1970", "2 Jan 1970"}) == Json({1, 86400, 86400}));
  check_bad_cell({"time", "l"}, {1'700'000'000, 1'700'000'000'000}, "looks like milliseconds");
  check_bad_cell({"time", "u"}, {"03/04/2011"}, "convert the column to timestamps");
  check_bad_cell({"time", "tss:"}, {INT64_MAX}, "years 1 to 9999");
  check_bad_cell({"value", "i"}, {1, -1}, "not negative");
  check_refused({{events_with({"time", "i"}, {20110304})}}, RECSYS_INVALID_DATA, "could be a date");
}

TEST_CASE("a type that does not suit is refused, unless its column is empty") {
  for (const char* name : {"user", "type", "value", "time", "text", "context"}) {
    for (const char* format : {"n", "g", "b", "u"}) {
      CHECK(read_as({name, format}, {nullptr}) == Json::array({name == std::string("type") ? Json("view") : Json()}));
    }
    check_bad_cell({name, "z"}, {"x"}, "(binary): this type does not suit; cast the column to");
  }
  check_bad_cell({"user", "_pli128"}, {1}, R"(unknown format "_pli128")");
  check_bad_cell({"rating", "u"}, {nullptr, "4"}, "(string): this type does not suit; cast the column to numbers");
  check_bad_cell({"time", "b"}, {true}, "timestamps");
  check_bad_cell({"context", "+s", {{"x", "z"}}}, {{{"x", "y"}}}, R"(its field "x" (binary))");
}

TEST_CASE("text that no C string could be is refused") {
  using namespace std::string_literals;
  for (const char* name : {"user", "type", "text", "context", "time"}) {
    check_bad_cell({name, "u"}, {nullptr, "{}\0b"s}, "NUL");
    check_bad_cell({name, "vu"}, {nullptr, "\xC3"}, "UTF-8");
    check_bad_cell({name, "U"}, {std::string(RECSYS_MAX_TEXT_BYTES + 1, 'x')}, "limit", RECSYS_TOO_LARGE);
  }
  check_bad_cell(map_of("context", "u"), {{{"\xC3", "x"}}}, "UTF-8");
  check_bad_cell(map_of("context", "u"), {{{"x", "\xC3"}}}, "UTF-8");
  std::string long_word = "x";
  while (long_word.size() < 99) long_word += "é";
  check_bad_cell({"time", "u"}, {long_word}, "é...");
}

TEST_CASE("columns are chosen, and never guessed") {
  const Producer shop{{table({{"user_id", "c"}, {"CustomerID", "c"}, {"Code", "c"}, {"qty", "c"}},
                             R"([{"user_id": 1, "CustomerID": 2, "Code": 3, "qty": -4}])"_json)}};
  check_refused(shop, RECSYS_INVALID_DATA, R"(both "user_id" and "CustomerID" could be the user)");
  check_refused(shop, RECSYS_INVALID_DATA, "no column holds the item", R"({"columns": {"user": "user_id"}})"_json);
  check_refused(shop, RECSYS_INVALID_DATA, "the user or the session", R"({"columns": {"user": null}})"_json);
  check_refused(shop, RECSYS_INVALID_DATA, "no column holds the id", {{"what", "items"}});
  check_refused(shop, RECSYS_INVALID_ARGUMENT, R"(no column "Who")", R"({"columns": {"user": "Who"}})"_json);
  check_refused(shop, RECSYS_INVALID_ARGUMENT, R"(did you mean "user")", R"({"columns": {"usr": "Code"}})"_json);
  check_refused(shop, RECSYS_INVALID_ARGUMENT, "for events alone", {{"what", "items"}, {"key", "k"}});
  check_refused(shop, RECSYS_INVALID_ARGUMENT, "unknown import option", {{"colums", 1}});

  const Engine engine;
  Producer producer = shop;
  const Json options =
      R"({"columns": {"user": "customer id", "item": "Code", "value": null}, "type": "cart", "key": "k"})"_json;
  CHECK(producer.import(engine, options) == R"({"added": 1, "repeated": false, "dropped": ["user_id", "qty"],
                                                "columns": {"user": "CustomerID", "item": "Code"}})"_json);
  CHECK(producer.import(engine, options)["repeated"] == true);
  CHECK(producer.batches_read == 0);
  CHECK(engine.scan() == R"([{"user": "2", "item": "3", "type": "cart"}])"_json);
}

TEST_CASE("a table of items or users is one put") {
  const Columns columns{{"id", "g"},
                        encoded("c", {"brand", "u"}),
                        {"year", "g"},
                        {"price", "f"},
                        {"new", "b"},
                        {"genres", "vu"},
                        {"since", "tdD"},
                        {"seen", "tsm:"},
                        {"sizes", "+L", {encoded("I", {"", "u"})}},
                        {"photo", "z"},
                        {"__index_level_0__", "l"},
                        {"vector", "+l", {{"", "f"}}}};
  const Json rows =
      R"([{"id": 1, "brand": "x", "year": 1995, "price": 4.1, "new": false, "genres": "a| b|", "since": -1,
                         "seen": 253402300799999, "sizes": ["S", null, "M"], "photo": "p", "vector": [1]},
                        {"id": 2, "brand": "", "sizes": []}])"_json;
  for (const std::string what : {"items", "users"}) {
    const Engine engine;
    const Json stored = R"({"2": {"brand": "kept"}})"_json;
    what == "items" ? engine.put_items(stored) : engine.put_users(stored);
    CHECK(
        Producer{{table(columns, rows, 3)}}.import(engine, {{"what", what}}) ==
        R"({"added": 2, "repeated": false, "columns": {"id": "id"}, "dropped": ["photo", "__index_level_0__", "vector"],
              "attributes": ["brand", "year", "price", "new", "genres", "since", "seen", "sizes"]})"_json);
    CHECK(engine.scan({{"what", what}}) == R"([{"id": "2", "attributes": {"brand": "kept", "sizes": []}},
        {"id": "1", "attributes": {"brand": "x", "year": 1995, "price": 4.1, "new": false, "genres": ["a", "b"],
                                   "since": "1969-12-31", "seen": "9999-12-31T23:59:59.999000", "sizes": ["S", "M"]}}])"_json);
  }

  const Json items{{"what", "items"}};
  const Column sound = table(columns, rows);
  CHECK(check_refused({{sound, table(columns, R"([{}])"_json)}}, RECSYS_INVALID_DATA, "id is missing", items).row == 2);
  const Json infinite = Json::array({{{"id", 3}, {"price", INFINITY}}});
  CHECK(check_refused({{sound, table(columns, infinite)}}, RECSYS_INVALID_DATA, "inf", items).key == "price");
  check_refused({{table({{"id", "c"}, {"a", "c"}, {"a", "u"}}, Json::array())}}, RECSYS_INVALID_DATA, "two columns",
                items);

  Column endless = table({{"id", "c"}, {"tags", "+L", {{"", "n"}}}}, R"([{"id": 1, "tags": []}])"_json);
  overwrite(endless.children[1], 1, 1, endless.children[1].children[0].length = int64_t{1} << 40);
  check_refused({{endless}}, RECSYS_TOO_LARGE, "longer than the limit", items);
}

TEST_CASE("a long table shows at once or not at all, and its rows count from the start") {
  constexpr int64_t kRows = 40'000;
  Column batch{.format = "+s", .length = kRows, .buffers = {std::nullopt}};
  for (const char* name : {"user", "item", "value"}) {
    batch.children.push_back({.name = name, .format = "c", .length = kRows, .buffers = {{}, std::string(kRows, 1)}});
  }
  Producer producer{{batch, batch, batch}};
  const Engine engine;
  std::vector<double> fractions;
  const auto watch = [&](const recsys_progress& progress) {
    CHECK(engine.describe()["events"] == 0);
    fractions.push_back(progress.fraction);
    return false;
  };
  const auto cancel_last = [](const recsys_progress& progress) { return progress.stage[0] == 's'; };
  check_fails(RECSYS_CANCELLED, "storing the table", [&] { producer.import(engine, {{"key", "k"}}, cancel_last); });
  CHECK(producer.import(engine, {{"key", "k"}}, watch)["added"] == 3 * kRows);
  CHECK(engine.describe()["events"] == 3 * kRows);
  CHECK(fractions.at(1) == 16384.0 / kRows);

  overwrite(producer.batches[2].children[2], 1, 5, int8_t{-1});
  CHECK(check_refused(producer, RECSYS_INVALID_DATA, "not negative").row == 2 * kRows + 5);

  producer.on_batch = [&](ArrowArray&) { return ++batch.null_count % 3 == 0 ? EIO : 0; };
  check_refused(producer, RECSYS_IO, "the source of the table failed");
  producer.last_error = "no \xFF route";
  check_refused(producer, RECSYS_IO, "no \uFFFD route");
}

TEST_CASE("a malformed stream or schema is refused") {
  const Column sound = events_with({"user", "c"}, {1});
  const auto stream = [&](const std::string& words, auto damage) {
    check_refused({{sound}, damage}, RECSYS_INVALID_ARGUMENT, words);
  };
  stream("released", [](ArrowArrayStream& given) { given.release = nullptr; });
  stream("callbacks", [](ArrowArrayStream& given) { given.get_schema = nullptr; });
  stream("callbacks", [](ArrowArrayStream& given) { given.get_next = nullptr; });
  stream("callbacks", [](ArrowArrayStream& given) { given.get_last_error = nullptr; });
  CHECK(recsys_import_arrow(Engine().get(), nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) ==
        RECSYS_INVALID_ARGUMENT);
  check_refused({.batches = {sound}, .on_schema = [](ArrowSchema&) { return ENOMEM; }}, RECSYS_OUT_OF_MEMORY, "failed");

  const auto schema = [&](const std::string& words, const std::function<void(ArrowSchema&)>& damage,
                          recsys_status status = RECSYS_INVALID_ARGUMENT) {
    const auto hook = [&](ArrowSchema& given) {
      damage(given);
      return 0;
    };
    check_refused({.batches = {sound}, .on_schema = hook}, status, words);
  };
  schema("released", [](ArrowSchema& given) { given.release = nullptr; });
  schema("released", [](ArrowSchema& given) { given.children[1] = nullptr; });
  schema("no format", [](ArrowSchema& given) { given.format = nullptr; });
  schema("not a table", [](ArrowSchema& given) { given.format = "z"; });
  schema("-1 children", [](ArrowSchema& given) { given.n_children = -1; });
  schema("are NULL", [](ArrowSchema& given) { given.children = nullptr; });
  schema("UTF-8", [](ArrowSchema& given) { given.children[0]->name = "\xFF"; });
  schema("indexed by string", [](ArrowSchema& given) { given.children[1]->dictionary = given.children[0]; });
  schema("nested deeper", [](ArrowSchema& given) { *given.children[0] = given; }, RECSYS_TOO_LARGE);
  for (const char* format : {"", "\xFF", "d:", "d:5", "d:5,x", "d:5,999", "d:5,1,48", "+w:-1", "+w:9999999999"}) {
    schema("format", [&](ArrowSchema& given) { given.children[0]->format = format; });
  }
  schema("0 children", [](ArrowSchema& given) { given.children[0]->format = "+l"; });
  check_refused({{{"", "+s", {{"context", "+m", {{"", "u"}}}}}}}, RECSYS_INVALID_ARGUMENT, "not pairs");
  check_refused({{{"", "+s", Columns(65536, {"", "n"})}}}, RECSYS_TOO_LARGE, "more columns");
}

TEST_CASE("a malformed batch is refused, also after a sound one") {
  const auto check = [](const Column& type, const Json& cell, const std::string& words,
                        const std::function<void(Column&)>& damage) {
    const Column sound = events_with(type, {cell, cell});
    Column damaged = sound;
    damage(damaged.children[0]);
    const Failure failure = check_refused({{sound, damaged}}, RECSYS_INVALID_ARGUMENT, words);
    CHECK(std::string(failure.what()).find(Json(type.name).dump()) != std::string::npos);
  };
  const Column text{"user", "u"};
  check(text, "ab", "1 rows where 2", [](Column& column) { column.length = 1; });
  check(text, "ab", "length -1", [](Column& column) { column.length = -1; });
  check(text, "ab", "offset -1", [](Column& column) { column.offset = -1; });
  check(text, "ab", "the offset 9", [](Column& column) { column.offset = INT64_MAX; });
  check(text, "ab", "has nulls", [](Column& column) { column.null_count = 1; });
  check(text, "ab", "2 buffers", [](Column& column) { column.buffers.pop_back(); });
  check(text, "ab", "buffer is NULL", [](Column& column) { column.buffers[1].reset(); });
  check(text, "ab", "buffer is NULL", [](Column& column) { column.buffers[2].reset(); });
  check(text, "ab", "offsets -1 and 2", [](Column& column) { overwrite(column, 1, 0, -1); });
  check(text, "ab", "offsets 3 and 2", [](Column& column) { overwrite(column, 1, 0, 3); });
  check(text, "ab", "offsets 0 and 9", [](Column& column) { overwrite(column, 1, 1, 9); });
  check(text, "ab", "1 children", [](Column& column) { column.children.emplace_back(); });

  const Column codes = encoded("i", text);
  check(codes, "ab", "index 1", [](Column& column) { overwrite(column, 1, 1, 1); });
  check(codes, "ab", "index -1", [](Column& column) { overwrite(column, 1, 1, -1); });
  check(codes, "ab", "about a dictionary", [](Column& column) { column.dictionary.clear(); });

  const Column views{"user", "vu"};
  const char* const name = "thirteen byte";
  check(views, name, "length -1", [](Column& column) { overwrite(column, 1, 0, -1); });
  check(views, name, "buffer 2 of 2", [](Column& column) { overwrite(column, 1, 2, 2); });
  check(views, name, "buffer -1", [](Column& column) { overwrite(column, 1, 2, -1); });
  check(views, name, "at offset 1", [](Column& column) { overwrite(column, 1, 3, 1); });
  check(views, name, "at offset -1", [](Column& column) { overwrite(column, 1, 3, -1); });
  check(views, name, "buffer is NULL", [](Column& column) { column.buffers[2].reset(); });
  check(views, name, "buffer is NULL", [](Column& column) { column.buffers[4].reset(); });

  const auto lists = [](const char* format) { return Column{"context", "+s", {{"l", format, {{"", "u"}}}}}; };
  const Json list = R"({"l": ["a"]})"_json;
  const auto shorten = [](Column& column) { column.children[0].children[0].length = 1; };
  check(lists("+l"), list, "offsets 1 and 2", shorten);
  check(lists("+vl"), list, "outside the 1 elements", shorten);
  check(lists("+w:1"), list, "only 1 elements", shorten);
  check(lists("+vL"), list, "outside", [](Column& column) { overwrite(column.children[0], 2, 1, INT64_MAX); });

  const auto batch = [&](const std::string& words, const std::function<void(ArrowArray&)>& damage) {
    const auto hook = [&](ArrowArray& given) {
      damage(given);
      return 0;
    };
    check_refused({.batches = {events_with(text, {"ab"})}, .on_batch = hook}, RECSYS_INVALID_ARGUMENT, words);
  };
  batch("are NULL", [](ArrowArray& given) { given.buffers = nullptr; });
  batch("are NULL", [](ArrowArray& given) { given.children = nullptr; });
  batch("released", [](ArrowArray& given) { given.children[0] = nullptr; });
  batch("released", [](ArrowArray& given) { given.children[0]->release = nullptr; });
  batch("1 rows where 2", [](ArrowArray& given) { given.offset = 1; });
  check_refused({{table({text, {"item", "u"}}, "[null]"_json)}}, RECSYS_INVALID_DATA, "whole row is null");
}

}  // namespace recsys::test
