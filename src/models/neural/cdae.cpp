// The collaborative denoising autoencoder (Wu et al. 2016): from a corrupted row of likes, tell all of the row's likes
// from a few items drawn at random. Without the user's node it is the ordinary autoencoder.

#include "models/neural/autoencoders.hpp"
#include "nn/losses.hpp"

namespace recsys::models {
namespace {

using nn::Activation;

/// The defaults are those of the ordinary autoencoder.
struct Reconstruction {
  nn::Loss loss = nn::Loss::kLogistic;
  bool squashes = false;  ///< The loss sees the sigmoid of a score.
  bool pairwise = false;
};

AutoencoderShape plain_shape(const Options& options, size_t /*rows*/, size_t cols) {
  return {.inputs = cols,
          .hidden = static_cast<size_t>(options.integer("factors")),
          .activation = options.choice("hidden") == "sigmoid" ? Activation::kSigmoid : Activation::kIdentity,
          .normalize = options.flag("normalize"),
          .dropout = static_cast<float>(options.real("dropout")),
          .noise = static_cast<float>(options.real("noise"))};
}

AutoencoderShape cdae_shape(const Options& options, size_t rows, size_t cols) {
  AutoencoderShape shape = plain_shape(options, rows, cols);
  shape.nodes = options.flag("user_node") ? rows : 0;
  shape.tied = options.flag("tied");
  return shape;
}

Weights train(Training& training, LikesAutoencoder::ShapeOf shape_of, const Reconstruction& how) {
  const data::Interactions likes = binary_likes(training);
  choose_factors(training.options, likes.matrix, 128);
  const size_t group = 1 + training.options.integer("negatives");
  AutoencoderTrainer trainer(training, likes.matrix, shape_of(training.options, likes.matrix.rows(), likes.matrix.cols),
                             0.015, [&](double /*rows*/, double entries) { return 48 * entries * group; });
  const data::Sparse& kept = trainer.holdout().kept();
  const Negatives negatives(kept);

  const auto add_loss = [&](nn::Tape& tape, std::span<const Row> rows, nn::Tensor codes) {
    const std::span<Like> liked = tape.array<Like>(entries_of(kept, rows));
    auto next = liked.begin();
    for (const Row row : rows) {
      for (const Row item : kept.columns_of(row)) *next++ = {row, item};
    }
    const nn::Lists targets = negatives.targets(tape, liked, group - 1);
    nn::Tensor scores = score_rows(tape, codes, trainer.network().decoder, targets);
    if (how.squashes) scores = activate(tape, Activation::kSigmoid, scores);
    if (how.pairwise) {
      pairwise_loss(tape, how.loss, scores, group);
    } else {
      pointwise_loss(tape, how.loss, scores, targets.all_values());
    }
  };
  trainer.fit(add_loss, trainer.holdout().by_rank(negatives, trainer.scorer()));
  return weights_for_likes(std::move(trainer), likes, training.data);
}

Weights train_cdae(Training& training) {
  const Options& options = training.options;
  const std::string& loss = options.choice("loss");
  // Cross-entropy of a sigmoid is the log loss of the score under it.
  return train(training, cdae_shape,
               {.loss = loss == "square"  ? nn::Loss::kSquare
                        : loss == "hinge" ? nn::Loss::kHinge
                                          : nn::Loss::kLogistic,
                .squashes = loss == "square" && options.choice("output") == "sigmoid",
                .pairwise = options.choice("objective") == "pairwise"});
}

std::vector<Option> plain_options() {
  return {factors_option(),
          Option::choice("hidden", {"sigmoid", "identity"}, "The activation of the hidden layer."),
          dropout_option(0.5),
          Option::real("noise", 0, 0, 1, "Gaussian noise: the standard deviation of what training adds to each input."),
          Option::flag("normalize", true, "Scale each history to unit length, so that long ones do not saturate."),
          Option::integer("negatives", 5, 1, 100, "Items drawn at random for each like.")};
}

}  // namespace

Kind autoencoder() {
  return {"autoencoder",
          R"(A denoising autoencoder of likes; a plain one with "dropout" at 0. It stores nothing on users.)",
          with_fitting_options(plain_options(), 100, 0.025),
          [](Training& training) { return train(training, plain_shape, {}); }, LikesAutoencoder::load<plain_shape>};
}

Kind cdae() {
  std::vector<Option> options = plain_options();
  options.insert(
      options.end(),
      {Option::choice("loss", {"square", "cross-entropy", "log", "hinge"},
                      "Cross-entropy and log are one function, written for labels of 1 and 0 or of 1 and -1."),
       Option::choice(
           "output", {"sigmoid", "identity"},
           "The activation before the square loss. Cross-entropy has a sigmoid, and log and hinge have none."),
       Option::choice("objective", {"pointwise", "pairwise"}, "Judge each score, or a like's lead over each negative."),
       Option::flag("user_node", true, "Give each user a vector of their own in the hidden layer."),
       Option::flag("tied", false, "Decode with the encoder's weights.")});
  return {"cdae", "A denoising autoencoder of likes with a node for each user. Quick to train, for any catalogue.",
          with_fitting_options(std::move(options), 100, 0.025), train_cdae, LikesAutoencoder::load<cdae_shape>};
}

}  // namespace recsys::models
