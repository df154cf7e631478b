#include "models/reviews/hss_network.hpp"

#include <algorithm>

#include "nn/recurrent.hpp"
#include "nn/regularizers.hpp"
#include "nn/selection.hpp"
#include "nn/tables.hpp"

namespace recsys::models {
namespace {

using nn::Activation;
using nn::Tensor;

constexpr size_t kTelling = ItemFeatures::kTelling;
constexpr size_t kAttentionWidth = 32;

}  // namespace

HssHead::HssHead(nn::Source source, size_t factors)
    : of_user_(source, "rating.of_user", factors, factors),
      of_item_(nn::balanced(source, "rating.of_item", factors, factors)),
      of_product_(nn::balanced(source, "rating.of_product", factors, factors)),
      output_(source, "rating.output", factors, 1) {}

Tensor HssHead::residuals(nn::Tape& tape, const Vectors& users, const Vectors& items, float dropout) const {
  Tensor sum = linear(tape, items.learned, tape.read(of_item_), linear(tape, users.learned, of_user_));
  sum = linear(tape, multiply(tape, items.learned, users.learned), tape.read(of_product_), sum);
  const Tensor hidden = nn::dropout(tape, activate(tape, Activation::kTanh, sum), dropout);
  const Tensor column = tape.read(output_.weights);
  const Tensor row{{column.value.data, 1, column.rows()}, {column.gradient.data, 1, column.rows()}};
  return dots(tape, hidden, row, tape.read(output_.bias));
}

HssNetwork::Brief HssNetwork::Brief::first(size_t pairs) const {
  if (counts.empty()) return {users.slice(0, pairs), items.slice(0, pairs)};
  return {users.slice(0, pairs), items.slice(0, pairs), features.slice(0, pairs * kTelling),
          keys.slice(0, pairs * kTelling), counts.first(pairs)};
}

HssNetwork::HssNetwork(nn::Source source, const HssShape& shape)
    : shape(shape),
      words(source({"words.vectors", shape.words, shape.word_width(), 0.1F})),
      word_inputs(nn::balanced(source, "word.inputs", shape.word_width(), 3 * shape.units)),
      word_recurrent(nn::balanced(source, "word.recurrent", shape.units, 3 * shape.units)),
      word_output(nn::balanced(source, "word.output", shape.units, shape.word_width())),
      context_of_user_(source, "context.of_user", shape.factors, shape.units),
      context_of_item_(nn::balanced(source, "context.of_item", shape.factors, shape.units)),
      plan_of_context_(source, "plan.of_context", shape.units, shape.units),
      plan_of_user_(nn::balanced(source, "plan.of_user", shape.factors, shape.units)),
      plan_of_item_(nn::balanced(source, "plan.of_item", shape.factors, shape.units)),
      to_gates_(source, "plan.to_gates", shape.units, 3 * shape.units),
      to_word_(source, "plan.to_word", shape.units, shape.word_width()) {
  if (shape.has_hierarchy) {
    context_inputs_ = nn::balanced(source, "context.inputs", shape.units, 3 * shape.units);
    context_bias_ = source({"context.bias", 1, 3 * shape.units});
    context_recurrent_ = nn::balanced(source, "context.recurrent", shape.units, 3 * shape.units);
  }
  if (shape.has_attention) {
    attention_of_context_ = nn::balanced(source, "attention.of_context", shape.units, kAttentionWidth);
    attention_of_feature_ = nn::balanced(source, "attention.of_feature", shape.word_width(), kAttentionWidth);
    attention_bias_ = source({"attention.bias", 1, kAttentionWidth});
    attention_output_ = nn::balanced(source, "attention.output", 1, kAttentionWidth);
    plan_of_features_ = nn::balanced(source, "plan.of_features", shape.word_width(), shape.units);
  }
}

HssNetwork::Brief HssNetwork::brief(nn::Tape& tape, Tensor users, Tensor items, std::span<const data::Row> item_rows,
                                    const ItemFeatures& features) const {
  if (!shape.has_attention) return {users, items};
  // The unknown word fills up, and stands in where an item has no feature.
  const std::span<uint32_t> rows = tape.array<uint32_t>(item_rows.size() * kTelling);
  const std::span<uint32_t> counts = tape.array<uint32_t>(item_rows.size());
  std::ranges::fill(rows, text::Vocabulary::kUnknown);
  for (size_t i = 0; i < item_rows.size(); ++i) {
    const std::span<const uint32_t> telling = features.telling(item_rows[i]);
    std::ranges::copy(telling, &rows[i * kTelling]);
    counts[i] = std::max<size_t>(1, telling.size());
  }
  const Tensor vectors = look_up(tape, words, rows);
  return {users, items, vectors, linear(tape, vectors, tape.read(attention_of_feature_), tape.read(attention_bias_)),
          counts};
}

Tensor HssNetwork::first_context(nn::Tape& tape, const Brief& brief) const {
  const Tensor of_user = linear(tape, brief.users, context_of_user_);
  return activate(tape, Activation::kTanh, linear(tape, brief.items, tape.read(context_of_item_), of_user));
}

Tensor HssNetwork::next_context(nn::Tape& tape, Tensor context, Tensor last_states) const {
  if (!shape.has_hierarchy) return context;
  const Tensor inputs = linear(tape, last_states, tape.read(context_inputs_), tape.read(context_bias_));
  return advance(tape, compute::kGru, inputs, tape.read(context_recurrent_), context);
}

HssNetwork::Plan HssNetwork::plan(nn::Tape& tape, const Brief& brief, Tensor context) const {
  Tensor sum = linear(tape, brief.users, tape.read(plan_of_user_), linear(tape, context, plan_of_context_));
  sum = linear(tape, brief.items, tape.read(plan_of_item_), sum);
  Tensor attended;
  if (shape.has_attention) {
    const Tensor queries = linear(tape, context, tape.read(attention_of_context_));
    const Tensor hidden = activate(tape, Activation::kRelu, brief.keys, queries);
    attended = pool(tape, brief.features, dots(tape, hidden, tape.read(attention_output_), {}), brief.counts);
    sum = linear(tape, attended, tape.read(plan_of_features_), sum);
  }
  const Tensor hidden = activate(tape, Activation::kTanh, sum);
  const Tensor to_gates = linear(tape, hidden, to_gates_);
  return {to_gates, add(tape, linear(tape, hidden, to_word_), attended)};
}

Tensor HssNetwork::add_sentences(nn::Tape& tape, const Plan& plan, std::span<const HssLesson> lessons, size_t place,
                                 nn::Contest& contest, float dropout) const {
  const std::span<uint32_t> starts = tape.array<uint32_t>(lessons.size() + 1);
  const std::span<uint32_t> lasts = tape.array<uint32_t>(lessons.size());
  starts[0] = 0;
  for (size_t i = 0; i < lessons.size(); ++i) {
    starts[i + 1] = starts[i] + lessons[i].starts[place + 1] - lessons[i].starts[place];
    lasts[i] = starts[i + 1] - 1;
  }
  const std::span<uint32_t> targets = tape.array<uint32_t>(starts.back());
  const std::span<uint32_t> previous = tape.array<uint32_t>(starts.back());
  const std::span<uint32_t> owners = tape.array<uint32_t>(starts.back());
  const std::span<float> shares = tape.array<float>(starts.back());
  for (uint32_t i = 0; i < lessons.size(); ++i) {
    const uint32_t* word = lessons[i].words + lessons[i].starts[place];
    for (size_t row = starts[i]; row < starts[i + 1]; ++row) {
      previous[row] = row == starts[i] ? text::Vocabulary::kEnd : targets[row - 1];
      targets[row] = *word++;
      owners[row] = i;
      shares[row] = lessons[i].weights[place];
    }
  }

  const Tensor read = nn::dropout(tape, look_up(tape, words, previous), dropout);
  const Tensor inputs = linear(tape, read, tape.read(word_inputs), take_rows(tape, plan.to_gates, owners));
  const Tensor states = recur(tape, compute::kGru, {starts}, inputs, tape.read(word_recurrent));
  const Tensor kept = nn::dropout(tape, states, dropout);
  const Tensor wishes = linear(tape, kept, tape.read(word_output), take_rows(tape, plan.to_word, owners));
  contest.add(wishes, targets, {}, shares.data());
  return take_rows(tape, states, lasts);
}

void HssNetwork::add_loss(nn::Tape& tape, const PairNetwork& pairs, const ItemFeatures& features,
                          std::span<const HssLesson> lessons, nn::Rivals rivals, float dropout) const {
  const std::span<data::Row> visitors = tape.array<data::Row>(lessons.size());
  const std::span<data::Row> items = tape.array<data::Row>(lessons.size());
  std::ranges::transform(lessons, visitors.begin(), &HssLesson::visitor);
  std::ranges::transform(lessons, items.begin(), &HssLesson::item);
  const Tensor of_users = pairs.users.look_up(tape, visitors).learned;
  const Brief all = brief(tape, of_users, pairs.items.look_up(tape, items).learned, items, features);
  nn::Contest contest(tape, words, rivals, nn::RankingLoss::kCrossEntropy, 0);
  Tensor context = first_context(tape, all);
  for (size_t place = 0;; ++place) {
    const Tensor last_states =
        add_sentences(tape, plan(tape, all.first(lessons.size()), context), lessons, place, contest, dropout);
    while (!lessons.empty() && lessons.back().starts.size() == place + 2) lessons = lessons.first(lessons.size() - 1);
    if (lessons.empty()) break;
    context = next_context(tape, context.slice(0, lessons.size()), last_states.slice(0, lessons.size()));
  }
  contest.finish();
}

}  // namespace recsys::models
