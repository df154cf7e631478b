#pragma once

#include <cstdint>

#include "compute/memory.hpp"

/// SIMD kernels for causal attention. Scores have a row for each query and a column for each key, padded to whole
/// registers. The queries are the last steps of the keys' sequence, and each sees the keys up to its own.
namespace recsys::compute {

/// Replaces each row by the softmax of `scale` times the scores that it sees, and zeros. With `favours_recent`, a key
/// from n steps before the query counts 1 / (n + 1) times.
void causal_softmax(View<float> scores, size_t keys, float scale, bool favours_recent);

/// Replaces each row by the softmax of its first scores, and zeros. `counts` is a column of how many.
void partial_softmax(View<float> scores, View<const uint32_t> counts);

/// Turns the gradient of the `shares` that either of those gave into that of the scores.
void pass_softmax(View<const float> shares, float scale, View<float> gradient);

/// The arguments of scores[q][k] = weights . sigmoid(queries[q] + keys[k]), or their gradients. Rows fill whole
/// registers.
template <class T>
struct Additive {
  View<T> queries;
  View<T> keys;
  T* weights;
};

void additive_scores(const Additive<const float>& values, View<float> scores);
void pass_additive_scores(const Additive<const float>& values, View<const float> gradient, const Additive<float>& sums);

}  // namespace recsys::compute
