#pragma once

#include <span>
#include <vector>

#include "models/reviews/hss_network.hpp"

namespace recsys::models {

/// The sentences that hss learns from, for each of some ratings in turn: a review's first few that are not too long.
class Lessons {
 public:
  /// Longer sentences are left out.
  static constexpr size_t kMostWords = 27;

  /// With `denoises`, a sentence weighs the share of its words that are features, and one with none is left out.
  Lessons(const ItemFeatures& features, bool denoises) : features_(features), denoises_(denoises) {}

  /// The review of the next rating is the sentences from `first` to before `end`.
  void add(const text::Sentences& sentences, size_t first, size_t end);

  /// Makes the mean weight of a word 1.
  void level_weights();

  /// Those of the examples that have any sentence, in order of falling length.
  std::span<const HssLesson> of(nn::Tape& tape, std::span<const PairRating> ratings,
                                std::span<const uint32_t> examples) const;

  const text::Sentences& sentences() const { return sentences_; }

 private:
  const ItemFeatures& features_;
  bool denoises_;
  text::Sentences sentences_;
  std::vector<float> weights_;
  std::vector<uint32_t> first_sentences_{0};
};

}  // namespace recsys::models
