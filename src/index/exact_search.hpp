#pragma once

#include <span>
#include <vector>

#include "compute/memory.hpp"
#include "compute/workers.hpp"
#include "index/top_k.hpp"

namespace recsys::index {

enum class Measure {
  kDot,
  kCosine,  ///< The dot product over the row's length. The query is taken as it is.
};

/// Finds the rows of a table that score highest against a query, exactly as a plain f32 scan would, while reading about
/// a quarter of the bytes. It scans 8-bit codes for an upper bound on each score, and works out the true score only
/// where that bound reaches the k-th best so far.
class ExactSearch {
 public:
  /// The table is finite, and must outlive this.
  ExactSearch(compute::View<const float> table, compute::Workers& workers);

  /// Offers to `top` every row that can get in. The query is as wide as the table.
  void search(std::span<const float> query, Measure measure, const ItemRows& items, TopK& top) const;

  float inverse_length(data::Row row) const { return inverse_lengths_[row]; }

 private:
  struct Workspace;
  struct CodedQuery;

  CodedQuery encode(std::span<const float> query, Workspace& workspace) const;
  void rescore(std::span<const data::Row> rows, std::span<const float> query, Measure measure, const ItemRows& items,
               TopK& top, std::vector<float>& scores) const;

  compute::View<const float> table_;
  size_t dims_;  ///< Padded to whole groups of codes.
  std::vector<float> inverse_lengths_;

  // By position. The longest rows come first: they raise the threshold early, and the scan can stop where even a row
  // that points along the query is too short to reach it.
  std::vector<data::Row> rows_;
  std::vector<float> lengths_;
  compute::Matrix<uint8_t> codes_;
  compute::Matrix<float> dot_scales_;
  compute::Matrix<float> cosine_scales_;

  // The largest over all rows, in units of a row's own scale.
  double longest_code_ = 0;
  double longest_error_ = 0;
};

}  // namespace recsys::index
