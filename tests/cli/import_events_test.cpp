
#include <random>

#include "sandbox.hpp"

namespace recsys::cli {
namespace {

// Enough rows to fill several blocks of the reader and more than one batch.
std::string many_rows(const std::string& row) {
  std::string rows;
  for (int i = 0; i < 70'000; ++i) rows += row;
  return rows;
}

Value times_of(const std::string& cells, const Words& flags = {}) {
  std::string content = "time;user;item\n";
  for (const char c : cells + '\n') content += c == '\n' ? ";u;i\n" : std::string(1, c);
  return column(imported(content, flags), "time");
}

}  // namespace

TEST_CASE("one table gives the same events however it was saved") {
  const Value expected = Value::parse(R"([
    {"user": "ada", "item": "007", "type": "rate", "rating": 4.5, "time": 1299234030},
    {"user": "zoë", "item": "tea", "type": "rate", "rating": 3, "time": 1301011200}])");
  const Words files = {
      "user,item,rating,time\nada,007,4.5,1299234030\nzoë,tea,3,1301011200\n",
      "\xEF\xBB\xBFuser,item,rating,time\r\nada,007,4.5,1299234030\r\nzoë,tea,3,1301011200",
      "user,item,rating,time\rada,007,4.5,1299234030000\rzoë,tea,3,1301011200000\r",
      "User ID ;Product_ID;STARS;Timestamp\nada;007;4,5;04.03.2011 10:20:30\nzoë;tea;3;25.03.2011\n",
      "userId\tmovieId\trating\tdate\nada\t007\t4.5\t3/4/2011 10:20:30 AM\nzoë\ttea\t3.0\t3/25/2011\n",
      "user|item|rating|time|\nada|007|4.5|2011-03-04T15:50:30+05:30|\nzoë|tea|3|2011-03-25|\n",
      "user::item::rating::time\nada::007::4.5::1299234030\nzoë::tea::3::1301011200\n",
      "Ratings, March\n\nuser,item,rating,time\nada,007,4.5,1299234030\n  \n,,,\nzoë,tea,3,1301011200\n\n",
      "\"user\", \"item\", rating, time\n\"ada\", \"007\", \"4.5\", 1299234030\nzoë, tea, 3, 1301011200\n",
      "user,item,rating,time\nada,007,4.5,1299234030\nuser,item,rating,time\nzoë,tea,3,1301011200\n",
      R"({"reviewerID": "ada", "asin": "007", "overall": 4.5, "helpful": [1, {"a": 2}], "time": "2011-03-04T10:20:30Z"}

         {"time": 1301011200, "overall": "3", "asin": "tea", "reviewerID": "zo\u00eb"})",
  };
  for (const std::string& file : files) {
    INFO(file);
    CHECK(imported(file) == expected);
  }
  CHECK(imported("ada 007 x 4.5 1299234030\nzoë tea y 3 1301011200\n",
                 {"--columns", "user,item,-,rating,time", "--delimiter", "space"}) == expected);
  CHECK(imported("Who,What,rating,time,item\nada,007,4.5,1299234030,x\nzo\xEB,tea,3,1301011200,y\n",
                 {"--columns", "user=who,item=What", "--encoding", "latin1"}) == expected);
}

TEST_CASE("any text survives quoting, across the reader's blocks") {
  const Words pieces = {"a", "é", "茶", ",", "\"", "\n", " ", "\n\n", "::"};
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the same cases at every run
  std::string content = "user,item,text\r\n";
  Value texts;
  for (int row = 0; row < 8000; ++row) {
    std::string text = "x";
    for (auto length = random() % 30; length > 0; --length) text += pieces[random() % pieces.size()];
    texts.push_back(text);
    content += "u,i,\"";
    for (const char c : text) content += c == '"' ? "\"\"" : c == '\n' ? "\r\n" : std::string(1, c);
    content += "\"\r\n";
  }
  CHECK((column(imported(content), "text") == texts));
  CHECK((column(imported(content, {"--encoding", "utf-8"}), "text") == texts));
}

TEST_CASE("quotes") {
  CHECK(column(imported("user,item\nu,5\" nail\n"), "item") == Value{"5\" nail"});
  const std::string song = "user\titem\nu\t\"Heroes\" (live)\n";
  check_refused(song, {}, {"line 2", "column 2", "--no-quotes"});
  CHECK(column(imported(song, {"--no-quotes"}), "item") == Value{"\"Heroes\" (live)"});
  check_refused("user,item\nu,\"a\nu,b\n", {}, {"line 2", "never closes"});
}

TEST_CASE("ids are kept as written, unless the whole column was printed as floats") {
  const Sandbox sandbox;
  check_says(sandbox.import("user,item,session\n17850.0,007,s\n,1.0,s2\n3.0,tea ,s3\n"), 0,
             {"reading 17850.0 as 17850"});
  CHECK(column(sandbox.stored("events"), "user") == Value{"17850", nullptr, "3"});
  CHECK(column(sandbox.stored("events"), "item") == Value{"007", "1.0", "tea "});

  CHECK(imported("user,item\n" + many_rows("u,1.0\n") + "u,1.5\n")[0]["item"] == "1.0");
  CHECK(imported("user,item\n1.0,i\n", {"--exact-ids"})[0]["user"] == "1.0");
  CHECK(imported(R"({"user": 123456789012345678901234567890, "item": 7})")[0]["user"] ==
        "123456789012345678901234567890");
  check_refused("user,item\nu,1.23457E+11\n", {}, {"line 2", "rounded", "--exact-ids"});
  check_refused(R"({"user": "u", "item": ["a"]})", {}, {"line 1", "key \"item\""});
}

TEST_CASE("missing values") {
  const Value events = imported("session,user,item\ns,NA,NA\n");
  CHECK(column(events, "user") == Value{nullptr});
  CHECK(column(events, "item") == Value{"NA"});

  const std::string dump = "session,user,item,value\ns,NULL,i,?\n";
  check_refused(dump, {}, {"line 2", "--null 'NULL'"});
  CHECK(imported(dump, {"--null", "NULL", "--null", "?"}) ==
        Value::parse(R"([{"session": "s", "item": "i", "type": "view"}])"));
  CHECK(imported("user,item\nNA,i\n", {"--exact-ids"})[0]["user"] == "NA");
}

TEST_CASE("the decimal mark is proven by the column, or asked for") {
  const std::string header = "user;item;value\n";
  check_refused(header + "u;i;2\nu;i;1,234\n", {}, {"line 3", "column 3", "--decimal"});
  check_refused(header + "u;i;1.234\n", {}, {"--decimal"});
  check_refused(header + "u;i;1.5\nu;i;1,5\n", {}, {"line 3", "line 2"});
  CHECK(imported(header + "u;i;1,234\n", {"--decimal", "point"})[0]["value"] == 1234);
  CHECK(imported(header + "u;i;1,234\n", {"--decimal", "comma"})[0]["value"] == 1.234);
  CHECK(imported(header + many_rows("u;i;1.234\n") + "u;i;0,5\n")[0]["value"] == 1234);
  CHECK(imported("user,item,value\nu,i,1.234\n")[0]["value"] == 1.234);
}

TEST_CASE("the order and the unit of times are proven by the column, or asked for") {
  const std::string header = "user,item,time\n";
  check_refused(header + "u,i,03/04/2011\n", {}, {"line 2", "03/04/2011", "--date-format dmy"});
  check_refused(header + "u,i,13/04/2011\nu,i,04/13/2011\n", {}, {"line 3", "line 2"});
  check_refused(header + "u,i,1299234030\nu,i,1299234030000\n", {}, {"milliseconds", "--date-format"});
  check_refused(header + "u,i,20110304\n", {}, {"--date-format %Y%m%d"});
  check_refused(header + "u,i,40606.5\n", {}, {"--date-format spreadsheet"});
  check_refused(header + "u,i,2011-02-30\n", {}, {"line 2", "column 3"});

  CHECK(times_of("03/04/2011", {"--date-format", "dmy"}) == Value{1301788800});
  CHECK(times_of("03/04/2011", {"--date-format", "mdy"}) == Value{1299196800});
  CHECK(times_of("20110304", {"--date-format", "%Y%m%d"}) == Value{1299196800});
  CHECK(times_of("40606.5", {"--date-format", "spreadsheet"}) == Value{1299240000});
  CHECK(times_of("1299234030500000\n0\n") == Value{1299234030.5, 0, nullptr});
  CHECK(times_of(many_rows("03/04/2011\n") + "03/25/2011")[0] == 1299196800);
}

TEST_CASE("negative quantities need a type") {
  const std::string orders = "user,item,quantity\nu,a,2\nu,a,-1\n";
  check_refused(orders, {"--type", "purchase"}, {"line 3", "column 3", "--negative-type"});
  const Value events = imported(orders, {"--type", "purchase", "--negative-type", "return"});
  CHECK(column(events, "type") == Value{"purchase", "return"});
  CHECK(column(events, "value") == Value{2, 1});
}

TEST_CASE("--order-by breaks ties in time") {
  const Value events = imported("s,c,10,2016-05-09\ns,d,1,2016-05-10\ns,a,9,2016-05-09\ns,b,9,2016-05-09\n",
                                {"--columns", "session,item,step,time", "--order-by", "step"});
  CHECK(column(events, "item") == Value{"a", "b", "c", "d"});
  check_refused("user,item,time,rating,step\nu,a,5,,2\n,b,5,,1\n", {"--order-by", "step"}, {"line 3"});
}

TEST_CASE("a key that first appears late in JSON Lines is read") {
  const Value events = imported(
      "{\"user\": 1, \"item\": 2}\n{\"user\": 1, \"item\": 3, \"rating\": 4, \"context\": {\"a\": [\"x\", \"y\"], "
      "\"b\": 1}}\n");
  CHECK(column(events, "rating") == Value{nullptr, 4});
  CHECK(events[1]["context"] == Value::parse(R"({"a": ["x", "y"], "b": 1})"));
}

TEST_CASE("a file that cannot be read says why") {
  check_refused("", {}, {"data", "empty"});
  check_refused("1,2,3\n", {}, {"--columns"});
  check_refused("user,thing\nu,i\n", {}, {"item", "\"thing\""});
  check_refused("user,item\nu,i\n", {"--columns", "time=When"}, {"no column \"When\""});
  check_refused("user_id,customer_id,item\na,b,c\n", {}, {"user_id", "customer_id", "--columns user="});
  check_refused("a,b\nuser,item\nu,i\n", {}, {"line 1", "--skip 1"});
  check_refused("1;2,3\n", {"--columns", "user,item"}, {"--delimiter"});
  check_refused("user,item\nu,i\nu,i,j\n", {}, {"line 3", "3 cells"});
  check_refused("user,item,time\nu,i,1\nu,i", {}, {"line 3", "2 cells"});
  check_refused("user,item\n" + many_rows("u,i\n") + "u,caf\xE9\n", {}, {"line 70002", "--encoding"});
  check_refused(std::string("user,item\nu,a\0b\n", 16), {}, {"line 2", "NUL"});
  check_refused("{\"user\": 1, \"item\": 2}\n{\"user\": 1,\n", {}, {"line 2", "not valid JSON"});
  check_refused(R"([{"user": 1, "item": 2}])", {}, {"one JSON object"});
  check_refused("user,item,type\nu,i,wish\n", {}, {"line 2", "column 3", "wish", "recsys config"});
}

TEST_CASE("a bad row is reported by line and column, and nothing of its file stays") {
  const Sandbox sandbox;
  check_says(sandbox.import("user,item,rating\nu,i,4\n"), 0, {"Imported 1 event."});
  const std::string rows = "user,item,rating,text\nu,i,3,\"two\nlines\"\n" + many_rows("u,i,3,\n");
  check_says(sandbox.import(rows + "u,i,good,\n"), 1, {"data, line 70004, column 3 (rating)", "\"good\""});
  check_says(sandbox.import(rows + "u,i,9,\n"), 1, {"data, line 70004, column 3 (rating)"});
  CHECK(sandbox.stored("events").size() == 1);
}

TEST_CASE("the same content is imported once, however it arrives") {
  const std::string content = "user,item\nu,i\nu,i\n";
  const Sandbox sandbox;
  CHECK(sandbox.import(content, {"--json"}).json()["added"] == 2);
  sandbox.write_gzipped("copy.gz", content);
  check_says(sandbox.run({"import", "db", "copy.gz"}), 0, {"imported before"});
  CHECK(sandbox.run({"import", "db", "-", "--json"}, content).json()["repeated"] == true);
  CHECK(sandbox.stored("events").size() == 2);
}

TEST_CASE("a truncated gzip file is refused") {
  const Sandbox sandbox;
  sandbox.write_gzipped("cut.gz", "user,item\n" + many_rows("u,i\n"));
  std::filesystem::resize_file(sandbox.path("cut.gz"), std::filesystem::file_size(sandbox.path("cut.gz")) - 4);
  check_says(sandbox.run({"import", "db", "cut.gz"}), 1, {"cut.gz", "truncated"});
  CHECK(sandbox.files() == Words{"cut.gz"});
}

TEST_CASE("a dry run shows the reading, judges by the database's settings, and writes nothing") {
  const Sandbox sandbox;
  const std::string content = "userId,sku,type,price\nu,i,wish,3\n";
  check_says(sandbox.import(content, {"--dry-run", "--columns", "type=-"}), 0, {"userId", "price", "dropped"});
  CHECK(sandbox.files() == Words{"data"});

  check_says(sandbox.run({"config", "db", "event_types.wish=2"}), 0, {});
  const Value report = sandbox.import(content, {"--dry-run", "--json"}).json();
  CHECK(column(report["columns"], "read_as") == Value{"user", "item", "type"});
  CHECK(report["dropped"] == Value{"price"});
  CHECK(report["preview"] == Value::parse(R"([{"user": "u", "item": "i", "type": "wish"}])"));
  CHECK(sandbox.stored("events").empty());
}

TEST_CASE("UTF-16 is known by its byte order mark, as spreadsheets save it") {
  for (const bool big_endian : {false, true}) {
    std::string content;
    for (const char16_t unit : std::u16string_view(u"\uFEFFuser\titem\r\nzoë\t茶\r\n")) {
      for (const int shift : {big_endian ? 8 : 0, big_endian ? 0 : 8}) content += static_cast<char>(unit >> shift);
    }
    CHECK(imported(content) == Value::parse(R"([{"user": "zoë", "item": "茶", "type": "view"}])"));
  }
}

TEST_CASE("a file of another kind is named for what it is") {
  check_refused("PK\x03\x04\x14\xFF", {}, {"spreadsheet", "CSV"});
  check_refused("PAR1\x15\x04\xFF", {"--encoding", "latin1"}, {"Parquet"});
  check_refused("sku,price\na,1\n", {}, {"--items"});
  check_refused("customer,age\na,1\n", {}, {"--users"});
  const Sandbox sandbox;
  check_says(sandbox.import("user,item\nu,i\n"), 0, {});
  check_says(sandbox.run({"import", "data", "db"}), 1, {"the database is named first"});
}

TEST_CASE("the rows of a log that are not about items can be left out") {
  const std::string log = R"({"player": 1, "event": "login"}
                             {"player": 1, "event": "purchase", "item": "sword"}
                             {"player": 1, "event": "drop", "item": "sword"})";
  const Words flags = {"--drop-type", "login", "--drop-type", "drop"};
  check_refused(log, {}, {"line 1", "--drop-type"});
  check_refused(log, {"--drop-type", "login"}, {"line 3", "--drop-type"});
  check_refused("user,item\nu,i\n", flags, {"no column holds the type"});
  CHECK(imported(log, flags) == Value::parse(R"([{"user": "1", "item": "sword", "type": "purchase"}])"));
  check_says(Sandbox().import(log, {"--drop-type", "login", "--drop-type", "drop", "--dry-run"}), 0,
             {"Left out 2 rows", "found 1 event"});

  const std::string table = "user,item,type\nNone,-,login\nu,17850.0,view\n";
  CHECK(imported(table, flags) == Value::parse(R"([{"user": "u", "item": "17850", "type": "view"}])"));
  check_says(Sandbox().import(table, flags), 0, {R"(no row has "drop")"});
}

TEST_CASE("the report says when it took the events for views") {
  check_says(Sandbox().import("user,item\nu,i\n"), 0, {"an event is a view", "--type"});
  CHECK(!Sandbox().import("user,item\nu,i\n", {"--type", "purchase", "--json"}).json().contains("assumed_type"));
  CHECK(!Sandbox().import("user,item,rating\nu,i,4\n", {"--json"}).json().contains("assumed_type"));
}

}  // namespace recsys::cli
