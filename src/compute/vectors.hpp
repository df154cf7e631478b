#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "compute/memory.hpp"

/// SIMD kernels on single vectors and on gathered rows, where a matrix product would not pay.
namespace recsys::compute {

/// The floats in the widest register. Tables whose width is a multiple of it take the fastest route.
inline constexpr size_t kLanes = 16;

float dot(std::span<const float> a, std::span<const float> b);

/// y = a x + b y
void scale_add(float a, std::span<const float> x, float b, std::span<float> y);

/// out += sum over i of weights[i] table[rows[i]]
void add_rows(View<const float> table, std::span<const uint32_t> rows, const float* weights, float* out);

/// out += sum over i of weights[i] table[i], over every row
void add_all_rows(View<const float> table, const float* weights, float* out);

/// out[i] = table[rows[i]] . x
void dot_rows(View<const float> table, std::span<const uint32_t> rows, const float* x, float* out);

/// out += sum over i of weights[i] (r . x - target) r, with r = table[rows[i]]: the gradient of a weighted least
/// squares.
void add_errors_times_rows(View<const float> table, std::span<const uint32_t> rows, const float* weights,
                           const float* x, float target, float* out);

/// The index of the first value that is at least `threshold`, or the size if there is none.
size_t find_at_least(std::span<const float> values, float threshold);

bool all_finite(std::span<const float> values);

}  // namespace recsys::compute
