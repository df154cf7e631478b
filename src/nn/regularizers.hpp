#pragma once

#include <string>

#include "nn/tape.hpp"

namespace recsys::nn {

/// x, with each element zeroed at the chance `rate` and the others scaled up to keep the mean, plus `base` if given.
Tensor dropout(Tape& tape, Tensor x, float rate, Tensor base = {});

/// Layer normalisation, of a variable whose rows fill whole registers. The gain is kept as its excess over 1.
struct LayerNorm {
  LayerNorm(Source source, const std::string& name, size_t width)
      : gain(source({name + ".gain", 1, width})), bias(source({name + ".bias", 1, width})) {}

  Tensor operator()(Tape& tape, Tensor x) const;

  Parameter gain;
  Parameter bias;
};

}  // namespace recsys::nn
