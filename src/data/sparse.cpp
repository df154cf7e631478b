#include "data/sparse.hpp"

#include <numeric>

namespace recsys::data {

Sparse Sparse::transposed() const {
  Sparse turned{rows(), std::vector<uint32_t>(cols + 1), std::vector<uint32_t>(size()), std::vector<float>(size())};
  for (const uint32_t column : columns) ++turned.starts[column + 1];
  std::partial_sum(turned.starts.begin(), turned.starts.end(), turned.starts.begin());
  std::vector<uint32_t> next = turned.starts;
  for (size_t row = 0; row < rows(); ++row) {
    for (uint32_t i = starts[row]; i < starts[row + 1]; ++i) {
      const uint32_t place = next[columns[i]]++;
      turned.columns[place] = row;
      turned.values[place] = values[i];
    }
  }
  return turned;
}

}  // namespace recsys::data
