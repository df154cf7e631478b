#pragma once

#include "base/function_ref.hpp"
#include "base/random.hpp"
#include "index/exact_search.hpp"

namespace recsys::index {

/// A table's rows, divided by their directions. A direction is a row over its length.
struct Cells {
  /// This cell holds the longest rows, wherever they point.
  static constexpr uint32_t kHead = 0;
  static constexpr size_t kMost = 4096;

  compute::Matrix<uint32_t> of_row;
  /// A column for each cell: the mean of its directions, and then their standard deviation about it along one axis.
  compute::Matrix<float> shapes;
};

/// By spherical k-means, of a table that is not empty. `progress` hears the fraction that is done, on the calling
/// thread.
Cells divide(const ExactSearch& exact, Random random, compute::Workers& workers, FunctionRef<void(double)> progress);

}  // namespace recsys::index
