#include "models/bayesian/chain.hpp"

#include <numeric>

#include "base/per_thread.hpp"
#include "compute/layers.hpp"
#include "compute/products.hpp"
#include "compute/vectors.hpp"
#include "models/bayesian/draws.hpp"
#include "models/factors/descent.hpp"
#include "models/graph.hpp"

namespace recsys::models {
namespace {

using compute::Factor;
using compute::Matrix;
using compute::View;

constexpr float kFirstLength = 0.2F;
constexpr double kBucketsOfItem = 16;

/// By visitor: the items that they chose, each weighted by the root of how many did.
data::Sparse as_features_of_items(data::Sparse choices) {
  std::vector<uint32_t> counts(choices.cols);
  for (const Row item : choices.columns) ++counts[item];
  normalise(choices, counts, 0);
  return choices;
}

/// Draws one row's vector, given the other side. It keeps its memory.
class RowSampler {
 public:
  /// Starts a row whose ratings are of `others`, with nothing yet explained but the other side's biases.
  std::span<float> start(std::span<const Rating> ratings, View<const float> others, size_t factors) {
    rows_.clear();
    errors_.clear();
    for (const Rating& rating : ratings) {
      rows_.push_back(rating.other);
      errors_.push_back(rating.value - others[rating.other][factors]);
    }
    return errors_;
  }

  /// One column after another, each from its exact conditional. `inputs` are the other side's factors and a one.
  void sample(View<const float> inputs, const Prior& prior, Row row, float noise_precision, std::span<float> vector,
              Random& random) {
    fill_gram(inputs);
    pulls_.assign(inputs.cols, 0);
    compute::add_rows(inputs, rows_, errors_.data(), pulls_.data());
    for (size_t col = 0; col < prior.precisions().size(); ++col) {
      vector[col] = 0;
      const Belief evidence{noise_precision * (pulls_[col] - compute::dot(gram_[col], vector)),
                            noise_precision * gram_[col][col]};
      vector[col] = (evidence + prior.of(row, col)).draw(random);
    }
    predictions_.resize(rows_.size());
    compute::dot_rows(inputs, rows_, vector.data(), predictions_.data());
    compute::scale_add(-1, predictions_, 1, errors_);
  }

 private:
  void fill_gram(View<const float> inputs) {
    constexpr size_t kAtOnce = 96;
    if (gram_.cols() != inputs.cols) {
      gram_ = Matrix<float>(inputs.cols, inputs.cols);
      gathered_ = Matrix<float>(kAtOnce, inputs.cols);
    }
    for (size_t first = 0; first < rows_.size(); first += kAtOnce) {
      const View<float> some = gathered_.view().slice(0, std::min(kAtOnce, rows_.size() - first));
      compute::gather(inputs, &rows_[first], some);
      compute::multiply(Factor::columns(some), Factor::columns(some), gram_.view(),
                        first == 0 ? compute::Into::kOverwrite : compute::Into::kAdd);
    }
  }

  std::vector<Row> rows_;
  std::vector<float> errors_, predictions_, pulls_;
  Matrix<float> gram_, gathered_;
};

}  // namespace

Chain::Side::Side(Timelines ratings, data::Sparse holders, size_t factors, const Period& period, double bucket_length,
                  Random random)
    : timelines(std::move(ratings)),
      vectors(random_factors(timelines.size(), factors + 1, kFirstLength, random)),
      prior(std::move(holders), factors + 1, vectors.cols()),
      levels(timelines, period, bucket_length) {}

Chain::Chain(Timelines by_visitor, const data::Sparse& choices, size_t factors, const Period& period, Random random)
    : factors_(factors),
      visitors_twins_(by_visitor.ratings.size()),
      visitors_(std::move(by_visitor), choices.transposed(), factors, period, period.sitting(), random.fork(0)),
      items_(visitors_.timelines.transposed(choices.cols, items_twins_), as_features_of_items(choices), factors, period,
             period.length() / kBucketsOfItem, random.fork(1)) {
  for (uint32_t i = 0; i < items_twins_.size(); ++i) visitors_twins_[items_twins_[i]] = i;
}

void Chain::sweep(compute::Workers& workers, Random random) {
  sample_rows(items_, visitors_, items_twins_, workers, random.fork(0));
  const double squares = sample_rows(visitors_, items_, visitors_twins_, workers, random.fork(1));
  workers.run(2, [&](size_t i) {
    Side& side = i == 0 ? items_ : visitors_;
    Random own = random.fork(2 + i);
    side.prior.sample(side.vectors.view(), own.fork(0));
    side.levels.sample_priors(own);
  });
  noise_precision_ = draw_precision(visitors_twins_.size(), squares, random);
}

double Chain::sample_rows(Side& own, const Side& other, std::span<const uint32_t> twins, compute::Workers& workers,
                          Random random) const {
  Matrix<float> inputs = copy_of(other.vectors.view());
  for (Row row = 0; row < inputs.rows(); ++row) inputs[row][factors_] = 1;

  std::vector<float> squares(own.timelines.size());
  workers.run_ranges(squares.size(), 32, [&](size_t begin, size_t end) {
    auto& sampler = per_thread<RowSampler>();
    for (Row row = begin; row < end; ++row) {
      Random draws = random.fork(row);
      const std::span<float> errors = sampler.start(own.timelines[row], other.vectors.view(), factors_);
      for (size_t i = 0, place = own.timelines.starts[row]; i < errors.size(); ++i, ++place) {
        errors[i] -= own.levels.offsets()[place] + other.levels.offsets()[twins[place]];
      }
      sampler.sample(inputs.view(), own.prior, row, noise_precision_, own.vectors[row], draws);
      float& bias = own.vectors[row][factors_];
      bias = own.levels.sample_row(row, bias, own.prior.of(row, factors_), errors, noise_precision_, draws);
      squares[row] = compute::dot(errors, errors);
    }
  });
  return std::accumulate(squares.begin(), squares.end(), 0.0);
}

}  // namespace recsys::models
