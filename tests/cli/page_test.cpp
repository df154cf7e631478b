#include <fmt/core.h>

#include "../support/scratch.hpp"
#include "sandbox.hpp"

namespace recsys::cli {
namespace {

// Markup, a closing quote of each kind, a hole for the formatter, and a character that reverses the text after it.
const std::string kOdd = "</title><script>'\"&amp;{}\xe2\x80\xae";
const std::string kOddInPage = "&#60;/title&#62;&#60;script&#62;&#39;&#34;&#38;amp;{}\\u202e";

std::size_t count_in(const std::string& page, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = page.find(part); at != std::string::npos; at = page.find(part, at + 1)) ++count;
  return count;
}

struct OddShop : Sandbox {
  OddShop() {
    std::string events;
    std::string items;
    for (int k = 0; k < 240; ++k) {
      const std::string item = fmt::format("item {}{}", (k * k + k / 30) % 12, kOdd);
      events += Value{{"user", fmt::format("user {}{}", k % 30, kOdd)},
                      {"item", item},
                      {"rating", 3 + k % 3},
                      {"time", 1700000000 + k}}
                    .dump() +
                '\n';
      if (k % 2 == 0) items += Value{{"item", item}, {"title", "title " + kOdd}}.dump() + '\n';
    }
    check_says(import(events), 0, {});
    check_says(import(items, {"--items"}), 0, {});
  }

  std::string page() const { return test::read_file(path("page.html")); }
};

}  // namespace

TEST_CASE("the page has the report's figures, needs nothing else, and keeps what the data says as text") {
  const OddShop shop;
  std::string model = "item-knn";
  std::string metric = "ndcg@10";
  SUBCASE("lists") {}
  SUBCASE("ratings") { model = "mf", metric = "rmse"; }
  const Value recipe{{"model", model}, {"name", "model " + kOdd}};
  const Value report = shop.run({"evaluate", "db", "--model", recipe.dump(), "--report", "page.html", "--json"}).json();
  const std::string page = shop.page();

  CHECK(count_in(page, "<svg") == 3);
  CHECK(count_in(page, "<details") == report["samples"].size());
  CHECK(count_in(page, "popularity bias") == (metric == "rmse" ? 0 : 1));
  const Value& row = report["models"][1];
  for (const Value& estimate : {row["metrics"][metric], row["learning_curve"][0], row["groups"][0]}) {
    CHECK(count_in(page, fmt::format("{:.4f}", estimate["value"].get<double>())) > 0);
  }
  for (const char* holder : {"title ", "model "}) CHECK(count_in(page, holder + kOddInPage) > 0);
  CHECK(count_in(page, kOddInPage + "</bdi> <small>") >= report["samples"].size());
  for (const char* unwanted : {"<script", "&amp;", "\xe2\x80\xae", "src=", "href=", "url(", "nan", "inf"}) {
    CHECK_MESSAGE(count_in(page, unwanted) == 0, unwanted);
  }
}

TEST_CASE("the page is drawn for one visitor, with no samples or curves, and beside a model that failed") {
  const Sandbox box;
  check_says(box.import("user,item\nada,tea\n"), 0, {});
  box.write("test.csv", "user,item\nada,cake\n");
  check_says(box.run({"evaluate", "db", "--test", "test.csv", "--model", "mf,ease", "--report", "page.html",
                      "--samples", "0", "--no-curves"}),
             1, {"no event has a rating"});
  const std::string page = test::read_file(box.path("page.html"));
  for (const char* wanted : {"No model beats the baseline", "mf failed"}) CHECK(count_in(page, wanted) == 1);
  for (const char* unwanted : {"ada", "Learning curves", "nan", "inf"}) {
    CHECK_MESSAGE(count_in(page, unwanted) == 0, unwanted);
  }
}

TEST_CASE("the page overwrites no input, and a path that cannot be written is refused before any training") {
  const OddShop shop;
  check_says(shop.run({"evaluate", "db", "--report", "./db"}), 2, {"overwrite"});
  check_says(shop.run({"evaluate", "db", "--test", "data", "--report", "data"}), 2, {"overwrite"});
  check_says(shop.run({"evaluate", "db", "--model", "unknown", "--report", "no/page.html"}), 1, {"no/page.html"});
  CHECK(shop.stored("events").size() == 240);
}

TEST_CASE("the page has the metrics of generated text") {
  const Sandbox sandbox;
  std::string reviews = "user,item,rating,text\n";
  for (int k = 0; k < 600; ++k) {
    const int item = (k + k / 60) % 12;
    reviews += fmt::format("u{},i{},{},I like the {}. It is {}.\n", k % 60, item, 3 + k % 3,
                           std::array{"tone", "price", "size", "strap"}[item % 4], k % 3 == 0 ? "fine" : "good");
  }
  check_says(sandbox.import(reviews), 0, {});
  const Value report =
      sandbox.run({"evaluate", "db", "--model", "hss epochs=1", "--report", "page.html", "--no-curves", "--json"})
          .json();
  std::string row = "<td>rouge1";
  for (const Value& writer : report["writing"]["writers"]) {
    row += fmt::format("<td>{:.3g}", writer["metrics"]["rouge1"].get<double>());
  }
  CHECK(count_in(test::read_file(sandbox.path("page.html")), row + '\n') == 1);
}

}  // namespace recsys::cli
