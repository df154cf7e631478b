#pragma once

#include <vector>

#include "models/sequences/network.hpp"
#include "nn/layers.hpp"
#include "nn/regularizers.hpp"

namespace recsys::models {

/// A GRU (Hidasi et al. 2016; Hidasi and Karatzoglou 2018). The table's last column holds the items' biases.
class Gru4Rec : public SequenceNetwork {
 public:
  Gru4Rec(nn::Source source, const Blueprint& blueprint);
  nn::Tensor encode(Pass& pass) const override;

 private:
  float input_dropout_;
  float dropout_;
  bool sums_inputs_;
  nn::Parameter inputs_;
  nn::Parameter to_gates_;  ///< Empty where a row of `inputs_` is what its item adds to the gates.
  nn::Parameter bias_;
  nn::Parameter recurrent_;
};

/// A GRU whose last state is the global encoder, attention over all its states as the local one, and a bilinear decoder
/// (Li et al. 2017).
class Narm : public SequenceNetwork {
 public:
  Narm(nn::Source source, const Blueprint& blueprint);
  nn::Tensor encode(Pass& pass) const override;

 private:
  size_t length_;
  float input_dropout_;
  float dropout_;
  nn::Layer to_gates_;
  nn::Parameter recurrent_;
  nn::Parameter to_attention_;  ///< A state's query, and then its key.
  nn::Parameter attention_;
  nn::Parameter from_local_;
  nn::Parameter from_global_;
};

/// Causal self-attention (Kang and McAuley 2018), normalised before each layer.
class SasRec : public SequenceNetwork {
 public:
  SasRec(nn::Source source, const Blueprint& blueprint);
  nn::Tensor encode(Pass& pass) const override;

 private:
  struct Block {
    Block(nn::Source source, const std::string& name, size_t width);

    nn::LayerNorm before_attention;
    nn::Layer to_attention;  ///< A step's query, key and value.
    nn::Parameter from_attention;
    nn::LayerNorm before_inner;
    nn::Layer to_inner;
    nn::Layer from_inner;
  };

  nn::Tensor embed(const Pass& pass) const;
  nn::Tensor add_attention(Pass& pass, const Block& block, nn::Tensor x) const;

  size_t heads_;
  float dropout_;
  nn::Parameter positions_;
  std::vector<Block> blocks_;
  nn::LayerNorm last_norm_;
};

}  // namespace recsys::models
