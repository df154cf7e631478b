// Mult-DAE and Mult-VAE (Liang et al. 2018): from a corrupted row of likes, a softmax over the items that puts its mass
// on all of the row's likes.

#include "models/neural/autoencoders.hpp"
#include "nn/losses.hpp"

namespace recsys::models {
namespace {

AutoencoderShape shape_of(const Options& options, size_t /*rows*/, size_t cols) {
  return {.inputs = cols,
          .hidden = static_cast<size_t>(options.integer("factors")),
          .activation = nn::Activation::kTanh,
          .latent = options.declares("latent") ? static_cast<size_t>(options.integer("latent")) : 0,
          .dropout = static_cast<float>(options.real("dropout"))};
}

Weights train_multinomial(Training& training) {
  Options& options = training.options;
  const bool is_variational = options.declares("latent");
  const data::Interactions likes = binary_likes(training);
  const data::Sparse& matrix = likes.matrix;
  choose_factors(options, matrix, 256);
  if (is_variational) options.chosen("latent", (options.integer("factors") + 1) / 2);
  const size_t samples = options.integer("samples");
  AutoencoderTrainer trainer(
      training, matrix, shape_of(options, matrix.rows(), matrix.cols), 0.002, [&](double rows, double entries) {
        return 16 * entries + (8 * rows + 4.0 * options.integer("factors") * training.workers.threads()) *
                                  std::min<double>(matrix.cols, entries + samples);
      });
  const data::Sparse& kept = trainer.holdout().kept();
  const Negatives negatives(kept);

  const auto add_loss = [&](nn::Tape& tape, std::span<const Row> rows, nn::Tensor codes) {
    softmax_loss(tape, codes, trainer.network().decoder, lists_of(tape, kept, rows), samples);
  };
  trainer.fit(add_loss, trainer.holdout().by_rank(negatives, trainer.scorer()),
              is_variational ? static_cast<float>(options.real("kl_weight")) : 0);
  return weights_for_likes(std::move(trainer), likes, training.data);
}

std::vector<Option> shared_options() {
  return {factors_option(), dropout_option(0.5),
          Option::integer("samples", 1024, 1, 1e9,
                          "The softmax covers a batch's own items and at least this many others, drawn at random.")};
}

}  // namespace

Kind mult_dae() {
  return {"mult-dae", "A denoising autoencoder of likes with a softmax over the items. It stores nothing on users.",
          with_fitting_options(shared_options(), 100, 0.05), train_multinomial, LikesAutoencoder::load<shape_of>};
}

Kind mult_vae() {
  std::vector<Option> options = shared_options();
  options.insert(
      options.end(),
      {Option::integer("latent", 0, 0, 2048, "The width of the variational layer. 0: half of \"factors\"."),
       Option::real("kl_weight", 0.2, 0, 10, "The paper's beta, reached after 20 epochs. Higher is smoother.")});
  return {"mult-vae", "mult-dae with a variational layer in the middle.",
          with_fitting_options(std::move(options), 100, 0.05), train_multinomial, LikesAutoencoder::load<shape_of>};
}

}  // namespace recsys::models
