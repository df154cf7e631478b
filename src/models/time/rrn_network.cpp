#include "models/time/rrn_network.hpp"

#include <numeric>

#include "base/per_thread.hpp"
#include "compute/layers.hpp"
#include "nn/products.hpp"
#include "nn/recurrent.hpp"
#include "nn/tables.hpp"

namespace recsys::models {
namespace {

using compute::View;

constexpr size_t kSummary = std::tuple_size_v<Steps::Summary>;
/// Small, so that training starts from the stationary fit; but not zero, which would pass no gradient back.
constexpr float kFirstSpread = 0.02F;

}  // namespace

RrnNetwork::Shape RrnNetwork::Shape::from(const Options& options, const Encoding& encoding) {
  const auto size = [&](std::string_view name) { return static_cast<size_t>(options.integer(name)); };
  return {encoding.baselines.size(), size("embedding"), size("hidden"), size("dynamic_factors")};
}

RrnNetwork::RrnNetwork(nn::Source source, const Shape& shape)
    : table(source({"lstm.table", shape.table_rows, shape.embedding, kFirstSpread})),
      // One input of the summary is always 1, so its row holds the biases of the gates.
      input_weights(source({"lstm.input", kSummary + shape.embedding, compute::kLstm.gates * shape.hidden,
                            nn::balanced_spread(kSummary, shape.embedding)})),
      recurrent_weights(source({"lstm.recurrent", shape.hidden, compute::kLstm.gates * shape.hidden,
                                nn::balanced_spread(shape.hidden, compute::kLstm.gates * shape.hidden)})),
      output_weights(source({"lstm.output", shape.hidden, shape.dynamic, kFirstSpread})),
      output_bias(source({"lstm.output_bias", 1, shape.dynamic})) {}

nn::Tensor RrnNetwork::run(nn::Tape& tape, const Steps& steps, std::span<const uint32_t> sequences,
                           View<float> carried) const {
  const data::Sparse& inputs = steps.inputs;
  const std::span<uint32_t> starts = tape.array<uint32_t>(sequences.size() + 1);
  size_t packed = 0;
  size_t entries = 0;
  starts[0] = 0;
  for (const uint32_t sequence : sequences) {
    const uint32_t begin = steps.starts[sequence];
    const uint32_t end = steps.starts[sequence + 1];
    starts[packed + 1] = starts[packed] + end - begin;
    packed += end > begin ? 1 : 0;
    entries += inputs.starts[end] - inputs.starts[begin];
  }
  const nn::Packing packing{starts.first(packed + 1)};
  if (packed == 0) return {};

  const View<float> both = tape.matrix(packing.rows(), input_weights.value.rows);
  nn::Lists lists(tape, packing.rows(), entries);
  for (const uint32_t sequence : sequences) {
    for (uint32_t step = steps.starts[sequence]; step < steps.starts[sequence + 1]; ++step) {
      std::ranges::copy(steps.summaries[step], both[lists.size()].begin());
      for (uint32_t i = inputs.starts[step]; i < inputs.starts[step + 1]; ++i)
        lists.add(inputs.columns[i], inputs.values[i]);
      lists.end_list();
    }
  }
  const nn::Tensor embedded = sum_rows(tape, table, lists);
  const nn::Tensor x = tape.variable(both);
  compute::gather(embedded.value, nullptr, both.block(0, kSummary, both.rows, embedded.cols()));
  tape.on_backward(
      [=] { compute::add_scaled(x.columns(kSummary, embedded.cols()).gradient, nullptr, embedded.gradient); });

  const nn::Tensor hidden = recur(tape, compute::kLstm, packing, linear(tape, x, tape.read(input_weights)),
                                  tape.read(recurrent_weights), carried);
  return linear(tape, hidden, tape.read(output_weights), tape.read(output_bias));
}

RrnNetwork::Replay RrnNetwork::replay(const Encoding& encoding, std::span<const Rating> ratings,
                                      std::span<const double> later) const {
  auto& steps = per_thread<Steps>();
  steps.clear();
  steps.add(encoding, ratings, later);
  nn::Tape& tape = nn::scratch_tape();
  const std::span<uint32_t> sequences = tape.array<uint32_t>(1 + later.size());
  std::iota(sequences.begin(), sequences.end(), 0);

  // Each later step starts from the state that the past has left.
  const View<float> states = tape.zeros(sequences.size(), compute::kLstm.state_parts * recurrent_weights.value.rows);
  const nn::Tensor past = run(tape, steps, sequences.first(1), states.slice(0, 1));
  for (size_t row = 1; row < states.rows; ++row) std::ranges::copy(states[0], states[row].begin());
  return {std::span(steps.targets).first(past.rows()), past.value,
          run(tape, steps, sequences.subspan(1), states.slice(1, later.size())).value};
}

}  // namespace recsys::models
