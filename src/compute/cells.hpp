#pragma once

#include <cstddef>

/// The gates of recurrent cells, each fused into one SIMD kernel for either direction.
namespace recsys::compute {

/// One step of one sequence. Its arrays are made of runs of `units` floats: one for each gate, or each part of a state.
struct CellStep {
  size_t units;
  const float* input;  ///< What the input adds to each gate.
  /// What the hidden state adds to each gate. `forward` leaves here what `backward` needs, and that leaves the
  /// gradient.
  float* gates;
  const float* before;
  float* after;
};

/// The gradients of the arrays of a step. The first is given, and the others are added to.
struct CellGradients {
  const float* after;
  float* input;
  float* before;
};

struct Cell {
  size_t gates;
  size_t state_parts;  ///< The first is the hidden state, which feeds the gates and is the output.
  void (*forward)(const CellStep& step);
  void (*backward)(const CellStep& step, const CellGradients& gradients);
};

/// With x from the input and u from the hidden state h, for the gates r, z and c in turn:
///
///     r = sigmoid(x + u)    z = sigmoid(x + u)    c = tanh(x + r u)    h' = (1 - z) h + z c
///
/// The reset gate comes after the product, as in cuDNN, so a step needs only one.
extern const Cell kGru;

/// With s = x + u, for the gates i, f, g and o in turn, and the state [h, c]:
///
///     c' = sigmoid(s_f + 1) c + sigmoid(s_i) tanh(s_g)    h' = sigmoid(s_o) tanh(c')
///
/// The 1 makes an untrained cell remember.
extern const Cell kLstm;

}  // namespace recsys::compute
