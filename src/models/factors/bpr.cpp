// Bayesian personalised ranking (Rendle et al. 2009). With score(u, i) = p_u . q_i + b_i, it ascends on
//
//     log sigmoid(score(u, liked) - score(u, other))  -  lambda / 2 (the squares of the parameters in that term)
//
// An epoch takes every like once, each against one random other item.

#include <algorithm>
#include <array>

#include "compute/layers.hpp"
#include "compute/vectors.hpp"
#include "models/factors/descent.hpp"
#include "models/factors/grid.hpp"
#include "models/factors/like_filter.hpp"
#include "models/factors/side.hpp"
#include "models/table.hpp"
#include "models/vector_model.hpp"

namespace recsys::models {
namespace {

using compute::Matrix;

constexpr float kFirstLength = 0.1F;
/// The first step of a fold-in, over the mean squared length of the items' vectors.
constexpr float kFoldInRate = 8;

/// Lambda, for a vector with so many likes. The more there are, the less it needs to be held back.
float penalty_of(float likes, float regularization) { return regularization / std::sqrt(likes + 20); }

/// The other items come from the two shelves that the block holds. Shelves are alike, and pair up anew each epoch.
void rank_block(const Grid::Block& block, const LikeFilter& filter, const compute::Factors& factors) {
  constexpr size_t kRun = 256;
  std::array<compute::Triple, kRun> triples;
  Random random = block.random;
  const Grid::Shelf shelf = block.shelf;
  const Grid::Shelf spare = block.spare;
  for (size_t first = 0; first < block.cells.size(); first += kRun) {
    size_t count = 0;
    for (const compute::MatrixCell& like : block.cells.subspan(first, std::min(kRun, block.cells.size() - first))) {
      const uint32_t drawn = random.below(shelf.size + spare.size);
      const Row other = drawn + (drawn < shelf.size ? shelf.first : spare.first - shelf.size);
      // A draw that hits a like is overwritten by the next, with no branch to mispredict.
      triples[count] = {like.user, like.item, other};
      count += filter.may_like(like.user, other) ? 0 : 1;
    }
    compute::ranking_steps(factors, std::span(triples).first(count));
  }
}

Weights train_bpr(Training& training) {
  data::Interactions likes = likes_to_rank(training);
  const data::Sparse& matrix = likes.matrix;
  const size_t factors = training.options.integer("factors");
  const auto regularization = static_cast<float>(training.options.real("regularization"));
  training.need_memory(24.0 * matrix.size() + 9.0 * padded(factors + 1) * (matrix.rows() + matrix.cols),
                       "lower \"factors\"");

  Grid::shelve(likes);
  const Grid grid(matrix, training.random.fork(0), training.workers);
  const LikeFilter filter(matrix);
  const auto penalties = [&](float count) {
    const float penalty = penalty_of(count, regularization);
    return Side::Penalties{penalty, penalty};
  };
  Side visitors(random_factors(matrix.rows(), factors, kFirstLength, training.random.fork(1)), grid.visitor_counts(),
                penalties);
  Side items(random_factors(matrix.cols, factors, kFirstLength, training.random.fork(2)), grid.item_counts(),
             penalties);
  descend(training, items.vectors(), [&](float rate, Random random) {
    const compute::Factors tables = at_rate(rate, visitors, items);
    grid.sweep(random, training.workers, [&](const Grid::Block& block) { rank_block(block, filter, tables); });
  });

  // The bias is one more factor, at which every user has a 1.
  Matrix<float> item_vectors = widened(items.vectors(), matrix.cols, factors, 1);
  Matrix<float> user_vectors = widened(visitors.vectors(), likes.users.size(), factors, 1);
  for (Row item = 0; item < item_vectors.rows(); ++item) item_vectors[item][factors] = items.bias(item);
  for (Row user = 0; user < user_vectors.rows(); ++user) user_vectors[user][factors] = 1;
  return vector_weights(training, likes, std::move(item_vectors), std::move(user_vectors));
}

class Bpr final : public VectorModel {
 public:
  explicit Bpr(const Loading& loading)
      : VectorModel(loading),
        factors_(loading.options.integer("factors")),
        regularization_(static_cast<float>(loading.options.real("regularization"))) {
    const auto table = weights().matrix("item.vectors", items().size(), padded(factors_ + 1));
    double squares = 0;
    for (Row item = 0; item < table.rows; ++item) {
      squares += compute::dot(table[item].first(factors_), table[item].first(factors_));
    }
    first_rate_ = kFoldInRate / (static_cast<float>(squares / table.rows) + 1e-3F);
  }

 private:
  /// The same ascent on the visitor's vector alone, for a fixed number of pairs. Every call draws the same numbers.
  bool fold_in(data::History& history, std::span<float> vector) const override {
    constexpr size_t kSteps = 64;
    constexpr size_t kPairs = 16;
    std::vector<Row>& liked = liked_basket(history).rows;
    if (liked.empty()) return false;
    std::ranges::sort(liked);

    const float penalty = penalty_of(static_cast<float>(liked.size()), regularization_);
    Random random(0);
    std::array<Row, 2 * kPairs> rows;
    std::array<float, 2 * kPairs> scores;
    const auto others = std::span(scores).last<kPairs>();
    vector[factors_] = 1;
    for (size_t step = 0; step < kSteps; ++step) {
      for (size_t k = 0; k < kPairs; ++k) {
        // A stride that is prime goes through all the likes before it repeats one.
        rows[k] = liked[(step * kPairs + k) * 1000003 % liked.size()];
        rows[kPairs + k] = random.below(items().size());
      }
      compute::dot_rows(item_vectors(), rows, vector.data(), scores.data());
      for (size_t k = 0; k < kPairs; ++k) others[k] -= scores[k];
      compute::sigmoid(others);

      const float rate = first_rate_ * static_cast<float>(kSteps - step) / kSteps;
      for (size_t k = 0; k < kPairs; ++k) {
        scores[k] = std::ranges::binary_search(liked, rows[kPairs + k]) ? 0 : rate / kPairs * others[k];
        others[k] = -scores[k];
      }
      compute::scale_add(0, vector, 1 / (1 + rate * penalty), vector);
      compute::add_rows(item_vectors(), rows, scores.data(), vector.data());
      vector[factors_] = 1;
    }
    return true;
  }

  size_t factors_;
  float regularization_;
  float first_rate_ = 0;
};

}  // namespace

Kind bpr() {
  return {"bpr",
          "Matrix factorisation that ranks each like above a random item. Quick on any size; als is usually better.",
          {Option::integer("factors", 64, 1, 2048, "The length of each vector."),
           Option::integer("epochs", 60, 1, 10000, "Passes over the likes."),
           Option::real("learning_rate", 2.5, 1e-6, 1000, "The size of the first epoch's steps."), decay_option(),
           Option::real("regularization", 0.12, 0, 100, "Higher is smoother.")},
          train_bpr,
          load<Bpr>};
}

}  // namespace recsys::models
