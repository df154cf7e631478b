#pragma once

#include <string>

#include "compute/layers.hpp"
#include "nn/tape.hpp"

/// Operations on dense tensors. The second operand broadcasts by groups of rows, as in compute/layers.hpp.
namespace recsys::nn {

using compute::Activation;

/// f(x + bias). The bias may be left out.
Tensor activate(Tape& tape, Activation f, Tensor x, Tensor bias = {});

inline Tensor add(Tape& tape, Tensor a, Tensor b) { return activate(tape, Activation::kIdentity, a, b); }

/// Element by element.
Tensor multiply(Tape& tape, Tensor a, Tensor b);

/// One column: a[r] . b[r] + bias[r].
Tensor dots(Tape& tape, Tensor a, Tensor b, Tensor bias);

/// f(x weights + bias)
Tensor dense(Tape& tape, Activation f, Tensor x, Tensor weights, Tensor bias);

/// A dense layer with weights of its own.
struct Layer {
  Layer(Source source, const std::string& name, size_t inputs, size_t outputs)
      : weights(balanced(source, name + ".weights", inputs, outputs)), bias(source({name + ".bias", 1, outputs})) {}

  Tensor operator()(Tape& tape, Activation f, Tensor x) const {
    return dense(tape, f, x, tape.read(weights), tape.read(bias));
  }

  Parameter weights;
  Parameter bias;
};

/// `x`, a column of ones, and zeros up to `cols`. A table that is scored against this keeps its biases in that column.
Tensor with_ones(Tape& tape, Tensor x, size_t cols);

/// A draw from each of the normal distributions, whose divergence from the standard one, times `weight`, joins the
/// loss.
Tensor sample_normal(Tape& tape, Tensor mean, Tensor log_variance, float weight);

}  // namespace recsys::nn
