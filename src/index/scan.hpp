#pragma once

#include <array>
#include <span>

#include "index/coded_rows.hpp"
#include "index/measure.hpp"
#include "index/quantizer.hpp"
#include "index/top_k.hpp"

namespace recsys::index {

/// One query's way over coded rows. Of the rows that it is sent over it misses none: the codes give an upper bound on
/// each score, and where that reaches the k-th best so far, the row is scored in f32 and offered.
class Scan {
 public:
  /// The query is as wide as the table. All must outlive the use of this, and the same `rows` always come with the same
  /// `items`. Start it again and again: it keeps its memory.
  void start(const CodedRows& rows, std::span<const float> query, Measure measure, const ItemRows& items, TopK& top);

  /// No row scores more than this times its length.
  double sure_reach() const { return sure_reach_; }

  /// Goes over the positions [begin, end), which start a block and hold no gap. They lie longest first, and it stops at
  /// the first block whose length times `reach` cannot get in. Returns whether it came to the end.
  bool run(size_t begin, size_t end, double reach);

  /// Scores and offers these rows of the table, whether or not they are among the coded ones.
  void score(std::span<const data::Row> rows);

  /// Whether a score that is at most `bound`, but for underflow, may still get in.
  bool may_enter(double bound) const { return !(bound < threshold()); }

  /// How many positions it has gone over.
  size_t distance() const { return distance_; }

 private:
  struct Selected;
  struct Memos;

  double threshold() const { return top_->threshold() - slack_; }
  /// Each goes on from `begin` until it has a batch of candidates or passes `end`, and adds their rows to `found_`.
  void find(size_t& begin, size_t end);
  void find_selected(size_t& begin, size_t end);
  void look_up(size_t block, Selected& selected) const;

  const CodedRows* rows_ = nullptr;
  std::span<const float> query_;
  Measure measure_ = Measure::kDot;
  const ItemRows* items_ = nullptr;
  TopK* top_ = nullptr;
  Selected* selected_ = nullptr;  ///< By block; null unless a filter leaves most items out.

  Quantizer coded_;
  compute::CodeScan scan_{};
  double sure_reach_ = 0;
  double slack_ = 0;
  size_t distance_ = 0;
  std::array<data::Row, 3 * compute::kBlockVectors> found_{};
  size_t found_count_ = 0;
};

}  // namespace recsys::index
