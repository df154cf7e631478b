#pragma once

#include <cstdint>
#include <span>

#include "compute/matmul.hpp"
#include "compute/memory.hpp"

/// SIMD kernels for what a network does between its matrix products.
///
/// Rows broadcast by groups: where one matrix has n times fewer rows than another, each of its rows stands for n
/// consecutive rows of the other. One row is thus a bias, and a row for each user serves all of that user's items.
namespace recsys::compute {

enum class Activation { kIdentity, kSigmoid, kTanh, kRelu };

/// out = f(x + bias). `bias` may have no rows, and `out` may be `x`.
void activate(Activation f, View<const float> x, View<const float> bias, View<float> out);

inline void sigmoid(std::span<float> values) {
  const View<float> row{values.data(), 1, values.size()};
  activate(Activation::kSigmoid, row, {}, row);
}

/// Multiplies `gradient` by the slope that f had where it gave `out`.
void times_slope(Activation f, View<const float> out, View<float> gradient);

/// out += a * b, element by element.
void add_products(View<const float> a, View<const float> b, View<float> out);

/// out[r] += weights[r] x[r]. Null weights are ones.
void add_scaled(View<const float> x, const float* weights, View<float> out);

/// table[rows[i]] += weights[i] x[i]. Null weights are ones.
void scatter_add(View<const float> x, const float* weights, std::span<const uint32_t> rows, View<float> table);

/// out[r] = x[r] . y[r], for each row of `x`.
void dot_each(View<const float> x, View<const float> y, float* out);

/// out[i] = table[rows[i]], or table[i] with null `rows`. The second rounds to nearest.
void gather(View<const float> table, const uint32_t* rows, View<float> out);
void gather(View<const float> table, const uint32_t* rows, View<Bf16> out);

}  // namespace recsys::compute
