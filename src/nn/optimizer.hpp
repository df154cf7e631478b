#pragma once

#include <span>
#include <vector>

#include "compute/descent.hpp"
#include "compute/workers.hpp"
#include "nn/tape.hpp"

namespace recsys::nn {

using compute::Method;

/// Moves parameters against the gradients on some tapes. It is lazy: a row that no tape touched stays as it is, and
/// catches up on its regularisation when it is next touched.
class Optimizer {
 public:
  /// Each step's loss is taken to include `decay` / 2 times the squares of all weights but biases.
  Optimizer(Parameters& parameters, Method method, float rate, float decay, compute::Damping damping = {});

  /// Adds the tapes' gradients up in their order, and uses them up.
  void step(std::span<Tape> tapes, compute::Workers& workers);

 private:
  /// When a row was last touched, and its place among the rows that its thread updated then.
  struct Visit {
    uint32_t step;
    uint32_t place;
  };
  struct State {
    Matrix<float> memory;
    Matrix<Visit> visits;
    float decay;
  };

  void update(size_t parameter, size_t part, std::span<Tape> tapes);

  Parameters& parameters_;
  compute::Descent descent_;
  std::vector<State> states_;
};

}  // namespace recsys::nn
