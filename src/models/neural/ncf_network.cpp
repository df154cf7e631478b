#include "models/neural/ncf_network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compute/products.hpp"
#include "compute/vectors.hpp"

namespace recsys::models {
namespace {

using nn::Activation;
using nn::Tensor;

constexpr float kVectorSpread = 0.01F;

}  // namespace

NcfHead::NcfHead(nn::Source source, const NcfShape& shape) : shape_(shape), bias_(source({"output.bias", 1, 1})) {
  // GMF starts as a plain dot product. Were these weights regularised too, sparse data would lose most of its factors.
  if (shape.has_gmf) gmf_output_ = source({.name = "output.gmf", .rows = 1, .cols = shape.factors, .mean = 1});
  if (shape.layers == 0) return;
  const size_t width = shape.mlp_width();
  item_weights_ = nn::balanced(source, "layer0.item_weights", width, width);
  layers_.emplace_back(source, "layer0", width, width);
  for (size_t i = 1; i < shape.layers; ++i) {
    layers_.emplace_back(source, fmt::format("layer{}", i), width >> (i - 1), width >> i);
  }
  mlp_output_ = source({"output.mlp", 1, shape.factors, nn::balanced_spread(shape.factors, 1)});
}

Tensor NcfHead::logits(nn::Tape& tape, Tensor users, Tensor items) const {
  Tensor sum = tape.read(bias_);
  if (shape_.has_gmf) sum = dots(tape, items.columns(0, shape_.factors), gmf_queries(tape, users), sum);
  if (layers_.empty()) return sum;
  const auto mlp_part = [&](Tensor vectors) { return vectors.columns(shape_.gmf_width(), shape_.mlp_width()); };
  const Tensor from_user = layers_[0](tape, Activation::kIdentity, mlp_part(users));
  Tensor hidden = item_weights_.value.rows == 0
                      ? activate(tape, Activation::kRelu, mlp_part(items), from_user)
                      : dense(tape, Activation::kRelu, mlp_part(items), tape.read(item_weights_), from_user);
  for (const nn::Layer& layer : std::span(layers_).subspan(1)) hidden = layer(tape, Activation::kRelu, hidden);
  return dots(tape, hidden, tape.read(mlp_output_), sum);
}

compute::Matrix<float> NcfHead::absorb(compute::View<const float> items, compute::Workers& workers) {
  const auto weights = compute::Factor::columns(std::exchange(item_weights_, {}).value);
  compute::Matrix<float> absorbed(items.rows, items.cols);
  workers.run_ranges(items.rows, 256, [&](size_t begin, size_t end) {
    const auto mlp_part = [&](auto table) {
      return table.block(begin, shape_.gmf_width(), end - begin, shape_.mlp_width());
    };
    compute::gather(items.slice(begin, end - begin), nullptr, absorbed.view().slice(begin, end - begin));
    multiply(compute::Factor::rows(mlp_part(items)), weights, mlp_part(absorbed.view()));
  });
  return absorbed;
}

NcfNetwork::NcfNetwork(nn::Source source, const NcfShape& shape)
    : users(source({"user.vectors", shape.users, shape.width(), kVectorSpread})),
      items(source({"item.vectors", shape.items, shape.width(), kVectorSpread})),
      head(source, shape) {}

void join(nn::Parameters& gmf, nn::Parameters& mlp, nn::Parameters& neumf) {
  for (auto& [declared, value] : neumf) {
    std::ranges::fill(value.flat(), 0.0F);
    const float share = declared.name.starts_with("output.") ? 0.5F : 1;
    for (nn::Parameters* half : {&gmf, &mlp}) {
      for (const auto& part : *half) {
        if (part.declared.name != declared.name) continue;
        // In the tables of vectors, GMF's columns come first and the MLP's last.
        const size_t first = half == &gmf ? 0 : value.cols() - part.value.cols();
        for (size_t row = 0; row < value.rows(); ++row) {
          compute::scale_add(share, part.value[row], 1, value[row].subspan(first));
        }
      }
    }
  }
}

}  // namespace recsys::models
