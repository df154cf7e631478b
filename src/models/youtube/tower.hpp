#pragma once

#include <array>
#include <vector>

#include "models/youtube/story.hpp"
#include "nn/layers.hpp"

namespace recsys::models {

/// The network of the first stage: from a moment to a vector, which times a row of `table` is that item's score.
class CandidateTower {
 public:
  struct Shape {
    const Options& options;
    const Reading& reading;
  };

  CandidateTower(nn::Source source, const Shape& shape);

  /// A row for each moment.
  nn::Tensor encode(nn::Tape& tape, std::span<const Moment> moments, bool is_training) const;

  nn::Parameter table;

 private:
  /// One part of the input, and its share of the first layer.
  struct Slot {
    std::span<const Row> Moment::* rows;
    nn::Parameter embeddings;
    nn::Parameter weights;
  };

  std::vector<Slot> slots_;
  nn::Parameter from_age_, first_bias_;
  std::vector<nn::Layer> layers_;
  float dropout_;
};

}  // namespace recsys::models
