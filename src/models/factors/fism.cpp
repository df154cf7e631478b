// Factored item similarity (Kabbur et al. 2013). A visitor is the sum of an input vector for each of their m likes:
//
//     score(u, i) = b_i + m^-alpha (sum over liked j other than i of y_j) . q_i
//
// Likes are to score 1, and random other items 0. A like is left out of its own sum, or the model would learn to find
// each item by itself. Visitors are taken in batches: threads first work out errors by visitor, changing nothing, and
// then take one AdaGrad step by item.

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "compute/layers.hpp"
#include "compute/vectors.hpp"
#include "models/factors/descent.hpp"
#include "models/factors/like_filter.hpp"
#include "models/table.hpp"
#include "models/vector_model.hpp"

namespace recsys::models {
namespace {

using compute::Matrix;

float share_of(size_t terms, float alpha) { return terms == 0 ? 0 : std::pow(static_cast<float>(terms), -alpha); }

/// Rows that each keep a learning rate of their own, which shrinks with the gradients that they have met.
struct AdaptiveTable {
  explicit AdaptiveTable(Matrix<float> start) : rows(std::move(start)), squares(rows.rows(), 1e-8F) {}

  void ascend(Row row, std::span<const float> gradient, float rate) {
    squares[row] += compute::dot(gradient, gradient);
    compute::scale_add(rate / std::sqrt(squares[row]), gradient, 1, rows[row]);
  }

  Matrix<float> rows;
  std::vector<float> squares;
};

/// What some of a batch's visitors, numbered from 0, leave for the items. An error is the target less the prediction.
struct Slice {
  Matrix<float> sums;        ///< By visitor: of their likes' inputs.
  Matrix<float> pulls;       ///< By visitor: the gradient of that sum.
  data::Sparse like_errors;  ///< By item, each times its share.
  data::Sparse other_errors;
  std::vector<float> bias_errors;  ///< By item.
};

class FismFit {
 public:
  FismFit(Training& training, const data::Sparse& likes)
      : workers_(training.workers),
        likes_(likes),
        filter_(likes),
        factors_(training.options.integer("factors")),
        negatives_(training.options.integer("negatives")),
        alpha_(static_cast<float>(training.options.real("alpha"))),
        regularization_(static_cast<float>(training.options.real("regularization"))),
        is_logistic_(training.options.choice("loss") == "logistic"),
        inputs_(random_factors(likes.cols, factors_, kFirstLength, training.random.fork(0))),
        outputs_(random_factors(likes.cols, factors_, kFirstLength, training.random.fork(1))),
        biases_(Matrix<float>(likes.cols)),
        order_(likes.rows()) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  /// Each slice pays for every item once, so it takes a few examples for each.
  static size_t batches_for(const data::Sparse& likes) {
    constexpr size_t kLeastBatches = 8;
    return std::clamp<size_t>(likes.size() / (2 * likes.cols), std::min<size_t>(kLeastBatches, likes.rows()),
                              likes.rows());
  }

  void epoch(float rate, Random random) {
    random.shuffle(order_);
    const size_t parts = batches_for(likes_) * kSlices;
    for (size_t first = 0; first < parts; first += kSlices) {
      workers_.run(kSlices, [&](size_t i) {
        const size_t begin = order_.size() * (first + i) / parts;
        const size_t end = order_.size() * (first + i + 1) / parts;
        slices_[i] = errors_of(std::span(order_).subspan(begin, end - begin), random.fork(first + i));
      });
      workers_.run_ranges(likes_.cols, 256, [&](size_t begin, size_t end) { step_items(begin, end, rate); });
    }
  }

  compute::View<const float> watched() const { return outputs_.rows.view(); }

  void put_tables(Weights& weights) const {
    Matrix<float> outputs = widened(outputs_.rows.view(), likes_.cols, factors_, 1);
    for (Row item = 0; item < likes_.cols; ++item) outputs[item][factors_] = biases_.rows[item][0];
    weights.put("item.vectors", std::move(outputs));
    weights.put("item.inputs", widened(inputs_.rows.view(), likes_.cols, factors_, 0));
  }

 private:
  static constexpr size_t kSlices = 4;
  static constexpr float kFirstLength = 0.1F;

  Slice errors_of(std::span<const Row> visitors, Random random) const {
    Slice slice{Matrix<float>(visitors.size(), padded(factors_)), Matrix<float>(visitors.size(), padded(factors_))};
    slice.bias_errors.resize(likes_.cols);
    data::Sparse liked{.cols = likes_.cols};
    data::Sparse others{.cols = likes_.cols};
    for (size_t i = 0; i < visitors.size(); ++i) {
      const std::span<const Row> items = likes_.columns_of(visitors[i]);
      liked.columns.insert(liked.columns.end(), items.begin(), items.end());
      liked.values.resize(liked.size(), 1);
      liked.end_row();
      compute::add_rows(inputs_.rows.view(), items, liked.values_of(i).data(), slice.sums[i].data());
      draw_others(visitors[i], random, others);
      set_errors(liked, i, true, share_of(items.size() - 1, alpha_), slice);
      set_errors(others, i, false, share_of(items.size(), alpha_), slice);
    }
    slice.like_errors = liked.transposed();
    slice.other_errors = others.transposed();
    return slice;
  }

  /// Adds a row to `others`. A draw that hits a like is dropped.
  void draw_others(Row visitor, Random& random, data::Sparse& others) const {
    size_t size = others.size();
    const size_t draws = negatives_ * likes_.size(visitor);
    others.columns.resize(size + draws);
    for (size_t i = 0; i < draws; ++i) {
      const Row item = others.columns[size] = random.below(likes_.cols);
      size += filter_.may_like(visitor, item) ? 0 : 1;
    }
    others.columns.resize(size);
    others.values.resize(size);
    others.end_row();
  }

  /// Fills in the values of one row of `examples`.
  void set_errors(data::Sparse& examples, size_t row, bool are_liked, float share, Slice& slice) const {
    const std::span<const Row> items = examples.columns_of(row);
    const std::span<float> values(examples.values.data() + examples.starts[row], items.size());
    compute::dot_rows(outputs_.rows.view(), items, slice.sums[row].data(), values.data());
    for (size_t k = 0; k < items.size(); ++k) {
      values[k] = share * (values[k] - (are_liked ? own_terms_[items[k]] : 0)) + biases_.rows.data()[items[k]];
    }
    if (is_logistic_) compute::sigmoid(values);
    for (size_t k = 0; k < items.size(); ++k) {
      const float error = (are_liked ? 1.0F : 0.0F) - values[k];
      slice.bias_errors[items[k]] += error;
      values[k] = share * error;
    }
    compute::add_rows(outputs_.rows.view(), items, values.data(), slice.pulls[row].data());
  }

  void step_items(size_t begin, size_t end, float rate) {
    Matrix<float> gradients(2, padded(factors_));
    const std::span<float> of_input = gradients[0];
    const std::span<float> of_output = gradients[1];
    std::vector<float> ones;
    for (Row item = begin; item < end; ++item) {
      std::ranges::fill(gradients.flat(), 0);
      float of_bias = 0;
      float of_own_term = 0;
      size_t likes = 0;
      size_t examples = 0;
      for (const Slice& slice : slices_) {
        const auto fans = slice.like_errors.columns_of(item);
        const auto errors = slice.like_errors.values_of(item);
        const auto others = slice.other_errors.columns_of(item);
        ones.resize(std::max(ones.size(), fans.size()), 1);
        if (!fans.empty()) {
          compute::add_rows(slice.pulls.view(), fans, ones.data(), of_input.data());
          compute::add_rows(slice.sums.view(), fans, errors.data(), of_output.data());
        }
        compute::add_rows(slice.sums.view(), others, slice.other_errors.values_of(item).data(), of_output.data());
        of_own_term += std::reduce(errors.begin(), errors.end());
        of_bias += slice.bias_errors[item];
        likes += fans.size();
        examples += fans.size() + others.size();
      }
      if (examples == 0) continue;

      const std::span<const float> input = inputs_.rows[item];
      const std::span<const float> output = outputs_.rows[item];
      compute::scale_add(-of_own_term, output, 1, of_input);
      compute::scale_add(-of_own_term, input, 1, of_output);
      compute::scale_add(-regularization_ * static_cast<float>(likes), input, 1, of_input);
      compute::scale_add(-regularization_ * static_cast<float>(examples), output, 1, of_output);
      inputs_.ascend(item, of_input, rate);
      outputs_.ascend(item, of_output, rate);
      biases_.ascend(item, {&of_bias, 1}, rate);
      own_terms_[item] = compute::dot(input, output);
    }
  }

  compute::Workers& workers_;
  const data::Sparse& likes_;
  LikeFilter filter_;
  size_t factors_;
  size_t negatives_;
  float alpha_;
  float regularization_;
  bool is_logistic_;
  AdaptiveTable inputs_;
  AdaptiveTable outputs_;
  AdaptiveTable biases_;
  /// By item: y . q, which its own score leaves out. The first, random ones are small enough to count as zeros.
  std::vector<float> own_terms_ = std::vector<float>(likes_.cols);
  std::vector<Row> order_;
  std::array<Slice, kSlices> slices_;
};

Weights train_fism(Training& training) {
  const data::Interactions likes = likes_to_rank(training);
  const data::Sparse& matrix = likes.matrix;
  if (matrix.size() == matrix.rows()) {
    fail(RECSYS_UNSUITABLE_DATA, "", "fism learns from items that are liked together, and no visitor liked two");
  }
  const double row_bytes = 4.0 * padded(training.options.integer("factors") + 1);
  const double batch_bytes =
      24.0 * matrix.size() * (1 + training.options.integer("negatives")) + 4 * row_bytes * matrix.rows();
  training.need_memory(
      12.0 * matrix.size() + (4 * row_bytes + 128) * matrix.cols + batch_bytes / FismFit::batches_for(matrix),
      R"(lower "factors" or "negatives")");

  FismFit fit(training, matrix);
  descend(training, fit.watched(), [&](float rate, Random random) { fit.epoch(rate, random); });
  Weights weights;
  put_ids(weights, likes.items, training.data);
  fit.put_tables(weights);
  return weights;
}

class Fism final : public VectorModel {
 public:
  explicit Fism(const Loading& loading)
      : VectorModel(loading),
        factors_(loading.options.integer("factors")),
        alpha_(static_cast<float>(loading.options.real("alpha"))),
        inputs_(weights().matrix("item.inputs", items().size(), padded(factors_))) {
    weights().matrix("item.vectors", items().size(), padded(factors_ + 1));
  }

 private:
  bool fold_in(data::History& history, std::span<float> vector) const override {
    Basket& basket = liked_basket(history);
    if (basket.rows.empty()) return false;
    std::ranges::fill(basket.weights, share_of(basket.rows.size(), alpha_));
    compute::add_rows(inputs_, basket.rows, basket.weights.data(), vector.data());
    vector[factors_] = 1;  // For the bias.
    return true;
  }

  size_t factors_;
  float alpha_;
  compute::View<const float> inputs_;
};

}  // namespace

Kind fism() {
  return {"fism",
          "Learned item similarities of low rank. It stores nothing about users, and new ones cost only a sum.",
          {Option::integer("factors", 64, 1, 2048, "The length of each vector."),
           Option::integer("epochs", 20, 1, 10000, "Passes over the likes."),
           Option::real("learning_rate", 1, 1e-6, 1000, "The length of a vector's first step."), decay_option(),
           Option::real("regularization", 0.001, 0, 10, "Higher is smoother."),
           Option::integer("negatives", 4, 1, 1000, "Random other items for each like."),
           Option::real("alpha", 0.8, 0, 1, "A history's sum is divided by its length to this power."),
           Option::choice("loss", {"logistic", "squared"}, "How a score is compared with its target of 1 or 0.")},
          train_fism,
          load<Fism>};
}

}  // namespace recsys::models
