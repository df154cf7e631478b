#pragma once

#include <span>

#include "models/factors/like_filter.hpp"
#include "nn/tables.hpp"

namespace recsys::models {

struct Like {
  data::Row visitor;
  data::Row item;
};

/// Draws items that a visitor has not liked.
class Negatives {
 public:
  /// The matrix has no empty row, and must outlive this.
  explicit Negatives(const data::Sparse& likes) : filter_(likes), items_(likes.cols) {}

  bool could_draw(data::Row visitor, data::Row item) const { return !filter_.may_like(visitor, item); }

  /// Each like with the label 1, and after it `count` uniform draws with the label 0; a list for each run of one
  /// visitor. Where nearly everything is liked it gives up after a few tries, and a draw may be a like.
  nn::Lists targets(nn::Tape& tape, std::span<const Like> likes, size_t count) const;

 private:
  LikeFilter filter_;
  uint32_t items_;
};

}  // namespace recsys::models
