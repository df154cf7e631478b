#include "compute/inverse.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "compute/matmul.hpp"
#include "compute/vectors.hpp"

namespace recsys::compute {
namespace {

constexpr size_t kTile = SymmetricMatrix::kTile;

size_t tile_count(size_t side) { return side * (side + 1) / 2; }

/// to = from, or its transpose, over the shape of `to`.
void copy(View<const float> from, bool transposed, View<float> to) {
  if (!transposed) {
    for (size_t row = 0; row < to.rows; ++row) std::copy_n(from[row].data(), to.cols, to[row].data());
    return;
  }
  for (size_t row = 0; row < to.rows; ++row) {
    for (size_t col = 0; col < to.cols; ++col) to[row][col] = from[col][row];
  }
}

void negate(View<float> tile) {
  const std::span<float> values(tile.data, kTile * kTile);
  scale_add(0, values, -1, values);
}

/// Replaces a positive definite tile by minus its inverse, by sweeping each pivot in turn.
void sweep_tile(View<float> tile) {
  std::array<float, kTile> pivot_row{};
  for (size_t k = 0; k < kTile; ++k) {
    std::ranges::copy(tile[k], pivot_row.begin());
    const float inverse = 1 / pivot_row[k];
    if (const bool positive = inverse > 0; !positive) {
      fail(RECSYS_DIVERGED, "regularization", "the matrix is too near to singular to invert; raise \"regularization\"");
    }
    for (size_t row = 0; row < kTile; ++row) {
      const float factor = pivot_row[row] * inverse;
      if (row == k) {
        scale_add(inverse, pivot_row, 0, tile[row]);
      } else {
        scale_add(-factor, pivot_row, 1, tile[row]);
      }
      tile[row][k] = row == k ? -inverse : factor;
    }
  }
}

}  // namespace

SymmetricMatrix::SymmetricMatrix(size_t size) : side_(ceil_div(size, kTile)), tiles_(tile_count(side_) * kTile, kTile) {
  for (size_t i = 0; i < side_ * kTile; ++i) tile(i / kTile, i / kTile)[i % kTile][i % kTile] = 1;
}

size_t SymmetricMatrix::bytes_for(size_t size) {
  const size_t side = ceil_div(size, kTile);
  return (tile_count(side) + 2 * side) * kTile * kTile * sizeof(float);
}

void SymmetricMatrix::set_row(size_t row, std::span<const float> values) {
  for (size_t col = 0; col <= row; col += kTile) {
    std::copy_n(&values[col], std::min(kTile, row + 1 - col), tile(row / kTile, col / kTile)[row % kTile].data());
  }
}

// The sweep operator, a tile at a time. With D the inverse of the pivot tile and C the rest of its column, a sweep
// turns the pivot into -D, the column into C D, and all else, A, into A - C D C'. Sweeping every pivot leaves minus the
// inverse. That takes n^3 operations, as Cholesky's route does, but all of them in products of one shape.
void SymmetricMatrix::invert(Workers& workers, FunctionRef<void(double)> progress) {
  Matrix<float> minus_cd(side_ * kTile, kTile);
  Matrix<float> c_transposed(side_ * kTile, kTile);
  const auto part = [](Matrix<float>& panel, size_t i) { return panel.view().slice(i * kTile, kTile); };

  workers.run(side_, [&](size_t i) {
    const View<float> diagonal = tile(i, i);
    for (size_t row = 0; row < kTile; ++row) {
      for (size_t col = 0; col < row; ++col) diagonal[col][row] = diagonal[row][col];
    }
    if (i == 0) sweep_tile(diagonal);
  });
  for (size_t k = 0; k < side_; ++k) {
    workers.run(side_, [&](size_t i) {
      if (i == k) return;
      const bool below = i > k;
      const View<float> stored = below ? tile(i, k) : tile(k, i);
      copy(stored, below, part(c_transposed, i));
      matmul(Operand(stored, !below), tile(k, k), part(minus_cd, i));
      copy(part(minus_cd, i), !below, stored);
      negate(stored);
    });
    // The next pivot's row goes first and sweeps that pivot, so that no thread waits for it. Then the longest rows.
    const size_t next = k + 1;
    workers.run(side_ + 1, [&](size_t task) {
      const size_t i = task == 0 ? next : side_ - task;
      if (i == k || i == side_ || (i == next && task != 0)) return;
      for (size_t j = 0; j <= i; ++j) {
        if (j != k) matmul(part(minus_cd, i), part(c_transposed, j), tile(i, j), Into::kAdd);
      }
      if (i == next) sweep_tile(tile(i, i));
    });
    progress(static_cast<double>(next) / side_);
  }
  workers.run(tile_count(side_), [&](size_t i) { negate(tiles_.view().slice(i * kTile, kTile)); });
}

void SymmetricMatrix::expand(View<float> out, Workers& workers) {
  const auto extent = [&](size_t i) { return std::min(kTile, out.rows - i * kTile); };
  workers.run(side_, [&](size_t i) {
    for (size_t j = 0; j < side_; ++j) {
      copy(j <= i ? tile(i, j) : tile(j, i), j > i, out.block(i * kTile, j * kTile, extent(i), extent(j)));
    }
  });
}

}  // namespace recsys::compute
