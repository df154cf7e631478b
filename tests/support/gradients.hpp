#pragma once

#include <functional>

#include "nn/tape.hpp"

namespace recsys::test {

/// Parameters for checking gradients. Biases are random too, and all weights are large, so that no term can hide.
struct RandomParameters {
  nn::Parameter operator()(const nn::Declaration& declared) const {
    return all.add({declared.name, declared.rows, declared.cols, 0.5F}, random);
  }
  nn::Parameter add(size_t rows, size_t cols) const { return (*this)({"", rows, cols}); }

  mutable nn::Parameters all;
  mutable Random random{1};
};

using AddLoss = std::function<void(nn::Tape&)>;

/// Checks the tape's gradient of a loss against central differences, at a sample of the weights of each parameter.
/// Every pass gets the same random numbers. Each parameter must matter to the loss.
void check_gradients(nn::Parameters& parameters, const AddLoss& add_loss);

}  // namespace recsys::test
