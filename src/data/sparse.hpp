#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace recsys::data {

/// A matrix of mostly zeros, by rows. Within a row, columns keep the order in which they were given.
struct Sparse {
  size_t rows() const { return starts.size() - 1; }
  size_t size() const { return columns.size(); }
  size_t size(size_t row) const { return starts[row + 1] - starts[row]; }
  std::span<const uint32_t> columns_of(size_t row) const { return {columns.data() + starts[row], size(row)}; }
  std::span<const float> values_of(size_t row) const { return {values.data() + starts[row], size(row)}; }

  void add(uint32_t column, float value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void end_row() { starts.push_back(columns.size()); }

  /// About the largest singular value, the mean's aside, of a matrix of this shape with as many ones placed at random.
  double noise_level() const { return noise_level(rows(), cols, size()); }
  static double noise_level(double rows, double cols, double ones) {
    return std::sqrt(ones / rows) + std::sqrt(ones / cols);
  }

  /// Its rows have their columns in rising order.
  Sparse transposed() const;

  size_t cols = 0;
  std::vector<uint32_t> starts{0};
  std::vector<uint32_t> columns;
  std::vector<float> values;
};

}  // namespace recsys::data
