#pragma once

#include <cstdint>

#include "compute/matmul.hpp"

/// Matrix products whose shapes change from call to call, as those over sequences do. `matmul` takes a millisecond to
/// meet a new shape, and lays its operands out afresh each time; here no shape is new, and a layout can be used again.
namespace recsys::compute {

/// One side of a product: `count` vectors of `depth` words. A word is a float or, if `paired`, two Bf16.
struct Factor {
  static Factor rows(View<const float> words, bool paired = false) {
    return {words.data, words.rows, words.cols, words.stride, 1, paired};
  }
  static Factor columns(View<const float> words, bool paired = false) {
    return {words.data, words.cols, words.rows, 1, words.stride, paired};
  }

  /// The first `vectors`, cut to their first `words`.
  Factor first(size_t vectors, size_t words) const {
    return {data, vectors, words, vector_stride, word_stride, paired};
  }

  const float* data;
  size_t count;
  size_t depth;
  size_t vector_stride;
  size_t word_stride;
  bool paired;
};

/// out[i][j] = left's vector i . right's vector j. The right side is `columns`, and pairs need `has_bf16`. It is
/// fastest where `out` has a multiple of kLanes columns.
void multiply(const Factor& left, const Factor& right, View<float> out, Into into = Into::kOverwrite);

/// Rounds rows 2i and 2i + 1 of the `count` rows table[rows[...]] into the pairs of out[i]. Null `rows` are 0, 1, 2...
void pair_rows(View<const float> table, const uint32_t* rows, size_t count, View<float> out);

/// Copies the vectors into the first columns of `out`, and zeros into the others.
void copy_to_columns(const Factor& vectors, View<float> out);

}  // namespace recsys::compute
