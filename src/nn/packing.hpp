#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace recsys::nn {

/// Sequences that lie end to end in the rows of a tensor, a row for each step, with no padding. None is empty.
struct Packing {
  size_t sequences() const { return starts.size() - 1; }
  size_t rows() const { return starts.back(); }
  size_t length(size_t sequence) const { return starts[sequence + 1] - starts[sequence]; }

  /// The first row of each, from 0, and then the number of rows. It must last until the backward pass.
  std::span<const uint32_t> starts;
};

}  // namespace recsys::nn
