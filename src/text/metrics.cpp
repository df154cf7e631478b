#include "text/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/order.hpp"

namespace recsys::text {
namespace {

using Words = Scores::Words;

constexpr uint32_t kUnused = UINT32_MAX;

double share(double part, double whole) { return whole > 0 ? part / whole : 0; }

struct Overlap {
  /// Of two sorted lists.
  template <class T>
  static Overlap of(const std::vector<T>& output, const std::vector<T>& reference) {
    std::vector<T> both;
    std::ranges::set_intersection(output, reference, std::back_inserter(both));
    return {both.size(), output.size(), reference.size()};
  }

  /// The harmonic mean of precision and recall.
  double f() const { return share(2.0 * shared, static_cast<double>(output + reference)); }

  size_t shared;
  size_t output;
  size_t reference;
};

/// Single words, and pairs in order with at most four words between.
std::vector<Gram> skip_grams_of(Words words) {
  constexpr size_t kReach = 5;
  std::vector<Gram> grams;
  for (size_t i = 0; i < words.size(); ++i) {
    grams.push_back({words[i], kUnused});
    for (size_t j = i + 1; j < std::min(words.size(), i + kReach + 1); ++j) grams.push_back({words[i], words[j]});
  }
  std::ranges::sort(grams);
  return grams;
}

size_t longest_common_subsequence(Words a, Words b) {
  std::vector<size_t> lengths(a.size() + 1);
  for (const uint32_t word : b) {
    for (size_t i = 0, diagonal = 0; i < a.size(); ++i) {
      const size_t longest = a[i] == word ? diagonal + 1 : std::max(lengths[i], lengths[i + 1]);
      diagonal = std::exchange(lengths[i + 1], longest);
    }
  }
  return lengths.back();
}

std::vector<uint32_t> distinct_below(Words words, size_t bound) {
  std::vector<uint32_t> kept;
  std::ranges::copy_if(words, std::back_inserter(kept), [=](uint32_t word) { return word < bound; });
  sort_distinct(kept);
  return kept;
}

}  // namespace

std::vector<Gram> grams_of(Words words, size_t length) {
  std::vector<Gram> grams;
  for (size_t i = 0; i + length <= words.size(); ++i) {
    std::ranges::copy(words.subspan(i, length), grams.emplace_back(Gram{kUnused, kUnused, kUnused, kUnused}).begin());
  }
  std::ranges::sort(grams);
  return grams;
}

void Scores::add(Words output, Words reference) {
  ++cases_;
  answered_ += output.empty() ? 0 : 1;
  reference_words_ += static_cast<double>(reference.size());
  distinct_.emplace(output.begin(), output.end());
  for (size_t order = 0; order < kOrders; ++order) {
    const Overlap overlap = Overlap::of(grams_of(output, order + 1), grams_of(reference, order + 1));
    written_[order] += static_cast<double>(overlap.output);
    matched_[order] += static_cast<double>(overlap.shared);
    if (order < 2) (order == 0 ? rouge1_ : rouge2_) += overlap.f();
  }
  rouge_l_ += Overlap{longest_common_subsequence(output, reference), output.size(), reference.size()}.f();
  rouge_su4_ += Overlap::of(skip_grams_of(output), skip_grams_of(reference)).f();

  const std::vector<uint32_t> named = distinct_below(output, outputs_with_.size());
  for (const uint32_t feature : named) ++outputs_with_[feature];
  const Overlap features = Overlap::of(named, distinct_below(reference, outputs_with_.size()));
  if (features.reference == 0) return;
  ++cases_with_features_;
  coverage_ += static_cast<double>(features.shared) / features.reference;
  matches_ += features.shared > 0 ? 1 : 0;
}

double Scores::precision(size_t orders) const {
  double product = 1;
  for (size_t order = 0; order < orders; ++order) product *= share(matched_[order], written_[order]);
  return std::pow(product, 1.0 / orders);
}

std::vector<std::pair<std::string_view, double>> Scores::figures() const {
  const double brevity = std::min(1.0, std::exp(1 - share(reference_words_, written_[0])));
  double used = 0;
  double pairs = 0;
  for (const double outputs : outputs_with_) {
    used += outputs > 0 ? 1 : 0;
    pairs += outputs * (outputs - 1);
  }
  return {{"bleu1", brevity * precision(1)},
          {"bleu4", brevity * precision(kOrders)},
          {"precision4", precision(kOrders)},
          {"rouge1", share(rouge1_, cases_)},
          {"rouge2", share(rouge2_, cases_)},
          {"rougeL", share(rouge_l_, cases_)},
          {"rougeSU4", share(rouge_su4_, cases_)},
          {"feature_coverage", share(coverage_, cases_with_features_)},
          {"feature_match", share(matches_, cases_with_features_)},
          {"distinct", share(static_cast<double>(distinct_.size()), cases_)},
          {"features_used", share(used, static_cast<double>(outputs_with_.size()))},
          {"feature_overlap", share(pairs, cases_ * (cases_ - 1))},
          {"words", share(written_[0], cases_)},
          {"answered", share(answered_, cases_)}};
}

}  // namespace recsys::text
