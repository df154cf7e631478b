#pragma once

#include <span>

#include "compute/vectors.hpp"
#include "data/row_map.hpp"
#include "store/weights.hpp"
#include "text/corpus.hpp"

namespace recsys::models {

/// The feature words, and for each item those that at least two of its reviewers used.
class ItemFeatures {
 public:
  /// So many of an item's features count as telling.
  static constexpr size_t kTelling = compute::kLanes;

  static void put(store::Weights& weights, const text::Corpus& corpus, const std::vector<bool>& is_feature,
                  size_t items);

  ItemFeatures(const store::Weights& weights, size_t items, size_t words);

  bool is_feature(uint32_t word) const { return is_feature_[word] != 0; }
  bool is_empty() const { return words_.empty(); }

  /// Those that its reviews use most, beyond what other reviews do, come first.
  std::span<const uint32_t> of(data::Row item) const {
    return words_.subspan(starts_[item], starts_[item + 1] - starts_[item]);
  }
  std::span<const uint32_t> telling(data::Row item) const {
    return of(item).first(std::min(of(item).size(), kTelling));
  }

 private:
  std::span<const char> is_feature_;
  std::span<const uint32_t> starts_;
  std::span<const uint32_t> words_;
};

}  // namespace recsys::models
