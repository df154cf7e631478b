#include "nn/regularizers.hpp"

#include "compute/layers.hpp"
#include "compute/regularizers.hpp"

namespace recsys::nn {

Tensor dropout(Tape& tape, Tensor x, float rate, Tensor base) {
  if (rate == 0 && base.rows() == 0) return x;
  const auto seed = static_cast<uint32_t>(tape.random().bits());
  const View<float> value = tape.matrix(x.rows(), x.cols());
  compute::drop(x.value, rate, seed, base.value, value);
  const Tensor out = tape.variable(value);
  tape.on_backward([=] {
    if (x.has_gradient()) compute::drop(out.gradient, rate, seed, x.gradient, x.gradient);
    if (base.has_gradient()) compute::add_scaled(out.gradient, nullptr, base.gradient);
  });
  return out;
}

Tensor LayerNorm::operator()(Tape& tape, Tensor x) const {
  const Tensor gains = tape.read(gain);
  const Tensor biases = tape.read(bias);
  const compute::Normalization norm{gains.value.data, tape.matrix(x.rows(), x.cols()),
                                    tape.array<float>(x.rows()).data()};
  const View<float> value = tape.matrix(x.rows(), x.cols());
  norm.forward(x.value, biases.value.data, value);
  const Tensor out = tape.variable(value);
  tape.on_backward([=] {
    if (gains.has_gradient()) norm.backward(out.gradient, x.gradient, gains.gradient.data, biases.gradient.data);
  });
  return out;
}

}  // namespace recsys::nn
