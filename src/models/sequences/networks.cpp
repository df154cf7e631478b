#include "models/sequences/networks.hpp"

#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "nn/attention.hpp"
#include "nn/products.hpp"
#include "nn/recurrent.hpp"
#include "nn/tables.hpp"

namespace recsys::models {
namespace {

using nn::Source;
using nn::Tape;
using nn::Tensor;

constexpr size_t kGates = 3;
constexpr float kSpread = 0.02F;  ///< Of the first values of a table.
/// Of the input "discounted-sum": what a click counts for one step later.
constexpr float kDiscount = 0.5F;

}  // namespace

Gru4Rec::Gru4Rec(Source source, const Blueprint& blueprint)
    : input_dropout_(blueprint.real("input_dropout")),
      dropout_(blueprint.real("dropout")),
      sums_inputs_(blueprint.options.choice("input") == "discounted-sum") {
  const size_t units = blueprint.width();
  const std::string& input = blueprint.options.choice("input");
  table = source({"item.vectors", blueprint.items, units, nn::balanced_spread(blueprint.items, units), units - 1});
  const bool is_embedded = input == "shared" || input == "separate";
  inputs_ =
      input == "shared" ? table : nn::balanced(source, "item.inputs", blueprint.items, units, is_embedded ? 1 : kGates);
  if (is_embedded) to_gates_ = nn::balanced(source, "gates.weights", units, units, kGates);
  bias_ = source({"gates.bias", 1, kGates * units});
  recurrent_ = nn::balanced(source, "gates.recurrent", units, units, kGates);
  carried_size = units + (sums_inputs_ ? kGates * units : 0);
  pass_size = 40 * units;
}

Tensor Gru4Rec::encode(Pass& pass) const {
  Tape& tape = pass.tape;
  const size_t units = table.value.cols;
  Tensor x = pass.dropout(look_up(tape, inputs_, pass.items), input_dropout_);
  if (sums_inputs_) x = discounted_sums(tape, pass.packing, x, kDiscount, pass.carried(x.cols()));
  x = to_gates_.value.rows != 0 ? linear(tape, x, tape.read(to_gates_), tape.read(bias_))
                                : add(tape, x, tape.read(bias_));
  const Tensor hidden = recur(tape, compute::kGru, pass.packing, x, tape.read(recurrent_), pass.carried(units));
  return with_ones(tape, pass.dropout(hidden, dropout_).columns(0, units - 1), units);
}

Narm::Narm(Source source, const Blueprint& blueprint)
    : length_(blueprint.length()),
      input_dropout_(blueprint.real("input_dropout")),
      dropout_(blueprint.real("dropout")),
      to_gates_(source, "gates", blueprint.width(), kGates * blueprint.width("units")) {
  const size_t units = blueprint.width("units");
  table = source({"item.vectors", blueprint.items, blueprint.width(), kSpread});
  recurrent_ = nn::balanced(source, "gates.recurrent", units, units, kGates);
  to_attention_ = nn::balanced(source, "attention.states", units, units, 2);
  attention_ = nn::balanced(source, "attention.weights", 1, units);
  from_local_ = nn::balanced(source, "decoder.local", units, blueprint.width());
  from_global_ = nn::balanced(source, "decoder.global", units, blueprint.width());
  carried_size = units;
  kept_size = 2 * units;
  pass_size = 32 * units + 12 * blueprint.width() + 2 * length_;
}

Tensor Narm::encode(Pass& pass) const {
  Tape& tape = pass.tape;
  const size_t units = carried_size;
  const Tensor inputs = linear(tape, pass.dropout(look_up(tape, table, pass.items), input_dropout_), to_gates_);
  const Tensor global = recur(tape, compute::kGru, pass.packing, inputs, tape.read(recurrent_), pass.carried(units));
  const Tensor both = linear(tape, global, tape.read(to_attention_));
  const nn::Attended states{both.columns(0, units), pass.with_past(both.columns(units, units), length_),
                            pass.with_past(global, length_)};
  const Tensor local = attend_by_sums(tape, pass.packing, states, tape.read(attention_));
  const Tensor from_local = linear(tape, pass.dropout(local, dropout_), tape.read(from_local_));
  return linear(tape, pass.dropout(global, dropout_), tape.read(from_global_), from_local);
}

SasRec::Block::Block(Source source, const std::string& name, size_t width)
    : before_attention(source, name + ".before_attention", width),
      to_attention(source, name + ".to_attention", width, 3 * width),
      from_attention(nn::balanced(source, name + ".from_attention", width, width)),
      before_inner(source, name + ".before_inner", width),
      to_inner(source, name + ".to_inner", width, width),
      from_inner(source, name + ".from_inner", width, width) {}

SasRec::SasRec(Source source, const Blueprint& blueprint)
    : heads_(blueprint.options.integer("heads")),
      dropout_(blueprint.real("dropout")),
      last_norm_(source, "last_norm", blueprint.width()) {
  const size_t width = blueprint.width();
  if (width % heads_ != 0)
    fail(RECSYS_INVALID_ARGUMENT, "heads", R"("heads" must divide the {} factors, and is {})", width, heads_);
  table = source({"item.vectors", blueprint.items, width, kSpread});
  positions_ = source({"positions", blueprint.length(), width, kSpread});
  for (int64_t i = 0; i < blueprint.options.integer("blocks"); ++i)
    blocks_.emplace_back(source, fmt::format("block{}", i), width);
  kept_size = 2 * width * blocks_.size();
  pass_size = (blocks_.size() + 1) * (32 * width + heads_ * (2 * blueprint.length() + 2 * width));
}

Tensor SasRec::encode(Pass& pass) const {
  Tape& tape = pass.tape;
  Tensor x = pass.dropout(embed(pass), dropout_);
  for (const Block& block : blocks_) {
    x = add_attention(pass, block, x);
    const Tensor inner =
        activate(tape, nn::Activation::kRelu, linear(tape, block.before_inner(tape, x), block.to_inner));
    x = pass.dropout(linear(tape, pass.dropout(inner, dropout_), block.from_inner), dropout_, x);
  }
  return last_norm_(tape, x);
}

Tensor SasRec::embed(const Pass& pass) const {
  Tape& tape = pass.tape;
  const std::span<uint32_t> places = tape.array<uint32_t>(pass.items.size());
  for (size_t i = 0; i < pass.packing.sequences(); ++i) {
    std::iota(places.begin() + pass.packing.starts[i], places.begin() + pass.packing.starts[i + 1], pass.past);
  }
  const nn::View<float> scale = tape.matrix(1, table.value.cols);
  std::ranges::fill(scale[0], std::sqrt(static_cast<float>(scale.cols)));
  const Tensor items = multiply(tape, look_up(tape, table, pass.items), {scale});
  return add(tape, items, look_up(tape, positions_, places));
}

Tensor SasRec::add_attention(Pass& pass, const Block& block, Tensor x) const {
  Tape& tape = pass.tape;
  const size_t width = x.cols();
  const Tensor all = linear(tape, block.before_attention(tape, x), block.to_attention);
  const Tensor seen = pass.with_past(all.columns(width, 2 * width), positions_.value.rows);
  const Tensor weights = tape.read(block.from_attention);
  // Projecting each head by its own rows of the weights is the same as projecting them side by side.
  for (size_t first = 0, size = width / heads_; first < width; first += size) {
    const nn::Attended head{all.columns(first, size), seen.columns(first, size), seen.columns(width + first, size)};
    x = linear(tape, attend_by_dots(tape, pass.packing, head), weights.slice(first, size), x);
  }
  return x;
}

}  // namespace recsys::models
