#pragma once

#include <vector>

#include "models/reviews/hss_network.hpp"
#include "nn/products.hpp"

namespace recsys::models {

/// Writes with a trained network, by a beam search for each sentence. What it is given must outlive it.
///
/// No text has an unknown word, a run of words that a review has, or the same three words twice.
class HssWriter {
 public:
  struct Manner {
    size_t sentences;
    size_t beam;
    /// Each sentence names a new one of the item's telling features, and none names a feature that the item lacks.
    bool keeps_to_item;
  };

  HssWriter(const HssNetwork& network, const text::Vocabulary& vocabulary, const ItemFeatures& features,
            std::span<const uint32_t> runs, const Manner& manner);

  /// Sentences that each end in kEnd: as many as keep to the rules, which may be none.
  std::vector<uint32_t> write(nn::Tensor user, nn::Tensor item, data::Row item_row) const;

 private:
  class Search;

  const HssNetwork& network_;
  const text::Vocabulary& vocabulary_;
  const ItemFeatures& features_;
  std::span<const uint32_t> runs_;
  Manner manner_;
  nn::Tape layouts_;  ///< Holds the four below, in the precision that the CPU multiplies fastest.
  nn::Factor inputs_;
  nn::Factor recurrent_;
  nn::Factor output_;
  nn::Factor words_;
};

}  // namespace recsys::models
