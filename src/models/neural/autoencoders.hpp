#pragma once

#include <functional>

#include "models/neural/autoencoder_network.hpp"
#include "models/neural/fitting.hpp"
#include "models/neural/holdout.hpp"
#include "models/vector_model.hpp"

/// What the autoencoders share in training and in serving.
namespace recsys::models {

/// The option "factors". Left at 0, it grows with the data, up to `most`.
Option factors_option();
void choose_factors(Options& options, const data::Sparse& matrix, size_t most);

/// The option "dropout".
Option dropout_option(double initial);

/// An autoencoder in training, on the rows of a matrix.
class AutoencoderTrainer {
 public:
  /// `step_bytes(rows, entries)` is what the loss takes for a batch of that size.
  AutoencoderTrainer(Training& training, const data::Sparse& matrix, const AutoencoderShape& shape, double adam_rate,
                     FunctionRef<double(double, double)> step_bytes);

  const Holdout& holdout() const { return holdout_; }
  const Autoencoder& network() const { return network_; }
  Holdout::Scorer scorer() const;

  /// `add_loss(tape, rows, codes)` is the loss of reconstructing some rows of `holdout().kept()`. A variational layer's
  /// divergence joins it, with a weight that rises to `kl_weight` over the first epochs.
  using AddLoss = FunctionRef<void(nn::Tape&, std::span<const Row>, nn::Tensor)>;
  void fit(AddLoss add_loss, Holdout::Validation validation, float kl_weight = 0);

  /// Of the first `count` rows of the whole matrix, held-out entries included.
  compute::Matrix<float> codes(size_t count) const;
  compute::Matrix<float> decoder() const;

  /// What an `Encoder` is loaded from.
  Weights encoder_weights() && { return weights_from(std::move(parameters_), {"decoder", "nodes"}); }

 private:
  Training& training_;
  const data::Sparse& matrix_;
  nn::Schedule schedule_;
  nn::Parameters parameters_;
  Autoencoder network_;
  Holdout holdout_;
};

/// The likes, each as a 1. Data that an autoencoder cannot use is refused.
data::Interactions binary_likes(const Training& training);

/// What a `LikesAutoencoder` is loaded from.
Weights weights_for_likes(AutoencoderTrainer trainer, const data::Interactions& likes, const data::Snapshot& data);

/// Folds a history in by encoding its likes.
class LikesAutoencoder final : public VectorModel {
 public:
  /// The shape that some options give a matrix of so many rows and columns.
  using ShapeOf = AutoencoderShape (*)(const Options& options, size_t rows, size_t cols);

  LikesAutoencoder(const Loading& loading, ShapeOf shape_of);

  template <ShapeOf kShapeOf>
  static std::unique_ptr<Model> load(const Loading& loading) {
    return std::make_unique<LikesAutoencoder>(loading, kShapeOf);
  }

 private:
  bool fold_in(data::History& history, std::span<float> vector) const override;

  Encoder encoder_;
};

}  // namespace recsys::models
