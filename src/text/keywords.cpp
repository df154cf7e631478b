#include "text/keywords.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/order.hpp"

namespace recsys::text {
namespace {

/// The seeds are the words of the highest lift, up to this share of the text.
constexpr double kSeedShare = 0.08;
constexpr double kLeastSeedLift = 1.2;
/// A word of this lift is no stop word, wherever it stands.
constexpr double kSureLift = 3;
constexpr double kLeastPlainScore = 0.4;
constexpr double kLeastFeatureScore = 0.7;
/// Verbs and adjectives can have a high lift, but they stand elsewhere.
constexpr double kLeastFeatureStanding = -0.3;

/// Sums by word, of which few are not zero.
class Sums {
 public:
  explicit Sums(size_t words) : sums_(words) {}

  void add(uint32_t word, double term) {
    if (sums_[word] == 0) used_.push_back(word);
    sums_[word] += term;
  }

  /// Calls `visit(word, sum)` for each, and starts afresh.
  template <class Visit>
  void drain(Visit visit) {
    for (const uint32_t word : used_) visit(word, std::exchange(sums_[word], 0));
    used_.clear();
  }

 private:
  std::vector<double> sums_;
  std::vector<uint32_t> used_;
};

/// For each word: how often two reviews of one subject both use it, over how often they would by chance. Long reviews
/// and much-reviewed subjects are damped.
std::vector<double> lifts_of(const Corpus& corpus) {
  constexpr double kDoubt = 0.02;  // Keeps the lift of a rare word near 1.
  const size_t words = corpus.vocabulary.size();
  std::vector<double> masses(words);
  std::vector<double> lifts(words);
  double pairs = 0;
  Sums in_review(words);
  Sums in_subject(words);
  corpus.for_each_subject([&](uint32_t /*subject*/, std::span<const uint32_t> reviews) {
    // The sum over pairs of reviews is the square of the sum, less the squares.
    const double share = 1.0 / reviews.size();
    double subject_mass = 0;
    for (const uint32_t review : reviews) {
      const std::span<const uint32_t> all = corpus.words_of(review);
      const double weight = 1 / std::sqrt(all.size() + 1.0);
      for (const uint32_t word : all) in_review.add(word, weight);
      in_review.drain([&](uint32_t word, double mass) {
        in_subject.add(word, mass);
        masses[word] += mass;
        lifts[word] -= share * mass * mass;
      });
      const double mass = weight * all.size();
      subject_mass += mass;
      pairs -= share * mass * mass;
    }
    in_subject.drain([&](uint32_t word, double mass) { lifts[word] += share * mass * mass; });
    pairs += share * subject_mass * subject_mass;
  });
  const double total = std::accumulate(masses.begin(), masses.end(), 1e-9);
  for (size_t word = 0; word < words; ++word) {
    const double chance = masses[word] / total;
    lifts[word] = (lifts[word] + kDoubt) / (pairs * chance * chance + kDoubt);
  }
  return lifts;
}

/// Calls `visit(before, word, after)` for each word of the corpus.
template <class Visit>
void for_each_place(const Sentences& sentences, Visit visit) {
  for (size_t s = 0; s < sentences.size(); ++s) {
    const std::span<const uint32_t> words = sentences[s];
    for (size_t i = 0; i < words.size(); ++i) {
      visit(i > 0 ? words[i - 1] : Vocabulary::kEnd, words[i], i + 1 < words.size() ? words[i + 1] : Vocabulary::kEnd);
    }
  }
}

/// For each word: the mean log of how many times likelier its two neighbours make a seed.
std::vector<double> standings_of(const Corpus& corpus, std::span<const double> lifts) {
  constexpr double kDoubt = 10;
  const size_t words = lifts.size();
  const auto total = static_cast<double>(corpus.sentences.words.size());
  std::vector<double> counts(words);
  for (const uint32_t word : corpus.sentences.words) ++counts[word];
  counts[Vocabulary::kEnd] = static_cast<double>(corpus.sentences.size());

  std::vector<double> is_seed(words);
  double seeds = 0;
  for (const uint32_t word : falling_order(lifts)) {
    if (lifts[word] < kLeastSeedLift || seeds >= kSeedShare * total) break;
    if (!corpus.vocabulary.is_word(word)) continue;
    is_seed[word] = 1;
    seeds += counts[word];
  }
  std::vector<double> standings(words);
  if (seeds == 0) return standings;

  std::vector<double> leading(words);
  std::vector<double> following(words);
  for_each_place(corpus.sentences, [&](uint32_t before, uint32_t word, uint32_t after) {
    leading[before] += is_seed[word];
    following[after] += is_seed[word];
  });
  for (size_t word = 0; word < words; ++word) {
    for (double* side : {&leading[word], &following[word]}) {
      *side = std::log((*side * total / seeds + kDoubt) / (counts[word] + kDoubt));
    }
  }
  for_each_place(corpus.sentences, [&](uint32_t before, uint32_t word, uint32_t after) {
    standings[word] += (leading[before] + following[after]) / counts[word];
  });
  return standings;
}

/// Numbers and lone Latin letters name nothing.
bool can_name(const std::string& spelling) { return spelling.size() > 1 && (spelling[0] < '0' || spelling[0] > '9'); }

}  // namespace

Keywords::Keywords(const Corpus& corpus) {
  const std::vector<double> lifts = lifts_of(corpus);
  const std::vector<double> standings = standings_of(corpus, lifts);
  for (uint32_t word = 0; word < lifts.size(); ++word) {
    const bool is_name = corpus.vocabulary.is_word(word) && can_name(corpus.vocabulary.spelling(word));
    const double score = standings[word] + std::log(lifts[word]);
    is_stop.push_back(!is_name || (score < kLeastPlainScore && lifts[word] < kSureLift));
    is_feature.push_back(is_name && score >= kLeastFeatureScore && standings[word] >= kLeastFeatureStanding);
  }
}

}  // namespace recsys::text
