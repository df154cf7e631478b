#include "sandbox.hpp"

namespace recsys::cli {
namespace {

Value item_attributes(std::string_view content, Words flags = {}) {
  flags.emplace_back("--items");
  return column(imported(content, flags, "items"), "attributes");
}

}  // namespace

TEST_CASE("each attribute gets the type that fits its whole column") {
  CHECK(item_attributes("id;price;postcode;ean;stocked;Genres;size;country\n"
                        "a;1,5;10115;12345678901234567;TRUE;Drama| War;38;NA\n"
                        "b;2;01067;5;false;Drama;XL;\n") == Value::parse(R"([
    {"price": 1.5, "postcode": "10115", "ean": "12345678901234567", "stocked": true, "Genres": ["Drama", "War"],
     "size": "38", "country": "NA"},
    {"price": 2, "postcode": "01067", "ean": "5", "stocked": false, "Genres": ["Drama"], "size": "XL"}])"));
}

TEST_CASE("codes made of digits stay strings") {
  for (const std::string code : {"+4930123", "555 123 456", "192.168.100.200", "12E3"}) {
    CHECK(item_attributes("item,code\na," + code)[0]["code"] == code);
  }
}

TEST_CASE("flags pick the id, and rename, drop and type attributes") {
  CHECK(item_attributes(
            "Code,Label,colours,version,cost,weight\na,Mug,red|blue,1.10,3,?\n",
            {"--columns", "item=Code,title=Label,cost=-", "--list", "colours", "--string", "version", "--null", "?"}) ==
        Value::parse(R"([{"title": "Mug", "colours": ["red", "blue"], "version": "1.10"}])"));
  CHECK(item_attributes("1::Mug, large::a|b|c::x\n2::Pot::a::y\n", {"--columns", "item,title,tags"})[0] ==
        Value::parse(R"({"title": "Mug, large", "tags": ["a", "b", "c"]})"));
}

TEST_CASE("JSON values keep their types, an empty cell keeps what is stored, and null removes it") {
  const Sandbox sandbox;
  check_says(sandbox.import(R"({"user": 7, "zip": "10115", "age": 30, "likes": ["a", "b"], "vip": true})", {"--users"}),
             0, {"1 user"});
  check_says(sandbox.import("user,age,city\n7,,Oslo\n", {"--users"}), 0, {});
  check_says(sandbox.import(R"({"user": 7, "vip": null})", {"--users"}), 0, {});
  CHECK(sandbox.stored("users") == Value::parse(R"([
    {"id": "7", "attributes": {"zip": "10115", "age": 30, "likes": ["a", "b"], "city": "Oslo"}}])"));
}

TEST_CASE("a dry run shows the types of attributes") {
  check_says(Sandbox().import("item,zip,time\na,01067,5\n", {"--items", "--dry-run"}), 0, {"a     \"01067\"  5"});
}

TEST_CASE("a bad attribute file says where") {
  check_refused("item,price\na,1\n,2\n", {"--items"}, {"line 3", "column 1", "missing"});
  check_refused("item,title,genres\n1,Up,\n2,Matrix, The,\n", {"--items"}, {"line 3", "needs quotes"});
  check_refused("item,price\na,1\nb,NaN\n", {"--items"}, {"line 3", "--null 'NaN'", "--string"});
  check_refused("item,size,size\na,1,2\n", {"--items"}, {"two columns", "size"});
  check_refused("item,price\na,\"1,234\"\n", {"--items"}, {"line 2", "--decimal"});
  check_refused("item,size\na,1\n", {"--items", "--list", "sizes"}, {"no column \"sizes\""});
  check_refused("{\"item\": 1}\n{\"item\": 2, \"box\": {\"width\": 3}}\n", {"--items"}, {"line 2", "box"});
}

TEST_CASE("amounts in one currency are numbers") {
  CHECK(item_attributes("id;dollars;euros;mixed;level\n"
                        "a;$1,234.50;1.234,50\u00a0€;$5;$\n"
                        "b;$ 7;7 €;5 €;$$\n") == Value::parse(R"([
    {"dollars": 1234.5, "euros": 1234.5, "mixed": "$5", "level": "$"},
    {"dollars": 7, "euros": 7, "mixed": "5 €", "level": "$$"}])"));
  CHECK(item_attributes("id,price\na,$5\n", {"--string", "price"})[0]["price"] == "$5");
  const std::string thousands = "id,price\na,1.299 €\nb,899 €\n";
  check_says(Sandbox().import(thousands, {"--items"}), 1, {"--decimal"});
  CHECK(item_attributes(thousands, {"--decimal", "comma"})[0]["price"] == 1299);
}

TEST_CASE("lists may have another separator, which the report suggests") {
  const std::string content = "id,tags\na,\"sale, new\"\n";
  check_says(Sandbox().import(content, {"--items"}), 0, {"--list-separator ','"});
  check_says(Sandbox().import("id,genres\na,x|y\n", {"--items", "--list-separator", ","}), 0, {"--list-separator '|'"});
  CHECK(item_attributes(content, {"--list-separator", ","})[0]["tags"] == Value::array({"sale", "new"}));
  check_says(Sandbox().import(content, {"--items", "--list-separator", "comma"}), 2, {"one ASCII character"});
}

}  // namespace recsys::cli
