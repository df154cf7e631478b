// AutoRec (Sedhain et al. 2015): an autoencoder of each item's ratings, or of each user's, judged on the known ones
// alone. It encodes what a baseline of biases leaves of them, so that sparse data falls back to that baseline. Either
// way a rating is the mean plus a user's vector times an item's: a code and a row of the decoder, each with its bias.

#include <algorithm>
#include <array>

#include "models/factors/biases.hpp"
#include "models/neural/autoencoders.hpp"
#include "models/neural/user_prior.hpp"
#include "models/rater.hpp"
#include "nn/losses.hpp"

namespace recsys::models {
namespace {

using compute::Matrix;

bool encodes_items(const Options& options) { return options.choice("encode") == "items"; }

AutoencoderShape shape_of(const Options& options, size_t cols) {
  return {.inputs = cols,
          .hidden = static_cast<size_t>(options.integer("factors")),
          .activation = nn::Activation::kSigmoid,
          .normalize = false,
          .dropout = static_cast<float>(options.real("dropout"))};
}

/// Takes the mean from the codes, which as sigmoids all point one way, and moves its part in a score to the biases.
void centre_codes(compute::View<float> codes, compute::View<float> decoder, size_t hidden) {
  const Matrix<float> mean = centre(codes.block(0, 0, codes.rows, hidden));
  for (size_t row = 0; row < decoder.rows; ++row) decoder[row][hidden] += compute::dot(mean.flat(), decoder[row]);
}

/// Vectors end with two columns for the baseline. Each side has its bias in one, and a 1 in the other.
enum BiasColumn : size_t { kUserBias, kItemBias, kBiasColumns };

Matrix<float> with_biases(const Matrix<float>& vectors, std::span<const double> biases, double unit, BiasColumn own) {
  Matrix<float> wider(vectors.rows(), vectors.cols() + kBiasColumns);
  for (size_t row = 0; row < vectors.rows(); ++row) {
    std::ranges::copy(vectors[row], wider[row].begin());
    std::ranges::fill(wider[row].last(kBiasColumns), 1.0F);
    wider[row].last(kBiasColumns)[own] = static_cast<float>(biases[row] / unit);
  }
  return wider;
}

Weights train_autorec(Training& training) {
  Options& options = training.options;
  data::Interactions ratings = training.ratings();
  training.require_variety(ratings);
  const Biases biases(ratings.matrix, /*mean_only=*/false);
  biases.standardise(ratings.matrix);
  for (Row visitor = 0; visitor < ratings.matrix.rows(); ++visitor) {
    for (uint32_t entry = ratings.matrix.starts[visitor]; entry < ratings.matrix.starts[visitor + 1]; ++entry) {
      ratings.matrix.values[entry] -=
          (biases.of_visitors[visitor] + biases.of_items[ratings.matrix.columns[entry]]) / biases.unit;
    }
  }

  const data::Sparse matrix = encodes_items(options) ? ratings.matrix.transposed() : std::move(ratings.matrix);
  // A row of the decoder cannot learn many more numbers than it has ratings.
  choose_factors(options, matrix, std::min<size_t>(256, 2 * matrix.size() / matrix.cols));
  const AutoencoderShape shape = shape_of(options, matrix.cols);
  options.chosen_real("regularization", static_cast<double>(shape.width()) / 32);
  AutoencoderTrainer trainer(training, matrix, shape, 0.002, [&](double /*rows*/, double entries) {
    return 32 * entries + 12.0 * shape.width() * (matrix.rows() + matrix.cols);
  });
  const auto add_loss = [&](nn::Tape& tape, std::span<const Row> rows, nn::Tensor codes) {
    const nn::Lists targets = lists_of(tape, trainer.holdout().kept(), rows);
    pointwise_loss(tape, nn::Loss::kSquare, score_rows(tape, codes, trainer.network().decoder, targets),
                   targets.all_values());
  };
  trainer.fit(add_loss, trainer.holdout().by_error(trainer.scorer()));

  Matrix<float> visitors = trainer.codes(matrix.rows());
  Matrix<float> items = trainer.decoder();
  Weights weights;
  if (encodes_items(options)) {
    std::swap(visitors, items);
    centre_codes(items.view(), visitors.view(), shape.hidden);
  } else {
    weights = std::move(trainer).encoder_weights();
  }
  visitors = with_biases(visitors, biases.of_visitors, biases.unit, kUserBias);
  items = with_biases(items, biases.of_items, biases.unit, kItemBias);
  if (encodes_items(options)) UserPrior::put(weights, visitors.view(), training.workers);
  weights.put_values("scale", std::array{biases.mean, biases.unit});
  weights.put("usual_user", mean_of(visitors.view()));
  weights.put("usual_item", mean_of(items.view()));
  weights.put("item.vectors", std::move(items));
  weights.put("user.vectors", std::move(visitors).first_rows(ratings.users.size()));
  put_ids(weights, ratings.items, training.data);
  put_ids(weights, ratings.users, training.data);
  return weights;
}

class AutoRec final : public VectorModel, public Rater {
 public:
  explicit AutoRec(const Loading& loading) : VectorModel(loading), scale_(weights().values<double>("scale", 2)) {
    const AutoencoderShape shape = shape_of(loading.options, items().size());
    const size_t width = shape.width() + kBiasColumns;
    weights().matrix("item.vectors", items().size(), width);  // Refuses any other width.
    usual_user_ = weights().matrix("usual_user", 1, width)[0];
    usual_item_ = weights().matrix("usual_item", 1, width)[0];
    if (encodes_items(loading.options)) {
      prior_.emplace(weights(), width);
    } else {
      encoder_.emplace(stored_in(weights()), shape);
    }
  }

  void rate(const Query& query, std::span<const ItemId> items, std::span<float> ratings) const override {
    const std::span<const float> own = vector_of(query);
    std::ranges::transform(items, ratings.begin(), [&](ItemId item) {
      const Row row = this->items().row(item);
      const float score =
          compute::dot(own.empty() ? usual_user_ : own, row != data::kNoRow ? item_vectors()[row] : usual_item_);
      return static_cast<float>(scale_[0] + scale_[1] * score);
    });
  }

 private:
  /// Fitting a row of the decoder reads at most this many ratings, the last to be met.
  static constexpr size_t kMostFitted = 512;

  bool fold_in(data::History& history, std::span<float> vector) const override {
    Basket& rated = rated_basket(history);
    for (float& rating : rated.weights) rating = static_cast<float>((rating - scale_[0]) / scale_[1]);
    if (rated.rows.empty()) return false;
    if (encoder_) {
      encode(rated, vector);
    } else {
      fit_decoder_row(rated, vector);
    }
    return true;
  }

  void encode(Basket& rated, std::span<float> vector) const {
    float sum = 0;
    for (size_t i = 0; i < rated.rows.size(); ++i) {
      sum += rated.weights[i] -= item_vectors()[rated.rows[i]].last(kBiasColumns)[kItemBias];
    }
    const float bias = sum / (static_cast<float>(rated.rows.size()) + Biases::kVisitorZeros);
    for (float& rating : rated.weights) rating -= bias;
    std::ranges::copy(encoder_->encode(nn::scratch_tape(), rated.rows, rated.weights), vector.begin());
    std::ranges::copy(std::array{bias, 1.0F}, vector.last(kBiasColumns).begin());
  }

  void fit_decoder_row(const Basket& rated, std::span<float> vector) const {
    const size_t count = std::min(kMostFitted, rated.rows.size());
    prior_->fold_in(vector, [&](nn::Tape& tape, nn::Tensor user) {
      nn::Lists targets(tape, 1, count);
      for (size_t i = rated.rows.size() - count; i < rated.rows.size(); ++i)
        targets.add(rated.rows[i], rated.weights[i]);
      targets.end_list();
      pointwise_loss(tape, nn::Loss::kSquare, score_rows(tape, user, {item_vectors()}, targets), targets.all_values());
    });
  }

  std::span<const double> scale_;  ///< The mean rating, and the unit of a score.
  std::span<const float> usual_user_;
  std::span<const float> usual_item_;
  std::optional<UserPrior> prior_;  ///< Where items are encoded.
  std::optional<Encoder> encoder_;  ///< Where users are.
};

}  // namespace

Kind autorec() {
  return {"autorec",
          "An autoencoder of ratings. Accurate where items have many ratings each.",
          with_fitting_options(
              {factors_option(), Option::choice("encode", {"items", "users"}, "Whose ratings make one input."),
               dropout_option(0.25)},
              200, 0),
          train_autorec,
          load<AutoRec>,
          /*predicts_ratings=*/true};
}

}  // namespace recsys::models
