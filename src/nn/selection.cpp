#include "nn/selection.hpp"

#include "compute/attention.hpp"
#include "compute/layers.hpp"

namespace recsys::nn {

Tensor take_rows(Tape& tape, Tensor x, std::span<const uint32_t> rows) {
  const View<float> value = tape.matrix(rows.size(), x.cols());
  compute::gather(x.value, rows.data(), value);
  const Tensor out = tape.variable(value);
  tape.on_backward([=] { compute::scatter_add(out.gradient, nullptr, rows, x.gradient); });
  return out;
}

Tensor softmax(Tape& tape, Tensor scores, std::span<const uint32_t> counts) {
  const View<float> shares = tape.matrix(scores.rows(), scores.cols());
  compute::gather(scores.value, nullptr, shares);
  compute::partial_softmax(shares, {counts.data(), shares.rows, 1, counts.size() == 1 ? 0U : 1U});
  const Tensor out = tape.variable(shares);
  tape.on_backward([=] {
    compute::pass_softmax(shares, 1, out.gradient);
    compute::add_scaled(out.gradient, nullptr, scores.gradient);
  });
  return out;
}

Tensor pool(Tape& tape, Tensor values, Tensor scores, std::span<const uint32_t> counts) {
  const size_t groups = counts.size();
  const size_t size = values.rows() / groups;
  const Tensor shares =
      softmax(tape, {{scores.value.data, groups, size}, {scores.gradient.data, groups, size}}, counts);
  const View<float> means = tape.zeros(groups, values.cols());
  compute::add_scaled(values.value, shares.value.data, means);
  const Tensor out = tape.variable(means);
  tape.on_backward([=] {
    if (values.has_gradient()) compute::add_scaled(out.gradient, shares.value.data, values.gradient);
    compute::dot_each(values.value, out.gradient, shares.gradient.data);
  });
  return out;
}

}  // namespace recsys::nn
