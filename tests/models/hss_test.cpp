#include <doctest/doctest.h>
#include <fmt/core.h>

#include <map>
#include <numeric>
#include <set>

#include "models/reviews/hss_lessons.hpp"
#include "store/sqlite.hpp"
#include "support/gradients.hpp"
#include "support/scratch.hpp"
#include "support/shop.hpp"

namespace recsys::test {
namespace {

using Strings = std::vector<std::string>;

const Shop kShop;

Strings words_of(std::string_view text) {
  Strings words;
  text::for_each_word(text, [&](std::string_view word) {
    words.emplace_back(word);
    return true;
  });
  return words;
}

/// 60 users each review 5 of 12 items.
Events reviews(const std::function<std::string(size_t user, size_t item, Random& random)>& write) {
  Random random(1);
  Events all;
  for (size_t k = 0; k < 300; ++k) {
    const size_t item = (k / 5 + k % 5) % 12;
    all.push_back({.user = Shop::user(k / 5), .item = Shop::item(item), .rating = 3 + random.below(3)});
    all.back().text = write(k / 5, item, random);
  }
  return all;
}

Engine trained_on(const Events& events, const Json& options = Json::object()) {
  Engine engine;
  engine.add(events);
  engine.train({{"model", "hss"}, {"options", options}});
  return engine;
}

/// For each of the first items. It is empty where nothing is said.
Strings texts_for(const Engine& engine, const std::string& user, size_t count) {
  Ids items;
  for (size_t k = 0; k < count; ++k) items.push_back(Shop::item(k));
  Strings texts;
  for (const Json& one :
       engine.predict({.user = user, .candidates = items, .rules = R"({"explain": true})"}).explanations) {
    texts.push_back(one.value("text", ""));
    CHECK(one.value("generated", false) == !texts.back().empty());
  }
  return texts;
}

}  // namespace

TEST_SUITE("hss") {
  TEST_CASE("the joint loss's gradients match finite differences") {
    const std::vector<text::Review> texts{
        {"a lid. a b cord. b lid", 0, 0}, {"lid a cord", 1, 0}, {"b cord. a. b", 0, 1}, {"a cord b", 2, 1}};
    compute::Workers workers(1);
    const text::Corpus corpus = text::Corpus::read(texts, {1, 100}, workers);
    const size_t words = corpus.vocabulary.size();
    store::Weights weights;
    models::ItemFeatures::put(weights, corpus, corpus.vocabulary.among("lid cord"), 3);
    const models::ItemFeatures features(weights, 3, words);
    CHECK((features.of(0).size() == 2 && features.of(1).size() == 1 && features.of(2).empty()));
    models::Lessons lessons(features, true);
    for (size_t i = 0; i < texts.size(); ++i) {
      lessons.add(corpus.sentences, corpus.first_sentences[i], corpus.first_sentences[i + 1]);
    }
    const std::vector<models::PairRating> ratings{{0, 0, 1}, {1, 0, -1}, {0, 1, 0.5F}, {2, 2, 2}};
    const std::vector<uint32_t> examples{3, 1, 0, 2};
    std::vector<uint32_t> rivals(words);
    std::iota(rivals.begin(), rivals.end(), 0);
    const std::vector<float> ones(words, 1);

    for (const bool is_whole : {true, false}) {
      const RandomParameters source;
      const models::HssHead head(source, 16);
      const models::HssNetwork network(source, {words, 16, 16, is_whole, is_whole});
      const models::PairNetwork pairs{head, {source.add(3, 16)}, {source.add(3, 16)}};
      check_gradients(source.all, [&](nn::Tape& tape) {
        pairs.add_loss(tape, ratings, examples, 0.1F, 0.1F);
        network.add_loss(tape, pairs, features, lessons.of(tape, ratings, examples), {rivals, ones}, 0.1F);
      });
    }
  }

  TEST_CASE("it writes the reviews' language, names only an item's own features, and speaks for any model") {
    const Events events = kShop.events();
    std::map<std::string, std::set<std::string>> words_by_item;
    for (const Event& event : events) {
      for (const std::string& word : words_of(event.text)) words_by_item[event.item].insert(word);
    }
    const Engine engine;
    engine.add(events);
    engine.train({{"model", "popular"}});
    engine.train({{"model", "hss"}, {"slot", "writer"}});
    size_t written = 0;
    for (const std::string& user : {Shop::user(0), Shop::user(1), std::string("nobody")}) {
      const Answer answer = engine.recommend({.user = user, .count = 30, .rules = R"({"explain": "writer"})"});
      for (size_t i = 0; i < answer.items.size(); ++i) {
        const std::string text = answer.explanations[i].value("text", "");
        if (text.empty()) continue;
        ++written;
        INFO(answer.items[i], ": ", text);
        CHECK((text.starts_with("The ") || text.starts_with("It has a ") || text.starts_with("I use the ")));
        CHECK(text.ends_with('.'));
        // In the shop, the features are the words with a digit.
        Strings named = words_of(text);
        std::erase_if(named, [](const std::string& word) { return word.back() > '9'; });
        CHECK(!named.empty());
        for (const std::string& word : named) CHECK(words_by_item[answer.items[i]].contains(word));
      }
    }
    CHECK(written > 70);
  }

  TEST_CASE("it never repeats a long run, though it knows the run by heart") {
    const auto write = [](size_t, size_t item, Random&) {
      return fmt::format("My part{} was worth every penny that we ever paid for it here.", item % 4);
    };
    size_t longest = 0;
    const Strings texts =
        texts_for(trained_on(reviews(write), {{"feature_words", "part0,part1,part2,part3"}}), "user-0", 12);
    for (size_t item = 0; item < texts.size(); ++item) {
      Random unused(0);
      const Strings review = words_of(write(0, item, unused));
      const Strings text = words_of(texts[item]);
      for (auto from = text.begin(); from != text.end(); ++from) {
        const auto source = std::ranges::find(review, *from);
        longest = std::max<size_t>(longest, std::mismatch(from, text.end(), source, review.end()).first - from);
      }
    }
    CHECK(longest >= 6);
    CHECK(longest < 10);
  }

  TEST_CASE("it writes Japanese with no spaces, from reviews with markup and emoji") {
    const Strings parts{"音質", "電池", "画面", "部品"};
    const Engine engine = trained_on(reviews([&](size_t, size_t item, Random& random) {
      return fmt::format("<p>この{}は<b>とても</b>{}です。👍</p>", parts[item % 4],
                         random.below(2) == 0 ? "良い" : "便利");
    }));
    const Strings texts = texts_for(engine, "user-0", 12);
    for (size_t item = 0; item < texts.size(); ++item) {
      const std::string start = "この" + parts[item % 4] + "はとても";
      CHECK_MESSAGE((texts[item] == start + "良いです。" || texts[item] == start + "便利です。"), texts[item]);
    }
  }

  TEST_CASE("an evaluation scores what is written beside two baselines") {
    const Engine engine;
    engine.add(kShop.events());
    CHECK(!engine.evaluate({{"models", {"a3ncf"}}}).contains("writing"));
    const Json writing = engine.evaluate({{"models", {"hss"}}, {"split", "random"}, {"share", 0.2}})["writing"];
    const Json& writers = writing["writers"];
    REQUIRE(writers.size() == 3);
    CHECK(writers[2]["name"] == "hss");
    const auto figure = [&](size_t writer, const char* name) { return writers[writer]["metrics"][name].get<double>(); };
    CHECK(figure(0, "distinct") == 1.0 / writing["cases"].get<double>());
    // Of 16 parts a review names nearly two, and an item's reviews keep to 4.
    CHECK(figure(0, "feature_match") < 0.2);
    CHECK(figure(1, "feature_match") > 0.25);
    CHECK(figure(2, "feature_match") > 0.25);
  }
}

TEST_SUITE("reviews") {
  TEST_CASE("no word of a single user, and none of a held-out review, gets into a model") {
    // Each rare word is in one review of each of two users.
    Events events = kShop.events();
    constexpr size_t kRare = 200;
    for (size_t k = 0; k < 2 * kRare; ++k) {
      const std::string user = "pair" + std::to_string(k);
      events.push_back({.user = user, .item = Shop::item(k % 7), .rating = 4, .text = fmt::format("rare{}x.", k / 2)});
      events.push_back(
          {.user = user, .item = Shop::item(8), .rating = 4, .text = k == 0 ? "secret secret secret" : ""});
    }
    for (const char* model : {"a3ncf", "hss"}) {
      const auto rare_words_with = [&](int validation) {
        const Scratch scratch;
        const Engine engine(scratch.path(), {{"durability", "process"}});
        engine.add(events);
        engine.train({{"model", model}, {"options", {{"validation", validation}, {"epochs", 1}}}});
        std::string bytes;
        store::Connection(scratch.path())
            .each_row("SELECT numbers FROM parts ORDER BY position", {},
                      [&](store::Connection::Row row) { bytes += row.bytes(0); });
        CHECK(bytes.find("secret") == std::string::npos);
        size_t found = 0;
        for (size_t at = 0; (at = bytes.find("wrare", at + 1)) != std::string::npos;) ++found;
        return found;
      };
      CHECK(rare_words_with(0) == kRare);
      CHECK(rare_words_with(5000) < kRare - 10);
    }
  }

  TEST_CASE("too little text is refused with its cause, and too much is cut or refused") {
    for (const char* model : {"a3ncf", "hss"}) {
      const auto fails_with = [&](const std::string& cause, const std::function<std::string(size_t)>& text_of) {
        const Engine engine;
        engine.add(reviews([&](size_t user, size_t, Random&) { return text_of(user); }));
        check_fails(RECSYS_UNSUITABLE_DATA, cause, [&] { engine.train({{"model", model}}); });
      };
      fails_with("\"text\"", [](size_t) { return ""; });
      fails_with("only 0 words", [](size_t) { return "👍🎸 <br> !!!"; });
      fails_with("only 0 words", [](size_t user) { return fmt::format("mine{0} own{0} mine{0}", user); });
      fails_with("too little text", [](size_t) { return "One two three four five six seven eight nine."; });

      const Engine engine;
      engine.add(kShop.events());
      std::string endless;
      while (endless.size() + 32 < RECSYS_MAX_TEXT_BYTES) endless += "音質lid0 <a &#";
      const Event longest{.user = "talker", .item = Shop::item(0), .rating = 5, .text = endless};
      engine.add({longest});
      engine.train({{"model", model}, {"options", {{"epochs", 1}}}});
      engine.add({longest});
      CHECK(engine.recommend({.user = "talker"}).sources[0] == model);
      check_fails(RECSYS_TOO_LARGE, "text",
                  [&] { engine.add({{.user = "a", .item = "b", .text = endless + endless}}); });
    }
  }
}

}  // namespace recsys::test
