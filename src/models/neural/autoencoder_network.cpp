#include "models/neural/autoencoder_network.hpp"

#include <cmath>
#include <numeric>

namespace recsys::models {
namespace {

using data::Row;
using nn::Tape;
using nn::Tensor;

/// Noise on every input would make the input dense. Noise on this many at random, scaled up, has the same covariance.
constexpr size_t kNoisyInputs = 64;
/// Users who are folded in have no node, so the network learns to do without one this often.
constexpr float kNodeDropout = 0.5F;

nn::Declaration table_named(const char* name, const AutoencoderShape& shape) {
  return {name, shape.inputs, shape.width(), nn::balanced_spread(shape.inputs, shape.hidden), shape.hidden};
}

}  // namespace

Encoder::Encoder(nn::Source source, const AutoencoderShape& shape)
    : shape_(shape),
      table_(source(table_named("encoder.table", shape))),
      bias_(source({"encoder.bias", 1, shape.hidden})) {
  if (shape.latent == 0) return;
  to_latent_.emplace(source, "to_latent", shape.hidden, 2 * shape.latent);
  from_latent_.emplace(source, "from_latent", shape.latent, shape.hidden);
}

float Encoder::scale_of(size_t entries) const {
  if (shape_.dropout == 1) return 0;  // Training never saw an input.
  return shape_.normalize ? 1 / std::sqrt(static_cast<float>(entries)) : 1;
}

std::span<const float> Encoder::encode(Tape& tape, std::span<const Row> columns, std::span<const float> values,
                                       Tensor node) const {
  nn::Lists input(tape, 1, columns.size());
  const float scale = scale_of(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) input.add(columns[i], scale * values[i]);
  input.end_list();
  return forward(tape, input, node, std::nullopt).value[0];
}

Tensor Encoder::encode_noisily(Tape& tape, const data::Sparse& matrix, std::span<const Row> rows, Tensor nodes,
                               float kl_weight) const {
  const size_t noisy = shape_.noise > 0 ? kNoisyInputs : 0;
  const float noise = shape_.noise * std::sqrt(static_cast<float>(shape_.inputs) / kNoisyInputs);
  const float survivor = shape_.dropout < 1 ? 1 / (1 - shape_.dropout) : 0;
  Random& random = tape.random();
  nn::Lists inputs(tape, rows.size(), entries_of(matrix, rows) + noisy * rows.size());
  for (const Row row : rows) {
    const float scale = scale_of(matrix.size(row));
    for (uint32_t entry = matrix.starts[row]; entry < matrix.starts[row + 1]; ++entry) {
      inputs.add(matrix.columns[entry], scale * survivor * matrix.values[entry], random.uniform() >= shape_.dropout);
    }
    for (size_t i = 0; i < noisy; ++i) {
      const Row column = random.below(shape_.inputs);
      inputs.add(column, scale * noise * random.normal());
    }
    inputs.end_list();
  }
  return forward(tape, inputs, nodes, kl_weight);
}

Tensor Encoder::forward(Tape& tape, const nn::Lists& inputs, Tensor nodes, std::optional<float> kl_weight) const {
  Tensor sum = sum_rows(tape, table_, inputs).columns(0, shape_.hidden);
  if (nodes.rows() != 0) sum = add(tape, sum, nodes);
  Tensor hidden = activate(tape, shape_.activation, sum, tape.read(bias_));
  if (to_latent_) {
    const Tensor both = (*to_latent_)(tape, nn::Activation::kIdentity, hidden);
    Tensor latent = both.columns(0, shape_.latent);
    if (kl_weight) latent = sample_normal(tape, latent, both.columns(shape_.latent, shape_.latent), *kl_weight);
    hidden = (*from_latent_)(tape, shape_.activation, latent);
  }
  return with_ones(tape, hidden, shape_.width());
}

Autoencoder::Autoencoder(nn::Source source, const AutoencoderShape& shape)
    : encoder(source, shape),
      decoder(shape.tied ? encoder.table() : source(table_named("decoder", shape))),
      nodes(shape.nodes != 0 ? source({"nodes", shape.nodes, shape.hidden, 0.01F}) : nn::Parameter()) {}

std::span<const float> Autoencoder::encode(Tape& tape, const data::Sparse& matrix, Row row) const {
  const Tensor node = nodes.value.rows != 0 ? Tensor{nodes.value.slice(row, 1)} : Tensor();
  return encoder.encode(tape, matrix.columns_of(row), matrix.values_of(row), node);
}

Tensor Autoencoder::encode_noisily(Tape& tape, const data::Sparse& matrix, std::span<const Row> rows,
                                   float kl_weight) const {
  if (nodes.value.rows == 0) return encoder.encode_noisily(tape, matrix, rows, {}, kl_weight);
  nn::Lists own(tape, rows.size(), rows.size());
  for (const Row row : rows) {
    own.add(row, 1, encoder.shape().dropout == 1 || tape.random().uniform() >= kNodeDropout);
    own.end_list();
  }
  return encoder.encode_noisily(tape, matrix, rows, sum_rows(tape, nodes, own), kl_weight);
}

size_t entries_of(const data::Sparse& matrix, std::span<const Row> rows) {
  return std::transform_reduce(rows.begin(), rows.end(), size_t{0}, std::plus(),
                               [&](Row row) { return matrix.size(row); });
}

nn::Lists lists_of(Tape& tape, const data::Sparse& matrix, std::span<const Row> rows) {
  nn::Lists lists(tape, rows.size(), entries_of(matrix, rows));
  for (const Row row : rows) {
    for (uint32_t entry = matrix.starts[row]; entry < matrix.starts[row + 1]; ++entry) {
      lists.add(matrix.columns[entry], matrix.values[entry]);
    }
    lists.end_list();
  }
  return lists;
}

}  // namespace recsys::models
