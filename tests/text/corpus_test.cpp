#include "text/corpus.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <set>

#include "base/random.hpp"
#include "text/keywords.hpp"

namespace recsys::text {
namespace {

using Strings = std::vector<std::string>;

/// The folded tokens of each sentence, with spaces between.
Strings sentences_of(std::string_view review) {
  Strings all;
  std::string word;
  for_each_sentence(review, [&](std::span<const Token> tokens, std::string_view) {
    all.emplace_back();
    for (const Token& token : tokens) {
      fold(token.spelling, word);
      all.back() += (all.back().empty() ? "" : " ") + word;
    }
  });
  return all;
}

/// Review k is by author k, and of subject k % subjects.
Corpus corpus_of(const Strings& texts, uint32_t subjects = 1, size_t threads = 1, Admission admission = {2, 1000}) {
  std::vector<Review> reviews(texts.size());
  for (uint32_t k = 0; k < texts.size(); ++k) reviews[k] = {texts[k], k, k % subjects};
  compute::Workers workers(threads);
  return Corpus::read(reviews, admission, workers);
}

std::set<std::string> spellings(const Vocabulary& vocabulary, const std::vector<bool>& is_chosen) {
  std::set<std::string> chosen;
  for (uint32_t word = 0; word < vocabulary.size(); ++word) {
    if (is_chosen[word] && vocabulary.is_word(word)) chosen.insert(vocabulary.spelling(word));
  }
  return chosen;
}

}  // namespace

TEST_SUITE("text") {
  TEST_CASE("reviews fall into sentences and words in any script") {
    CHECK(sentences_of("It’s GOOD, really!! costs $3.50... ok?") == Strings{"it's good , really", "costs 3.50", "ok"});
    CHECK(sentences_of("Die Größe passt. Sehr schön") == Strings{"die grösse passt", "sehr schön"});
    CHECK(sentences_of("音質が良い。価格も安い！") == Strings{"音質 が 良い", "価格 も 安い"});
    CHECK(sentences_of("소리가 좋아요. 배송도 빨라요") == Strings{"소리가 좋아요", "배송도 빨라요"});
    CHECK(sentences_of("ＵＳＢのcableはOK") == Strings{"usb の cable は ok"});
    CHECK(sentences_of("one line\nanother.Then more") == Strings{"one line", "another", "then more"});
  }

  TEST_CASE("emoji, markup and noise leave only the words") {
    for (const char* nothing : {"", " \n ", "👍🎸🔥", "?!, ...", "<br/><img src=x>", "&#0;&#xD800;&#99999999;"}) {
      CHECK(sentences_of(nothing).empty());
    }
    CHECK(sentences_of("<p>A <b class='x'>fine</b> amp👍</P>it&#39;s caf&#xE9; &amp; bar<BR>") ==
          Strings{"a fine amp", "it's café bar"});
    CHECK(sentences_of("3 < 4 and R&B > rock <3") == Strings{"3 4 and r b rock 3"});
    CHECK(sentences_of("see " + std::string(1000, 'x') + " here") == Strings{"see here"});
    CHECK(sentences_of(std::string(kMostReviewBytes - 3, '<') + "音質 more") == Strings{"音"});
  }

  TEST_CASE("a vocabulary takes no word of a single author, and no rare one") {
    const std::string secret = "secret secret secret secret common rare";
    const std::vector<Review> reviews{{secret, 0, 0}, {secret, 0, 1}, {"Common. rare common", 1, 0}};
    compute::Workers workers(2);
    const Vocabulary vocabulary = Corpus::read(reviews, {4, 100}, workers).vocabulary;
    CHECK(spellings(vocabulary, vocabulary.among("secret, COMMON,rare")) == std::set<std::string>{"common"});
    CHECK(vocabulary.size() == 3);
    CHECK(Corpus::read(reviews, {1, 1}, workers).vocabulary.packed() == vocabulary.packed());
  }

  TEST_CASE("what a vocabulary encodes, it writes back as people do") {
    for (const std::string text :
         {"Well, I like my Fender. The tone is the best.", "音質が良い、価格も安い。価格が良い。",
          "Über die Größe. Größe über alles.", "소리가 좋아요. 배송도 빨라요."}) {
      const Corpus corpus = corpus_of({text, text});
      const Vocabulary stored(corpus.vocabulary.packed());
      Sentences sentences;
      stored.encode(text, sentences);
      CHECK(std::ranges::equal(sentences.words, corpus.words_of(1)));
      std::vector<uint32_t> entries;
      for (size_t i = 0; i < sentences.size(); ++i) {
        entries.insert(entries.end(), sentences[i].begin(), sentences[i].end());
        entries.push_back(Vocabulary::kEnd);
      }
      CHECK(stored.write(entries) == text);
    }
  }

  TEST_CASE("stop words and feature words are found with no list, on any number of threads") {
    struct Language {
      const char* pattern;
      Strings parts;  // One for each subject, and then one that all share.
      Strings verdicts;
    };
    for (const auto& [pattern, parts, verdicts] : {
             Language{"I think the {} is {} so far. ", {"neck", "strap", "cable", "case", "price"}, {"good", "poor"}},
             Language{"Ich finde, der {} ist {}. ", {"Hals", "Gurt", "Ton", "Koffer", "Preis"}, {"gut", "schlecht"}},
             Language{"この{}はとても{}です。", {"音質", "電池", "画面", "部品", "価格"}, {"良い", "悪い"}},
         }) {
      Random random(1);
      Strings texts(400);
      for (size_t k = 0; k < texts.size(); ++k) {
        for (int i = 0; i < 3; ++i) {
          texts[k] +=
              fmt::format(fmt::runtime(pattern), parts[random.below(4) == 0 ? 4 : k % 4], verdicts[random.below(2)]);
        }
      }
      const Corpus corpus = corpus_of(texts, 40);
      Keywords keywords(corpus);
      const std::set<std::string> expected(parts.begin(), parts.end());
      CHECK(spellings(corpus.vocabulary, keywords.is_feature) == expected);
      keywords.is_stop.flip();
      CHECK(spellings(corpus.vocabulary, keywords.is_stop) == expected);

      const Corpus again = corpus_of(texts, 40, 3);
      CHECK(again.vocabulary.packed() == corpus.vocabulary.packed());
      CHECK((again.sentences.words == corpus.sentences.words && again.first_sentences == corpus.first_sentences));
    }
  }
}

}  // namespace recsys::text
