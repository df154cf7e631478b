#pragma once

#include "models/time/steps.hpp"
#include "nn/tape.hpp"

namespace recsys::models {

/// The network of one side of rrn: an embedding of each step's inputs, an LSTM, and a linear map to a dynamic vector.
struct RrnNetwork {
  struct Shape {
    /// Reads "embedding", "hidden" and "dynamic_factors".
    static Shape from(const Options& options, const Encoding& encoding);

    size_t table_rows;
    size_t embedding;
    size_t hidden;
    size_t dynamic;
  };

  RrnNetwork(nn::Source source, const Shape& shape);

  /// The dynamic vector of each step of these sequences, in turn. `carried` is as in nn::recur, and is for sequences of
  /// which none is empty.
  nn::Tensor run(nn::Tape& tape, const Steps& steps, std::span<const uint32_t> sequences,
                 compute::View<float> carried = {}) const;

  struct Replay {
    std::span<const Steps::Range> buckets;
    compute::View<const float> past;   ///< By bucket.
    compute::View<const float> later;  ///< By time that was asked for.
  };

  /// The dynamic vectors of one owner, from their ratings alone. They last until this thread's next call.
  Replay replay(const Encoding& encoding, std::span<const Rating> ratings, std::span<const double> later) const;

  nn::Parameter table;
  nn::Parameter input_weights;
  nn::Parameter recurrent_weights;
  nn::Parameter output_weights;
  nn::Parameter output_bias;
};

}  // namespace recsys::models
