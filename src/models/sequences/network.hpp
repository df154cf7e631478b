#pragma once

#include <span>

#include "base/options.hpp"
#include "data/row_map.hpp"
#include "nn/packing.hpp"
#include "nn/tape.hpp"

namespace recsys::models {

/// What a network is built from.
struct Blueprint {
  /// A whole-number option, rounded up to fill registers: the extra units would cost the same if they were left out.
  size_t width(std::string_view name = "factors") const;
  float real(std::string_view name) const { return static_cast<float>(options.real(name)); }
  /// The most steps in a sequence.
  size_t length() const { return options.integer("length"); }

  const Options& options;
  size_t items;
};

/// One way through a network. It is over whole sequences, unless there is a `state`: it is then one more step of each.
/// Training and serving thus run the same code.
struct Pass {
  /// In training, as nn::dropout; otherwise nothing is dropped.
  nn::Tensor dropout(nn::Tensor x, float rate, nn::Tensor base = {}) const;

  /// Each takes its own part of the state, so a network calls them in the same order every time. The first yields what
  /// nn/recurrent.hpp carries. The second keeps a live sequence's new row, and returns it below those of its past.
  nn::View<float> carried(size_t cols);
  nn::Tensor with_past(nn::Tensor step, size_t length);

  nn::Tape& tape;
  nn::Packing packing;
  std::span<const data::Row> items;
  bool is_training = false;
  nn::View<float> state;  ///< A row for each sequence, of zeros before its first step.
  size_t past = 0;        ///< The steps that a live sequence has taken.
};

/// From each step of a sequence, and those before it, to a vector. That times a row of `table` is the item's score.
class SequenceNetwork {
 public:
  virtual ~SequenceNetwork() = default;

  virtual nn::Tensor encode(Pass& pass) const = 0;

  nn::Parameter table;
  size_t carried_size = 0;  ///< The floats of a state that `carried` takes.
  size_t kept_size = 0;     ///< Those that `with_past` takes, for each step.
  size_t pass_size = 0;     ///< About the floats that a step takes on the tape.
};

}  // namespace recsys::models
