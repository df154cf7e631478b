#include "nn/recurrent.hpp"

#include <algorithm>
#include <numeric>

#include "compute/layers.hpp"
#include "compute/vectors.hpp"
#include "nn/products.hpp"

namespace recsys::nn {
namespace {

using compute::Into;

/// The rows of a packing by time: all first steps, then all second steps, and so on. The sequences that are still
/// running at one time thus share a matrix product.
class ByTime {
 public:
  ByTime(Tape& tape, Packing packing) : rows_(tape.array<uint32_t>(packing.rows())) {
    const std::span<uint32_t> starts = tape.array<uint32_t>(packing.rows() + 1);
    std::span<uint32_t> running = tape.array<uint32_t>(packing.sequences());
    std::iota(running.begin(), running.end(), 0);
    size_t time = 0;
    for (starts[0] = 0; !running.empty(); ++time) {
      std::ranges::transform(running, &rows_[starts[time]], [&](uint32_t i) { return packing.starts[i] + time; });
      starts[time + 1] = starts[time] + running.size();
      const auto ended = std::ranges::remove(running, time + 1, [&](uint32_t i) { return packing.length(i); });
      running = running.first(running.size() - ended.size());
    }
    starts_ = starts.first(time + 1);
  }

  size_t times() const { return starts_.size() - 1; }
  std::span<const uint32_t> rows(size_t time) const { return rows_.subspan(starts_[time], size(time)); }
  /// The part for one time of a matrix that is in this order.
  View<float> part(View<float> all, size_t time) const { return all.slice(starts_[time], size(time)); }

 private:
  size_t size(size_t time) const { return starts_[time + 1] - starts_[time]; }

  std::span<uint32_t> rows_;
  std::span<const uint32_t> starts_;
};

void carry_on(Packing packing, View<const float> states, View<float> carried) {
  for (size_t i = 0; i < carried.rows; ++i) std::ranges::copy(states[packing.starts[i + 1] - 1], carried[i].begin());
}

}  // namespace

Tensor recur(Tape& tape, const compute::Cell& cell, Packing packing, Tensor inputs, Tensor weights,
             View<float> carried) {
  const size_t units = weights.rows();
  const ByTime order(tape, packing);
  const View<float> after = tape.matrix(packing.rows(), cell.state_parts * units);
  const View<float> before = tape.matrix(packing.rows(), after.cols);  // By time, as are the gates.
  const View<float> gates = tape.matrix(packing.rows(), weights.cols());
  const auto hidden = [=](View<float> states) { return states.block(0, 0, states.rows, units); };
  const auto step_at = [=](size_t time, size_t i) {
    const uint32_t row = order.rows(time)[i];
    return compute::CellStep{units, inputs.value[row].data(), order.part(gates, time)[i].data(),
                             order.part(before, time)[i].data(), after[row].data()};
  };

  const Factor recurrent = columns_of(tape, weights.value);
  for (size_t time = 0; time < order.times(); ++time) {
    const Tape::Scope scope(tape);
    const auto rows = order.rows(time);
    const View<float> states = order.part(before, time);
    if (time == 0 && carried.rows == 0) {
      std::fill_n(before.data, rows.size() * before.cols, 0.0F);
      std::fill_n(gates.data, rows.size() * gates.cols, 0.0F);
    } else {
      for (size_t i = 0; i < rows.size(); ++i)
        std::ranges::copy(time == 0 ? carried[i] : after[rows[i] - 1], states[i].begin());
      multiply(rows_of(tape, hidden(states)), recurrent, order.part(gates, time));
    }
    for (size_t i = 0; i < rows.size(); ++i) cell.forward(step_at(time, i));
  }
  carry_on(packing, after, carried);

  const Tensor out = tape.variable(after);
  tape.on_backward([=, &tape] {
    const Factor transposed = order.times() > 1 ? as_columns(tape, rows_of(tape, weights.value)) : Factor();
    for (size_t time = order.times(); time-- > 0;) {
      const Tape::Scope scope(tape);
      const auto rows = order.rows(time);
      const View<float> back = tape.zeros(rows.size(), after.cols);
      for (size_t i = 0; i < rows.size(); ++i) {
        cell.backward(step_at(time, i),
                      {out.gradient[rows[i]].data(), inputs.gradient[rows[i]].data(), back[i].data()});
      }
      if (time == 0) break;
      multiply(rows_of(tape, order.part(gates, time)), transposed, hidden(back), Into::kAdd);
      for (size_t i = 0; i < rows.size(); ++i) compute::scale_add(1, back[i], 1, out.gradient[rows[i] - 1]);
    }
    if (weights.has_gradient()) {
      multiply(columns_of(tape, hidden(before)), columns_of(tape, gates), weights.gradient, Into::kAdd);
    }
  });
  return out.columns(0, units);
}

Tensor advance(Tape& tape, const compute::Cell& cell, Tensor inputs, Tensor weights, Tensor before) {
  const Tensor recalled = linear(tape, before, weights);
  // The cell works in the product's gradient, and leaves just that there.
  compute::gather(recalled.value, nullptr, recalled.gradient);
  const View<float> after = tape.matrix(before.rows(), before.cols());
  const auto step_at = [=](size_t i) {
    return compute::CellStep{after.cols, inputs.value[i].data(), recalled.gradient[i].data(), before.value[i].data(),
                             after[i].data()};
  };
  for (size_t i = 0; i < after.rows; ++i) cell.forward(step_at(i));
  const Tensor out = tape.variable(after);
  tape.on_backward([=] {
    for (size_t i = 0; i < after.rows; ++i) {
      cell.backward(step_at(i), {out.gradient[i].data(), inputs.gradient[i].data(), before.gradient[i].data()});
    }
  });
  return out;
}

Tensor discounted_sums(Tape& tape, Packing packing, Tensor x, float discount, View<float> carried) {
  const View<float> sums = tape.matrix(x.rows(), x.cols());
  compute::gather(x.value, nullptr, sums);
  for (size_t i = 0; i < packing.sequences(); ++i) {
    if (carried.rows != 0) compute::scale_add(discount, carried[i], 1, sums[packing.starts[i]]);
    for (size_t row = packing.starts[i] + 1; row < packing.starts[i + 1]; ++row) {
      compute::scale_add(discount, sums[row - 1], 1, sums[row]);
    }
  }
  carry_on(packing, sums, carried);

  const Tensor out = tape.variable(sums);
  tape.on_backward([=] {
    for (size_t i = 0; i < packing.sequences(); ++i) {
      for (size_t row = packing.starts[i + 1] - 1; row > packing.starts[i]; --row) {
        compute::scale_add(discount, out.gradient[row], 1, out.gradient[row - 1]);
      }
    }
    if (x.has_gradient()) compute::add_scaled(out.gradient, nullptr, x.gradient);
  });
  return out;
}

}  // namespace recsys::nn
