#pragma once

#include <span>
#include <vector>

#include "index/scan.hpp"

namespace recsys::index {

/// Finds the rows of a table that score highest against a query, exactly as a plain f32 scan would, while reading at
/// most about a quarter of the bytes. The longest rows come first: they raise the threshold early, and the scan can
/// stop where even a row that points along the query is too short to reach it.
class ExactSearch {
 public:
  /// The table is finite, and must outlive this.
  ExactSearch(compute::View<const float> table, compute::Workers& workers);

  /// Offers to `top` every row that can get in. The query is as wide as the table, and `items` is the same each time.
  void search(std::span<const float> query, Measure measure, const ItemRows& items, TopK& top) const;

  /// The same for several queries, which share one pass over the memory.
  void search_each(std::span<const std::span<const float>> queries, Measure measure, const ItemRows& items,
                   std::span<TopK> tops) const;

  const Table& table() const { return coded_.table(); }
  const CodedRows& longest_first() const { return coded_; }

 private:
  void score_selected(const Selection& selection, double reach, const ItemRows& items, Scan& scan) const;

  std::vector<float> lengths_;
  CodedRows coded_;
  Stamp stamp_ = new_stamp();
};

}  // namespace recsys::index
