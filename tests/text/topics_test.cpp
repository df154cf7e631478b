#include "text/topics.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/strings.hpp"
#include "compute/cpu.hpp"

namespace recsys::text {
namespace {

using compute::Origin;
using Words = std::vector<uint32_t>;

constexpr uint32_t kFirstWord = Vocabulary::kEnd + 1;

struct Sentence {
  uint32_t author;
  uint32_t subject;
  Words words;  ///< From 0.
};

/// Each sentence is a review.
Corpus corpus_of(const std::vector<Sentence>& sentences, size_t words) {
  std::string packed;
  for (size_t word = 0; word <= words; ++word) push_string(packed, "w" + std::to_string(word));
  Corpus corpus{{}, Vocabulary(packed), {}, {0}};
  for (const Sentence& sentence : sentences) {
    corpus.reviews.push_back({"", sentence.author, sentence.subject});
    for (const uint32_t word : sentence.words) corpus.sentences.words.push_back(kFirstWord + word);
    corpus.sentences.end_sentence();
    corpus.first_sentences.push_back(corpus.sentences.size());
  }
  return corpus;
}

std::vector<bool> stops_of(const Corpus& corpus) {
  std::vector<bool> is_stop(corpus.vocabulary.size());
  is_stop[Vocabulary::kUnknown] = is_stop[Vocabulary::kEnd] = true;
  return is_stop;
}

/// The chance of all the words and origins, drawn one after another from Polya's urns.
double joint(const std::vector<Sentence>& units, std::span<const Origin> origins, size_t topics, size_t words) {
  std::map<std::tuple<char, uint32_t, uint32_t>, double> counts;
  const auto draw = [&](char urn, uint32_t owner, uint32_t ball, double prior, size_t kinds) {
    return (counts[{urn, owner, ball}]++ + prior) / (counts[{urn, owner, UINT32_MAX}]++ + prior * kinds);
  };
  double chance = 1;
  for (size_t i = 0; i < units.size(); ++i) {
    const auto [topic, is_subjects] = origins[i];
    chance *= draw('s', units[i].author, is_subjects, compute::kSwitchPrior, 2);
    chance *= is_subjects ? draw('i', units[i].subject, topic, compute::kMixturePrior, topics)
                          : draw('u', units[i].author, topic, compute::kMixturePrior, topics);
    for (const uint32_t word : units[i].words) chance *= draw('w', topic, word, compute::kWordPrior, words);
  }
  return chance;
}

/// Topics have no names of their own, so states that differ only by those are one.
std::string pattern_of(std::span<const Origin> origins) {
  std::string pattern;
  for (const Origin origin : origins) {
    pattern += std::to_string(std::ranges::find(origins, origin.topic, &Origin::topic) - origins.begin());
    pattern += origin.is_subjects ? 'i' : 'u';
  }
  return pattern;
}

std::map<std::string, double> enumerate_posterior(const std::vector<Sentence>& units, size_t topics, size_t words) {
  std::map<std::string, double> posterior;
  std::vector<Origin> origins(units.size());
  // One state of each pattern stands for all that it has.
  const size_t used = std::min(topics, units.size());
  double total = 0;
  for (size_t state = 0; state < std::pow(2 * used, units.size()); ++state) {
    std::set<uint8_t> distinct;
    for (size_t i = 0, rest = state; i < units.size(); ++i, rest /= 2 * used) {
      origins[i] = {static_cast<uint8_t>(rest / 2 % used), rest % 2 == 1};
      distinct.insert(origins[i].topic);
    }
    double chance = joint(units, origins, topics, words);
    for (size_t k = 0; k < distinct.size(); ++k) chance *= static_cast<double>(topics - k);
    if (posterior.emplace(pattern_of(origins), chance).second) total += chance;
  }
  for (auto& [pattern, chance] : posterior) chance /= total;
  return posterior;
}

}  // namespace

TEST_SUITE("topics") {
  TEST_CASE("the sampler visits states as often as the enumerated posterior says") {
    constexpr size_t kWords = 3;
    constexpr int kSweeps = 20'000;
    const std::vector<Sentence> long_ones{{0, 0, {0, 1, 0, 0, 1}}, {0, 1, {1, 0}}, {0, 0, {2}}, {1, 1, {2, 1}}};
    const std::vector<Sentence> short_ones{{0, 0, {0, 1}}, {0, 1, {0}}, {1, 0, {1}}};
    const std::vector<Sentence> their_words{{0, 0, {0}}, {0, 0, {1}}, {0, 1, {0}}, {1, 0, {1}}};
    const std::string_view usual_path = compute::cpu_path();
    for (const auto& [unit, topics] : {std::pair<Unit, size_t>{Unit::kSentence, 2}, {Unit::kWord, 19}}) {
      const Corpus corpus = corpus_of(unit == Unit::kWord ? short_ones : long_ones, kWords);
      const auto posterior = enumerate_posterior(unit == Unit::kWord ? their_words : long_ones, topics, kWords);
      for (const std::string_view path : compute::cpu_paths()) {
        compute::use_cpu_path(path);
        compute::Workers workers(1);
        TopicSampler sampler(corpus, stops_of(corpus), {topics, unit, 2, 2}, Random(1), workers);
        std::map<std::string, double> excess = posterior;
        std::vector<double> shares(topics);
        for (int sweep = 0; sweep < kSweeps; ++sweep) {
          sampler.sweep();
          excess.at(pattern_of(sampler.origins())) -= 1.0 / kSweeps;
          shares[sampler.origins()[0].topic] += 1.0 / kSweeps;
        }
        double distance = 0;
        for (const auto& [pattern, gap] : excess) distance += std::abs(gap) / 2;
        INFO(std::string(path), " with ", topics + 0, " topics");
        CHECK(distance < 0.04);
        if (unit == Unit::kWord) CHECK(std::ranges::max(shares) < 1.5 * std::ranges::min(shares));
      }
    }
    compute::use_cpu_path(usual_path);
  }

  TEST_CASE("planted topics and mixtures are recovered, also by several threads, and the same way each time") {
    constexpr uint32_t kTopics = 4;
    constexpr uint32_t kTopicWords = 20;
    constexpr uint32_t kPeople = 200;
    Random random(1);
    std::vector<Sentence> sentences;
    for (uint32_t author = 0; author < kPeople; ++author) {
      for (int i = 0; i < 52; ++i) {
        Sentence& sentence = sentences.emplace_back(Sentence{author, random.below(kPeople)});
        const uint32_t topic = (random.below(2) == 0 ? author : sentence.subject) % kTopics;
        while (sentence.words.size() < 4) sentence.words.push_back(topic * kTopicWords + random.below(kTopicWords));
      }
    }
    const Corpus corpus = corpus_of(sentences, kTopics * kTopicWords);
    compute::Workers workers(2);
    for (const Unit unit : {Unit::kSentence, Unit::kWord}) {
      // With topics to spare, none has to serve for two.
      TopicSampler sampler(corpus, stops_of(corpus), {3 * kTopics, unit, kPeople, kPeople}, Random(2), workers);
      TopicSampler twin(corpus, stops_of(corpus), {3 * kTopics, unit, kPeople, kPeople}, Random(2), workers);
      for (int sweep = 0; sweep < 40; ++sweep) {
        sampler.sweep();
        if (sweep < 3) twin.sweep();
        if (sweep == 2) CHECK(std::ranges::equal(sampler.origins(), twin.origins()));
      }
      const auto logs = sampler.log_chances();
      const auto subjects = sampler.subject_mixtures();
      // The chance that a mixture gives a word of a planted topic.
      const auto chance_of = [&](std::span<const float> mixture, uint32_t planted) {
        double sum = 0;
        for (uint32_t word = 0; word < kTopicWords; ++word) {
          for (size_t k = 0; k < 3 * kTopics; ++k) {
            sum += mixture[k] * std::exp(logs[kFirstWord + planted * kTopicWords + word][k]);
          }
        }
        return sum;
      };
      double of_subjects = 0;
      double of_authors = 0;
      for (uint32_t person = 0; person < kPeople; ++person) {
        AuthorMixture author;
        author.reset(logs.view(), 3 * kTopics);
        for (size_t i = 52 * person; i < 52 * (person + 1); ++i) {
          Sentences units;
          add_units(corpus.sentences[i], stops_of(corpus), unit, units);
          author.add(units, subjects[sentences[i].subject]);
        }
        std::vector<float> mixture(subjects.cols());
        std::fill_n(mixture.begin(), 3 * kTopics, 1.0F / (3 * kTopics));
        author.solve(mixture);
        of_authors += chance_of(mixture, person % kTopics) / kPeople;
        of_subjects += chance_of(subjects[person], person % kTopics) / kPeople;
      }
      // With no switch, the other side's sentences would bring these down to 0.63.
      CHECK(of_authors > 0.8);
      CHECK(of_subjects > 0.8);
    }
  }
}

}  // namespace recsys::text
