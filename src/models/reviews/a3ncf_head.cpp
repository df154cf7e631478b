#include "models/reviews/a3ncf_head.hpp"

#include <fmt/core.h>

#include "compute/vectors.hpp"
#include "nn/products.hpp"
#include "nn/regularizers.hpp"
#include "nn/selection.hpp"

namespace recsys::models {
namespace {

using nn::Activation;
using nn::Tensor;
using Fusion = A3ncfShape::Fusion;

nn::Parameter square(nn::Source source, const std::string& name, size_t width, float spread = 1) {
  return source({name, width, width, spread * nn::balanced_spread(width, width)});
}

}  // namespace

size_t A3ncfShape::width() const { return compute::round_up(aspects, compute::kLanes); }

A3ncfHead::Branch::Branch(nn::Source source, const std::string& name, const A3ncfShape& shape)
    : mixing(square(source, name + ".mixing", shape.width(), 0.1F)),
      // A narrow layer that starts at zero loses half of its units at once.
      bias(source({.name = name + ".bias", .rows = 1, .cols = shape.width(), .mean = 0.1F})) {
  if (shape.fusion == Fusion::kConcatenation) of_learned = square(source, name + ".of_learned", shape.width());
  if (!shape.has_attention) return;
  attention_of_mixture = square(source, name + ".attention_of_mixture", shape.width());
  attention_of_fused = square(source, name + ".attention_of_fused", shape.width());
}

A3ncfHead::A3ncfHead(nn::Source source, const A3ncfShape& shape)
    : shape_(shape),
      user_(source, "user_side", shape),
      item_(source, "item_side", shape),
      output_(source({"output.weights", 1, shape.width(), nn::balanced_spread(shape.width(), 1)})),
      output_bias_(source({"output.bias", 1, 1})),
      scale_(shape.width()) {
  std::fill_n(scale_.begin(), shape.aspects, shape.has_attention ? static_cast<float>(shape.aspects) : 1);
  if (shape.has_attention) {
    attention_bias_ = source({"attention.bias", 1, shape.width()});
    attention_output_ = square(source, "attention.output", shape.width(), 0.1F);
  }
  for (size_t i = 0; i < shape.layers; ++i) {
    layers_.emplace_back(source, fmt::format("layer{}", i), shape.width(), shape.width());
  }
}

Tensor A3ncfHead::fuse(nn::Tape& tape, const Branch& branch, const Vectors& vectors) const {
  const auto [learned, mixture] = vectors;
  // The product is with 1 + learned, so that it too starts from the mixture.
  const Tensor fused = shape_.fusion == Fusion::kSum ? add(tape, learned, mixture)
                       : shape_.fusion == Fusion::kProduct
                           ? add(tape, multiply(tape, learned, mixture), mixture)
                           : linear(tape, learned, tape.read(branch.of_learned), mixture);
  const Tensor mixed = shape_.fusion == Fusion::kConcatenation ? mixture : fused;
  return activate(tape, Activation::kRelu, linear(tape, mixed, tape.read(branch.mixing), fused),
                  tape.read(branch.bias));
}

Tensor A3ncfHead::attend(nn::Tape& tape, Tensor of_users, Tensor p, Tensor of_items, Tensor q) const {
  Tensor sum = linear(tape, of_users, tape.read(user_.attention_of_mixture), tape.read(attention_bias_));
  sum = linear(tape, p, tape.read(user_.attention_of_fused), sum);
  sum = linear(tape, of_items, tape.read(item_.attention_of_mixture), sum);
  sum = linear(tape, q, tape.read(item_.attention_of_fused), sum);
  const Tensor scores = linear(tape, activate(tape, Activation::kRelu, sum), tape.read(attention_output_));
  return softmax(tape, scores, {&shape_.aspects, 1});
}

Tensor A3ncfHead::attention(nn::Tape& tape, const Vectors& users, const Vectors& items) const {
  if (!shape_.has_attention) return scale();
  return attend(tape, users.given, fuse(tape, user_, users), items.given, fuse(tape, item_, items));
}

Tensor A3ncfHead::residuals(nn::Tape& tape, const Vectors& users, const Vectors& items, float dropout) const {
  const Tensor p = fuse(tape, user_, users);
  const Tensor q = fuse(tape, item_, items);
  Tensor hidden = multiply(tape, q, multiply(tape, p, scale()));
  if (shape_.has_attention) hidden = multiply(tape, hidden, attend(tape, users.given, p, items.given, q));
  for (const nn::Layer& layer : layers_) {
    hidden = activate(tape, Activation::kRelu, linear(tape, hidden, tape.read(layer.weights)), tape.read(layer.bias));
    hidden = nn::dropout(tape, hidden, dropout);
  }
  return dots(tape, hidden, tape.read(output_), tape.read(output_bias_));
}

}  // namespace recsys::models
