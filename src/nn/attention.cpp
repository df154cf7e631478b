#include "nn/attention.hpp"

#include <cmath>

#include "compute/attention.hpp"
#include "compute/layers.hpp"
#include "compute/products.hpp"
#include "compute/vectors.hpp"

namespace recsys::nn {
namespace {

using compute::Factor;
using compute::Into;
using compute::kLanes;

/// Some steps of one sequence, with the keys that the last of them sees.
struct Block {
  template <class T>
  View<T> of_queries(View<T> all) const {
    return all.slice(first_query, queries);
  }
  template <class T>
  View<T> of_keys(View<T> all) const {
    return all.slice(first_key, keys);
  }
  View<float> scores(View<float> all) const { return all.block(first_query, 0, queries, keys); }
  View<float> padded_scores(View<float> all) const {
    return all.block(first_query, 0, queries, compute::round_up(keys, kLanes));
  }

  size_t first_query;
  size_t queries;
  size_t first_key;
  size_t keys;
};

/// A row for each query, and a column for each key of its own sequence.
class Scores {
 public:
  Scores(Tape& tape, Packing packing, const Attended& all)
      : packing_(packing), past_(all.keys.rows() - all.queries.rows()) {
    size_t most_keys = 0;
    for_each_block([&](Block block) { most_keys = std::max(most_keys, block.keys); });
    value = tape.matrix(packing.rows(), compute::round_up(most_keys, kLanes));
    gradient = tape.matrix(value.rows, value.cols);
  }

  /// Going by blocks skips most of the scores that no query may see.
  template <class Visit>
  void for_each_block(Visit visit) const {
    constexpr size_t kQueries = 48;
    for (size_t i = 0; i < packing_.sequences(); ++i) {
      for (size_t done = 0; done < packing_.length(i); done += kQueries) {
        const size_t queries = std::min(kQueries, packing_.length(i) - done);
        visit(Block{packing_.starts[i] + done, queries, packing_.starts[i], past_ + done + queries});
      }
    }
  }

  /// out[q][k] = by_query[q] . by_key[k]. The padding gets finite numbers.
  void dots(Tape& tape, View<const float> by_query, View<const float> by_key, View<float> out) const {
    if (past_ != 0) {  // One query does not repay turning the keys round.
      compute::dot_each(by_key, by_query, out.data);
      return;
    }
    const Tape::Scope scope(tape);
    const View<float> turned = tape.matrix(by_key.cols, compute::round_up(by_key.rows, kLanes) + kLanes);
    compute::copy_to_columns(Factor::rows(by_key), turned);
    for_each_block([&](Block block) {
      const View<float> part = block.padded_scores(out);
      multiply(Factor::rows(block.of_queries(by_query)),
               Factor::columns(turned.block(0, block.first_key, turned.rows, part.cols)), part);
    });
  }

  /// by_query += weights by_key
  void add_to_queries(View<float> weights, View<const float> by_key, View<float> by_query) const {
    for_each_block([&](Block block) {
      multiply(Factor::rows(block.scores(weights)), Factor::columns(block.of_keys(by_key)), block.of_queries(by_query),
               Into::kAdd);
    });
  }

  /// by_key += the transpose of weights times by_query
  void add_to_keys(View<float> weights, View<const float> by_query, View<float> by_key) const {
    for_each_block([&](Block block) {
      multiply(Factor::columns(block.scores(weights)), Factor::columns(block.of_queries(by_query)),
               block.of_keys(by_key), Into::kAdd);
    });
  }

  View<float> value;
  View<float> gradient;

 private:
  Packing packing_;
  size_t past_;
};

/// Turns the scores into shares, in place, and mixes the values by them.
Tensor mix(Tape& tape, const Scores& scores, Tensor values, float scale, bool favours_recent) {
  scores.for_each_block([&](Block block) {
    compute::causal_softmax(block.padded_scores(scores.value), block.keys, scale, favours_recent);
  });
  const View<float> value = tape.zeros(scores.value.rows, values.cols());
  scores.add_to_queries(scores.value, values.value, value);
  const Tensor out = tape.variable(value);
  tape.on_backward([=, &tape] {
    scores.add_to_keys(scores.value, out.gradient, values.gradient);
    scores.dots(tape, out.gradient, values.value, scores.gradient);
    scores.for_each_block([&](Block block) {
      compute::pass_softmax(block.padded_scores(scores.value), scale, block.padded_scores(scores.gradient));
    });
  });
  return out;
}

}  // namespace

Tensor attend_by_dots(Tape& tape, Packing packing, const Attended& all) {
  const Scores scores(tape, packing, all);
  scores.dots(tape, all.queries.value, all.keys.value, scores.value);
  tape.on_backward([=] {
    scores.add_to_queries(scores.gradient, all.keys.value, all.queries.gradient);
    scores.add_to_keys(scores.gradient, all.queries.value, all.keys.gradient);
  });
  return mix(tape, scores, all.values, 1 / std::sqrt(static_cast<float>(all.keys.cols())), true);
}

Tensor attend_by_sums(Tape& tape, Packing packing, const Attended& all, Tensor weights) {
  const Scores scores(tape, packing, all);
  const auto values_in = [=](Block block) {
    return compute::Additive<const float>{block.of_queries(all.queries.value), block.of_keys(all.keys.value),
                                          weights.value.data};
  };
  scores.for_each_block([&](Block block) { compute::additive_scores(values_in(block), block.scores(scores.value)); });
  tape.on_backward([=] {
    if (!weights.has_gradient()) return;
    scores.for_each_block([&](Block block) {
      compute::pass_additive_scores(
          values_in(block), block.scores(scores.gradient),
          {block.of_queries(all.queries.gradient), block.of_keys(all.keys.gradient), weights.gradient.data});
    });
  });
  return mix(tape, scores, all.values, 1, false);
}

}  // namespace recsys::nn
