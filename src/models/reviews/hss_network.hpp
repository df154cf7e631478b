#pragma once

#include <span>

#include "models/reviews/item_features.hpp"
#include "models/reviews/pair_network.hpp"
#include "nn/contest.hpp"
#include "nn/layers.hpp"

namespace recsys::models {

/// Every width is a whole number of registers.
struct HssShape {
  size_t word_width() const { return compute::round_up(units / 2, compute::kLanes); }

  size_t words;
  size_t factors;
  size_t units;
  bool has_attention;
  bool has_hierarchy;
};

/// residual = w . tanh(W [u, v, u v] + b) + c
class HssHead final : public PairHead {
 public:
  HssHead(nn::Source source, size_t factors);

  nn::Tensor residuals(nn::Tape& tape, const Vectors& users, const Vectors& items, float dropout) const override;

 private:
  nn::Layer of_user_;
  nn::Parameter of_item_;
  nn::Parameter of_product_;
  nn::Layer output_;
};

/// A review to learn from: sentences that each end in kEnd.
struct HssLesson {
  data::Row visitor;
  data::Row item;
  const uint32_t* words;
  std::span<const uint32_t> starts;  ///< In `words`: of each sentence, and then the end of the last.
  const float* weights;              ///< Of each sentence.
};

/// The two levels of GRUs that write. With u and v for the pair, and E for the table of words:
///
///     C_1 = tanh(A [u, v] + a)      C_n = GRU(the last h of sentence n - 1, C_n-1)
///     o = the item's telling features' rows of E, weighted by the softmax of w . relu(W [C_n, row] + b)
///     [to_gates, to_word] = P tanh(B [C_n, u, v, o] + d) + p
///     h_t = GRU(E[word t - 1] and to_gates, h_t-1)      P(word t) = softmax(E (O h_t + to_word + o))
///
/// The paper gives a sentence's plan to the first state alone. Given to every step, it is not forgotten by the fifth.
struct HssNetwork {
  /// What all the sentences for some pairs share.
  struct Brief {
    Brief first(size_t pairs) const;

    nn::Tensor users;
    nn::Tensor items;
    nn::Tensor features;  ///< ItemFeatures::kTelling rows for each pair, of which `counts` are real.
    nn::Tensor keys;
    std::span<const uint32_t> counts;
  };
  struct Plan {
    nn::Tensor to_gates;
    nn::Tensor to_word;
  };

  HssNetwork(nn::Source source, const HssShape& shape);

  Brief brief(nn::Tape& tape, nn::Tensor users, nn::Tensor items, std::span<const data::Row> item_rows,
              const ItemFeatures& features) const;
  nn::Tensor first_context(nn::Tape& tape, const Brief& brief) const;
  nn::Tensor next_context(nn::Tape& tape, nn::Tensor context, nn::Tensor last_states) const;
  Plan plan(nn::Tape& tape, const Brief& brief, nn::Tensor context) const;

  /// Adds minus the weighted log of the chance of each word, given those before it, among `rivals`. The lessons are in
  /// order of falling length, and there is at least one.
  void add_loss(nn::Tape& tape, const PairNetwork& pairs, const ItemFeatures& features,
                std::span<const HssLesson> lessons, nn::Rivals rivals, float dropout) const;

  HssShape shape;
  nn::Parameter words;
  nn::Parameter word_inputs;
  nn::Parameter word_recurrent;
  nn::Parameter word_output;

 private:
  /// For the sentence at `place` of each lesson. Returns the last state of each.
  nn::Tensor add_sentences(nn::Tape& tape, const Plan& plan, std::span<const HssLesson> lessons, size_t place,
                           nn::Contest& contest, float dropout) const;

  nn::Layer context_of_user_;
  nn::Parameter context_of_item_;
  nn::Parameter context_inputs_;
  nn::Parameter context_bias_;
  nn::Parameter context_recurrent_;
  nn::Parameter attention_of_context_;
  nn::Parameter attention_of_feature_;
  nn::Parameter attention_bias_;
  nn::Parameter attention_output_;
  nn::Layer plan_of_context_;
  nn::Parameter plan_of_user_;
  nn::Parameter plan_of_item_;
  nn::Parameter plan_of_features_;
  nn::Layer to_gates_;
  nn::Layer to_word_;
};

}  // namespace recsys::models
