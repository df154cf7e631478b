#pragma once

#include <cfloat>
#include <span>
#include <vector>

#include "base/stamp.hpp"
#include "compute/code_scan.hpp"
#include "compute/memory.hpp"
#include "compute/workers.hpp"
#include "data/row_map.hpp"

namespace recsys::index {

/// Vectors and their lengths, which belong to someone else.
struct Table {
  float inverse_length(data::Row row) const { return lengths[row] >= FLT_MIN ? 1 / lengths[row] : 0; }

  /// Asks for the start of a row: the CPU follows a long one by itself.
  void prefetch(data::Row row) const {
    for (size_t col = 0; col < std::min<size_t>(vectors.cols, 128); col += 16) __builtin_prefetch(&vectors[row][col]);
  }

  compute::View<const float> vectors;
  std::span<const float> lengths;
};

/// Rows of a table as 8-bit codes, in a chosen order, for a `Scan` to read.
class CodedRows {
 public:
  /// `rows` has the row at each position. kNoRow leaves a gap, which must last to the end of its block.
  CodedRows(const Table& table, std::vector<data::Row> rows, compute::Workers& workers);

  const Table& table() const { return table_; }
  std::span<const data::Row> rows() const { return rows_; }
  size_t dims() const { return codes_.cols(); }  ///< Padded to whole groups of codes.
  const uint8_t* block(size_t number) const { return codes_[number * compute::kBlockVectors].data(); }

 private:
  friend class Scan;

  Table table_;
  Stamp stamp_ = new_stamp();

  // By position.
  std::vector<data::Row> rows_;
  compute::Matrix<uint8_t> codes_;
  compute::Matrix<float> dot_scales_;
  compute::Matrix<float> cosine_scales_;

  std::vector<float> block_lengths_;  ///< Of the first row of each block.

  // The largest over all rows, in units of a row's own scale.
  double longest_code_ = 0;
  double longest_error_ = 0;

  float greatest_inverse_length_ = 0;
};

}  // namespace recsys::index
