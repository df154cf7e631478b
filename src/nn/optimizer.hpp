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
  Optimizer(Parameters& parameters, Method method, float rate, float decay);

  /// Adds the tapes' gradients up in their order, and uses them up.
  void step(std::span<Tape> tapes, compute::Workers& workers);

 private:
  struct State {
    Matrix<float> memory;
    std::vector<uint32_t> last_steps;  ///< By row; empty without decay.
  };
  /// Some of the rows of one parameter that one tape touched.
  struct Piece {
    size_t parameter;
    size_t tape;
    std::span<const uint32_t> rows;
  };

  void update(const Piece& piece, std::span<Tape> tapes);

  Parameters& parameters_;
  compute::Descent descent_;
  float decay_;
  std::vector<State> states_;
  std::vector<Piece> pieces_;
};

}  // namespace recsys::nn
