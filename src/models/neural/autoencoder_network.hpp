#pragma once

#include <optional>
#include <span>

#include "compute/vectors.hpp"
#include "data/row_map.hpp"
#include "data/sparse.hpp"
#include "nn/layers.hpp"
#include "nn/tables.hpp"

namespace recsys::models {

/// One family covers all the autoencoders. They differ in these, and in their loss.
struct AutoencoderShape {
  /// Of a code and of a row of the decoder: the hidden units, a 1 for the decoder's bias, and zeros to fill a register.
  size_t width() const { return compute::round_up(hidden + 1, compute::kLanes); }

  size_t inputs;
  size_t hidden;
  nn::Activation activation;
  size_t latent = 0;      ///< Unless 0, a variational layer of this width lies between two hidden ones.
  size_t nodes = 0;       ///< Unless 0, each row of the data has a vector of its own that joins the hidden layer.
  bool tied = false;      ///< The decoder is the encoder's table.
  bool normalize = true;  ///< An input is divided by the root of its number of entries.
  float dropout = 0;      ///< In training, the chance that an entry is masked out.
  float noise = 0;        ///< In training, the standard deviation of what is added to every input, zeros too.
};

/// From a sparse row to its code.
class Encoder {
 public:
  Encoder(nn::Source source, const AutoencoderShape& shape);

  const AutoencoderShape& shape() const { return shape_; }
  const nn::Parameter& table() const { return table_; }

  /// The code of one row as it is. It lies on the tape.
  std::span<const float> encode(nn::Tape& tape, std::span<const data::Row> columns, std::span<const float> values,
                                nn::Tensor node = {}) const;

  /// The codes of some rows after corruption. A variational layer is sampled, and its divergence weighs `kl_weight`.
  nn::Tensor encode_noisily(nn::Tape& tape, const data::Sparse& matrix, std::span<const data::Row> rows,
                            nn::Tensor nodes, float kl_weight) const;

 private:
  float scale_of(size_t entries) const;
  nn::Tensor forward(nn::Tape& tape, const nn::Lists& inputs, nn::Tensor nodes, std::optional<float> kl_weight) const;

  AutoencoderShape shape_;
  nn::Parameter table_;
  nn::Parameter bias_;
  std::optional<nn::Layer> to_latent_;
  std::optional<nn::Layer> from_latent_;
};

/// A code times a row of the decoder is the score of that column.
struct Autoencoder {
  Autoencoder(nn::Source source, const AutoencoderShape& shape);

  /// As the encoder's, for rows of the matrix that is being learned, with their nodes.
  std::span<const float> encode(nn::Tape& tape, const data::Sparse& matrix, data::Row row) const;
  nn::Tensor encode_noisily(nn::Tape& tape, const data::Sparse& matrix, std::span<const data::Row> rows,
                            float kl_weight) const;

  Encoder encoder;
  nn::Parameter decoder;
  nn::Parameter nodes;
};

size_t entries_of(const data::Sparse& matrix, std::span<const data::Row> rows);

/// Some rows of a matrix as they are.
nn::Lists lists_of(nn::Tape& tape, const data::Sparse& matrix, std::span<const data::Row> rows);

}  // namespace recsys::models
