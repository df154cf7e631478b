#pragma once

#include <vector>

#include "data/row_map.hpp"
#include "data/sparse.hpp"

namespace recsys::models {

/// Tells in one memory access whether a visitor may have liked an item, from 32 bits for each like. It takes about 3%
/// of the other pairs for likes too, which only means that those are never drawn as negatives.
class LikeFilter {
 public:
  /// The matrix has no empty row, and must outlive this.
  explicit LikeFilter(const data::Sparse& likes) : starts_(likes.starts.data()), words_(likes.size()) {
    for (data::Row visitor = 0; visitor < likes.rows(); ++visitor) {
      for (const data::Row item : likes.columns_of(visitor)) {
        const uint64_t bit = bit_of(visitor, item);
        words_[bit / kBits] |= 1U << bit % kBits;
      }
    }
  }

  bool may_like(data::Row visitor, data::Row item) const {
    const uint64_t bit = bit_of(visitor, item);
    return (words_[bit / kBits] >> bit % kBits & 1) != 0;
  }

 private:
  static constexpr uint64_t kBits = 32;

  /// Within the visitor's own words, by Fibonacci hashing.
  uint64_t bit_of(data::Row visitor, data::Row item) const {
    const uint32_t hash = item * 0x9E3779B9U;
    return kBits * starts_[visitor] + (uint64_t{hash} * (starts_[visitor + 1] - starts_[visitor]) >> 27);
  }

  const uint32_t* starts_;
  std::vector<uint32_t> words_;
};

}  // namespace recsys::models
