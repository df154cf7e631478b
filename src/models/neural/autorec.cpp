// AutoRec (Sedhain et al. 2015): an autoencoder of each item's ratings, or of each user's, judged on the known ones
// alone. Either way a rating is the mean of all ratings plus a user's vector times an item's: one of the two is a code,
// and the other a row of the decoder.

#include <algorithm>
#include <numeric>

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

Weights train_autorec(Training& training) {
  Options& options = training.options;
  data::Interactions ratings = training.ratings();
  require_variety(training, ratings);
  // In standard units, the options mean the same on any rating scale.
  std::vector<float>& values = ratings.matrix.values;
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / values.size();
  const double squares = std::accumulate(values.begin(), values.end(), 0.0, [&](double sum, float value) {
    return sum + (value - mean) * (value - mean);
  });
  const double deviation = squares > 0 ? std::sqrt(squares / values.size()) : 1;
  for (float& value : values) value = static_cast<float>((value - mean) / deviation);

  const data::Sparse matrix = encodes_items(options) ? ratings.matrix.transposed() : std::move(ratings.matrix);
  choose_factors(options, matrix, 256);
  const AutoencoderShape shape = shape_of(options, matrix.cols);
  AutoencoderTrainer trainer(training, matrix, shape, 0.002, [&](double /*rows*/, double entries) {
    return 32 * entries + 4.0 * shape.width() * (matrix.rows() + matrix.cols);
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
    UserPrior::put(weights, visitors.view(), training.workers);
  } else {
    weights = std::move(trainer).encoder_weights();
  }
  weights.put_values("scale", std::array{mean, deviation});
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
    weights().matrix("item.vectors", items().size(), shape.width());  // Refuses any other width.
    usual_user_ = weights().matrix("usual_user", 1, shape.width())[0];
    usual_item_ = weights().matrix("usual_item", 1, shape.width())[0];
    if (encodes_items(loading.options)) {
      prior_.emplace(weights(), shape.width());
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
    Basket& rated = basket_of({});
    for (const data::Preference& preference : history.preferences()) {
      if (!preference.rated() || items().row(preference.item) == data::kNoRow) continue;
      rated.rows.push_back(items().row(preference.item));
      rated.weights.push_back(static_cast<float>((preference.rating - scale_[0]) / scale_[1]));
    }
    if (rated.rows.empty()) return false;
    if (encoder_) {
      std::ranges::copy(encoder_->encode(nn::scratch_tape(), rated.rows, rated.weights), vector.begin());
      return true;
    }
    const size_t count = std::min(kMostFitted, rated.rows.size());
    prior_->fold_in(vector, [&](nn::Tape& tape, nn::Tensor user) {
      nn::Lists targets(tape, 1, count);
      for (size_t i = rated.rows.size() - count; i < rated.rows.size(); ++i)
        targets.add(rated.rows[i], rated.weights[i]);
      targets.end_list();
      pointwise_loss(tape, nn::Loss::kSquare, score_rows(tape, user, {item_vectors()}, targets), targets.all_values());
    });
    return true;
  }

  std::span<const double> scale_;  ///< The mean and the standard deviation of the ratings.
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
              200, 1.5),
          train_autorec,
          load<AutoRec>,
          /*predicts_ratings=*/true};
}

}  // namespace recsys::models
