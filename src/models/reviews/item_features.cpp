#include "models/reviews/item_features.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace recsys::models {
namespace {

constexpr uint32_t kLeastReviewers = 2;

/// Appends each feature of a review once.
void add_features(const text::Corpus& corpus, size_t review, const std::vector<bool>& is_feature,
                  std::vector<uint32_t>& words) {
  const auto before = std::ssize(words);
  std::ranges::copy_if(corpus.words_of(review), std::back_inserter(words), [&](uint32_t w) { return is_feature[w]; });
  std::sort(words.begin() + before, words.end());
  words.erase(std::unique(words.begin() + before, words.end()), words.end());
}

}  // namespace

void ItemFeatures::put(store::Weights& weights, const text::Corpus& corpus, const std::vector<bool>& is_feature,
                       size_t items) {
  std::vector<uint32_t> used;
  std::vector<double> shares(is_feature.size());
  for (size_t review = 0; review < corpus.reviews.size(); ++review, used.clear()) {
    add_features(corpus, review, is_feature, used);
    for (const uint32_t word : used) shares[word] += 1.0 / corpus.reviews.size();
  }

  std::vector<uint32_t> starts;
  std::vector<uint32_t> words;
  corpus.for_each_subject([&](uint32_t item, std::span<const uint32_t> reviews) {
    used.clear();
    for (const uint32_t review : reviews) add_features(corpus, review, is_feature, used);
    std::ranges::sort(used);
    std::vector<std::pair<double, uint32_t>> ranked;
    for (auto first = used.begin(), end = first; first != used.end(); first = end) {
      end = std::upper_bound(first, used.end(), *first);
      const auto reviewers = static_cast<double>(end - first);
      if (reviewers < kLeastReviewers) continue;
      // One reviewer is discounted, since any two can meet by chance.
      ranked.emplace_back((reviewers - 1) * std::log(reviews.size() * shares[*first] / reviewers), *first);
    }
    std::ranges::sort(ranked);
    starts.resize(item + 1, words.size());
    for (const auto& [rank, word] : ranked) words.push_back(word);
  });
  starts.resize(items + 1, words.size());
  weights.put_values("words.is_feature", std::vector<char>(is_feature.begin(), is_feature.end()));
  weights.put_values("features.starts", starts);
  weights.put_values("features.words", words);
}

ItemFeatures::ItemFeatures(const store::Weights& weights, size_t items, size_t words)
    : is_feature_(weights.values<char>("words.is_feature", words)),
      starts_(weights.values<uint32_t>("features.starts", items + 1)),
      words_(weights.values<uint32_t>("features.words", starts_.back())) {
  if (!std::ranges::is_sorted(starts_) || std::ranges::any_of(words_, [&](uint32_t word) { return word >= words; })) {
    fail(RECSYS_CORRUPT, "features.words", "the model is damaged: its items' features are out of range");
  }
}

}  // namespace recsys::models
