#include "nn/layers.hpp"

#include <cmath>

#include "compute/vectors.hpp"

namespace recsys::nn {
namespace {

using compute::Into;
using compute::Operand;

/// For out = f(sum + bias): has the gradient of `out` turned, in place, into that of the sum, and given to the bias.
void pass_activation(Tape& tape, Activation f, Tensor bias, Tensor out) {
  tape.on_backward([=] {
    compute::times_slope(f, out.value, out.gradient);
    if (bias.has_gradient()) compute::add_scaled(out.gradient, nullptr, bias.gradient);
  });
}

/// Has the gradient of `to` passed on to `from` as it is.
void pass_through(Tape& tape, Tensor from, Tensor to) {
  if (from.has_gradient()) tape.on_backward([=] { compute::add_scaled(to.gradient, nullptr, from.gradient); });
}

}  // namespace

Tensor activate(Tape& tape, Activation f, Tensor x, Tensor bias) {
  const View<float> value = tape.matrix(x.rows(), x.cols());
  compute::activate(f, x.value, bias.value, value);
  const Tensor out = tape.variable(value);
  pass_through(tape, x, out);
  pass_activation(tape, f, bias, out);
  return out;
}

Tensor multiply(Tape& tape, Tensor a, Tensor b) {
  const View<float> value = tape.zeros(a.rows(), a.cols());
  compute::add_products(a.value, b.value, value);
  const Tensor out = tape.variable(value);
  tape.on_backward([=] {
    if (a.has_gradient()) compute::add_products(out.gradient, b.value, a.gradient);
    if (b.has_gradient()) compute::add_products(out.gradient, a.value, b.gradient);
  });
  return out;
}

Tensor dots(Tape& tape, Tensor a, Tensor b, Tensor bias) {
  const View<float> value = tape.matrix(a.rows(), 1);
  compute::dot_each(a.value, b.value, value.data);
  compute::activate(Activation::kIdentity, value, bias.value, value);
  const Tensor out = tape.variable(value);
  pass_activation(tape, Activation::kIdentity, bias, out);
  tape.on_backward([=] {
    if (a.has_gradient()) compute::add_scaled(b.value, out.gradient.data, a.gradient);
    if (b.has_gradient()) compute::add_scaled(a.value, out.gradient.data, b.gradient);
  });
  return out;
}

Tensor dense(Tape& tape, Activation f, Tensor x, Tensor weights, Tensor bias) {
  const View<float> value = tape.matrix(x.rows(), weights.cols());
  const Operand left = tape.operand(x.value);
  const Operand right = tape.operand(weights.value);
  if (x.rows() == 1) {  // A query's one row: a plain loop beats a matrix product.
    std::ranges::fill(value[0], 0.0F);
    compute::add_all_rows(weights.value, x.value.data, value.data);
  } else {
    compute::matmul(left, right, value);
  }
  compute::activate(f, value, bias.value, value);
  const Tensor out = tape.variable(value);
  tape.on_backward([=, &tape] {
    const Operand gradient = tape.operand(out.gradient);
    if (x.has_gradient()) compute::matmul(gradient, transpose(right), x.gradient, Into::kAdd);
    if (weights.has_gradient()) compute::matmul(transpose(left), gradient, weights.gradient, Into::kAdd);
  });
  pass_activation(tape, f, bias, out);
  return out;
}

Tensor with_ones(Tape& tape, Tensor x, size_t cols) {
  const View<float> value = tape.zeros(x.rows(), cols);
  compute::gather(x.value, nullptr, value.block(0, 0, x.rows(), x.cols()));
  for (size_t r = 0; r < x.rows(); ++r) value[r][x.cols()] = 1;
  const Tensor out = tape.variable(value);
  pass_through(tape, x, out.columns(0, x.cols()));
  return out;
}

Tensor sample_normal(Tape& tape, Tensor mean, Tensor log_variance, float weight) {
  const View<float> value = tape.matrix(mean.rows(), mean.cols());
  const View<float> half_noise = tape.matrix(mean.rows(), mean.cols());
  double divergence = 0;
  for (size_t r = 0; r < value.rows; ++r) {
    for (size_t c = 0; c < value.cols; ++c) {
      const float centre = mean.value[r][c];
      const float deviation = std::exp(log_variance.value[r][c] / 2);
      const float noise = deviation * tape.random().normal();
      value[r][c] = centre + noise;
      half_noise[r][c] = noise / 2;
      divergence += (deviation * deviation + centre * centre - 1 - log_variance.value[r][c]) / 2;
      mean.gradient[r][c] += weight * centre;
      log_variance.gradient[r][c] += weight * (deviation * deviation - 1) / 2;
    }
  }
  tape.add_loss(weight * divergence);
  const Tensor out = tape.variable(value);
  pass_through(tape, mean, out);
  tape.on_backward([=] { compute::add_products(out.gradient, half_noise, log_variance.gradient); });
  return out;
}

}  // namespace recsys::nn
