#include "models/youtube/tower.hpp"

#include <fmt/core.h>

#include "compute/vectors.hpp"
#include "models/bags.hpp"
#include "nn/products.hpp"
#include "nn/regularizers.hpp"

namespace recsys::models {
namespace {

constexpr float kSpread = 0.1F;
/// The age, its square and its root, and zeros to fill a register.
constexpr size_t kAgeColumns = compute::kLanes;

}  // namespace

CandidateTower::CandidateTower(nn::Source source, const Shape& shape)
    : dropout_(static_cast<float>(shape.options.real("dropout"))) {
  const Reading& reading = shape.reading;
  const size_t factors = compute::round_up(shape.options.integer("factors"), compute::kLanes);
  const auto depth = static_cast<size_t>(shape.options.integer("layers"));
  const size_t widest = factors << depth;
  table = source({"item.vectors", reading.items.size(), factors, kSpread / 2, factors - 1});

  const auto add_slot = [&](const char* name, std::span<const Row> Moment::* rows, const nn::Parameter& embeddings) {
    slots_.push_back({rows, embeddings, nn::balanced(source, name, factors, widest)});
  };
  const nn::Parameter items = source({"item.inputs", reading.items.size(), factors, kSpread});
  add_slot("first.watches", &Moment::watches, items);
  add_slot("first.last", &Moment::last, items);
  if (reading.tokens.size() > 0) {
    const nn::Parameter tokens = source({"tokens.inputs", reading.tokens.size(), factors, kSpread});
    add_slot("first.tokens", &Moment::tokens, tokens);
    add_slot("first.last_search", &Moment::last_search, tokens);
  }
  if (reading.traits.size() > 0) {
    const nn::Parameter traits = source({"traits.inputs", reading.traits.size(), factors, kSpread});
    add_slot("first.traits", &Moment::traits, traits);
    add_slot("first.context", &Moment::context, traits);
  }
  from_age_ = source({"first.age", kAgeColumns, widest, nn::balanced_spread(factors, widest)});
  first_bias_ = source({"first.bias", 1, widest});
  for (size_t width = widest; width > factors; width /= 2) {
    layers_.emplace_back(source, fmt::format("layer{}", layers_.size()), width, width / 2);
  }
}

// The last layer is linear, where the paper's is rectified: at these widths, too many of its units would die.
nn::Tensor CandidateTower::encode(nn::Tape& tape, std::span<const Moment> moments, bool is_training) const {
  const nn::View<float> ages = tape.zeros(moments.size(), kAgeColumns);
  for (size_t i = 0; i < moments.size(); ++i) {
    const float age = moments[i].age;
    std::ranges::copy(std::array{age, age * age, std::sqrt(age)}, ages[i].begin());
  }
  nn::Tensor x = linear(tape, {ages}, tape.read(from_age_), tape.read(first_bias_));
  for (const Slot& slot : slots_) {
    const nn::Lists lists = means_of(tape, moments.size(), [&](size_t i) { return moments[i].*slot.rows; });
    if (lists.all_rows().empty()) continue;
    nn::Tensor mean = sum_rows(tape, slot.embeddings, lists);
    if (is_training && dropout_ > 0) mean = dropout(tape, mean, dropout_);
    x = linear(tape, mean, tape.read(slot.weights), x);
  }
  for (const nn::Layer& layer : layers_) {
    x = linear(tape, activate(tape, nn::Activation::kRelu, x), layer);
  }
  return with_ones(tape, x.columns(0, x.cols() - 1), x.cols());
}

}  // namespace recsys::models
