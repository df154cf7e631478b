// Bayesian matrix factorisation (Salakhutdinov and Mnih 2008), by Gibbs sampling. As in svd++, what a visitor chose
// tells of their vector, and here who chose an item tells of the item's too (Rendle, Zhang and Koren 2019). Every
// variance is sampled with the rest, so there is no regularization to choose. The model is the mean of the draws.

#include <cmath>

#include "compute/vectors.hpp"
#include "models/bayesian/chain.hpp"
#include "models/epochs.hpp"
#include "models/factors/descent.hpp"
#include "models/factors/svdpp.hpp"
#include "models/table.hpp"

namespace recsys::models {
namespace {

using compute::Matrix;
using compute::View;

/// The mean of the draws. Their weights grow with the square of their number, so those from before the chain had
/// settled count for next to nothing, and the run may end at any time.
struct Posterior {
  void add(const Chain& chain) {
    const float share = 3 / (++draws + 2);
    const auto approach = [&](Matrix<float>& mean, View<const float> draw, float scale = 1) {
      if (draws == 1) mean = Matrix<float>(draw.rows, draw.cols);
      compute::scale_add(share * scale, {draw.data, draw.rows * draw.cols}, 1 - share, mean.flat());
    };
    const Prior& prior = chain.visitors().prior;
    approach(visitors, chain.visitors().vectors.view());
    approach(items, chain.items().vectors.view());
    approach(inputs, prior.inputs());
    approach(penalties, {prior.precisions().data(), 1, prior.precisions().size()}, 1 / chain.noise_precision());
    mean_bias = std::lerp(mean_bias, prior.mean_bias(), share);
  }

  Matrix<float> visitors, items;
  // Of the visitors' prior.
  Matrix<float> inputs, penalties;
  float mean_bias = 0;
  float draws = 0;
};

void scale_columns(Matrix<float>& table, std::span<const float> scales, float power) {
  for (size_t col = 0; col < scales.size(); ++col) {
    const float scale = std::pow(scales[col], power);
    for (size_t row = 0; row < table.rows(); ++row) table[row][col] *= scale;
  }
}

Weights train_bpmf(Training& training) {
  Options& options = training.options;
  const data::Interactions ratings = training.ratings();
  require_company(training, ratings);
  const size_t factors = options.integer("factors");
  const data::Sparse& matrix = ratings.matrix;
  training.need_memory(88.0 * matrix.size() + 28.0 * padded(factors + 2) * (matrix.rows() + matrix.cols),
                       "lower \"factors\"");
  // A few ratings have little to find out, and very many leave the draws little room to differ.
  options.chosen("epochs", std::clamp<size_t>(std::min(matrix.size() / 100, 100'000'000 / matrix.size()), 100, 500));
  const Biases biases(matrix, false);
  Chain chain(Timelines::of(training, ratings, biases), choices_of(training.data, ratings), factors,
              Period::if_any(training), training.random.fork(0));
  Posterior posterior;
  run_epochs(training, "sampling", [&](int64_t epoch) {
    chain.sweep(training.workers, training.random.fork(1 + epoch));
    posterior.add(chain);
  });

  // Scaled so that every factor of a visitor has a penalty of 1.
  const std::span<const float> penalties = posterior.penalties.flat().first(factors);
  scale_columns(posterior.visitors, penalties, 0.5F);
  scale_columns(posterior.inputs, penalties, 0.5F);
  scale_columns(posterior.items, penalties, -0.5F);

  Matrix<float> users = widened(posterior.visitors.view(), ratings.users.size(), factors + 1, 1);
  for (Row user = 0; user < users.rows(); ++user) users[user][factors + 1] = std::exchange(users[user][factors], 1);
  Weights weights =
      vector_weights(training, ratings, widened(posterior.items.view(), matrix.cols, factors + 1, 1), std::move(users));
  weights.put("item.inputs", std::move(posterior.inputs));
  weights.put_values("mean_bias", std::array{posterior.mean_bias});
  weights.put_values("mean_and_unit", std::array{biases.mean, biases.unit});
  return weights;
}

class Bpmf final : public Svdpp {
 public:
  explicit Bpmf(const Loading& loading)
      : Svdpp(loading, /*anchors_bias=*/true), mean_bias_(weights().values("mean_bias", 1)[0]) {}

 private:
  bool add_anchor(data::History& history, std::span<float> vector) const override {
    vector[factors()] = mean_bias_;
    return Svdpp::add_anchor(history, vector);
  }

  float penalty(float /*ratings*/) const override { return 1; }

  float mean_bias_;
};

}  // namespace

Kind bpmf() {
  return {"bpmf",
          "Bayesian matrix factorisation. The most accurate where users have dozens of ratings, with nothing to tune.",
          {Option::integer("factors", 30, 1, 254, "The length of each vector. The cost grows with its square."),
           Option::integer("epochs", 0, 0, 100000, "Draws of every number. 0: chosen from the data.")},
          train_bpmf,
          load<Bpmf>,
          true};
}

}  // namespace recsys::models
