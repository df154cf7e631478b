#pragma once

#include "base/function_ref.hpp"
#include "compute/memory.hpp"
#include "compute/workers.hpp"

namespace recsys::compute {

/// A symmetric matrix, kept as the square tiles on and below its diagonal. Its size is padded to whole tiles.
class SymmetricMatrix {
 public:
  static constexpr size_t kTile = 192;

  /// The identity.
  explicit SymmetricMatrix(size_t size);

  static size_t bytes_for(size_t size);

  /// Sets a row from its values up to and including the diagonal. Different rows may be set at the same time.
  void set_row(size_t row, std::span<const float> values);

  /// Replaces a positive definite matrix by its inverse. `progress` hears the fraction done, on the calling thread.
  void invert(Workers& workers, FunctionRef<void(double)> progress);

  /// Writes out both halves. `out` has at least as many columns as rows.
  void expand(View<float> out, Workers& workers);

 private:
  View<float> tile(size_t row, size_t col) { return tiles_.view().slice((row * (row + 1) / 2 + col) * kTile, kTile); }

  size_t side_;  ///< In tiles.
  Matrix<float> tiles_;
};

}  // namespace recsys::compute
