#pragma once

#include <vector>

#include "models/reviews/pair_network.hpp"
#include "nn/layers.hpp"

namespace recsys::models {

struct A3ncfShape {
  /// How a mixture of topics and a learned vector become one.
  enum class Fusion { kSum, kConcatenation, kProduct };

  size_t width() const;

  uint32_t aspects;
  Fusion fusion;
  bool has_attention;
  size_t layers;
};

/// With x a side's mixture fused with its learned vector:
///
///     p = relu(x_u + W_u x_u + b_u)      q = relu(x_i + W_i x_i + b_i)
///     attention = aspects softmax(V relu(A [mixture_u, mixture_i, p, q] + a))
///     residual = w . MLP(attention p q) + c
///
/// Each W adds to its x, so that regularisation keeps axis k to topic k, and attention can be read as the topics'.
class A3ncfHead final : public PairHead {
 public:
  A3ncfHead(nn::Source source, const A3ncfShape& shape);

  /// A weight for each aspect, for each pair. Without attention, they are all the same.
  nn::Tensor attention(nn::Tape& tape, const Vectors& users, const Vectors& items) const;

  nn::Tensor residuals(nn::Tape& tape, const Vectors& users, const Vectors& items, float dropout) const override;

 private:
  struct Branch {
    Branch(nn::Source source, const std::string& name, const A3ncfShape& shape);

    nn::Parameter mixing;
    nn::Parameter of_learned;  ///< For concatenation alone.
    nn::Parameter bias;
    nn::Parameter attention_of_mixture;
    nn::Parameter attention_of_fused;
  };

  nn::Tensor fuse(nn::Tape& tape, const Branch& branch, const Vectors& vectors) const;
  nn::Tensor attend(nn::Tape& tape, nn::Tensor of_users, nn::Tensor p, nn::Tensor of_items, nn::Tensor q) const;
  nn::Tensor scale() const { return {{scale_.data(), 1, scale_.size()}}; }

  A3ncfShape shape_;
  Branch user_;
  Branch item_;
  nn::Parameter attention_bias_;
  nn::Parameter attention_output_;
  std::vector<nn::Layer> layers_;
  nn::Parameter output_;
  nn::Parameter output_bias_;
  /// One row, which is 0 in the padding. Elsewhere it makes up for the softmax.
  std::vector<float> scale_;
};

}  // namespace recsys::models
