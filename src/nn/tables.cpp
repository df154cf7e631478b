#include "nn/tables.hpp"

#include "compute/layers.hpp"
#include "compute/vectors.hpp"

namespace recsys::nn {

Tensor look_up(Tape& tape, const Parameter& table, std::span<const uint32_t> rows) {
  const View<float> value = tape.matrix(rows.size(), table.value.cols);
  compute::gather(table.value, rows.data(), value);
  Gradient* const gradient = tape.gradient_of(table.index);
  if (gradient == nullptr) return {value};
  const Tensor out = tape.variable(value);
  tape.on_backward([=] { gradient->add(out.gradient, nullptr, rows); });
  return out;
}

Tensor sum_rows(Tape& tape, const Parameter& table, const Lists& lists) {
  const View<float> value = tape.zeros(lists.size(), table.value.cols);
  for (size_t i = 0; i < lists.size(); ++i) {
    compute::add_rows(table.value, lists.rows(i), lists.values(i).data(), value[i].data());
  }
  Gradient* const gradient = tape.gradient_of(table.index);
  if (gradient == nullptr) return {value};
  const Tensor out = tape.variable(value);
  tape.on_backward([=] {
    for (size_t i = 0; i < lists.size(); ++i) {
      gradient->add(out.gradient.slice(i, 1), lists.values(i).data(), lists.rows(i));
    }
  });
  return out;
}

Tensor score_rows(Tape& tape, Tensor x, const Parameter& table, const Lists& lists) {
  const View<float> value = tape.matrix(lists.all_rows().size(), 1);
  for (size_t i = 0; i < lists.size(); ++i) {
    compute::dot_rows(table.value, lists.rows(i), x.value[i].data(), value.data + lists.start(i));
  }
  const Tensor out = tape.variable(value);
  tape.on_backward([=, gradient = tape.gradient_of(table.index)] {
    // Two loops, so that the table and its gradient need not share the cache.
    for (size_t i = 0; x.has_gradient() && i < lists.size(); ++i) {
      compute::add_rows(table.value, lists.rows(i), out.gradient.data + lists.start(i), x.gradient[i].data());
    }
    for (size_t i = 0; gradient != nullptr && i < lists.size(); ++i) {
      gradient->add(x.value.slice(i, 1), out.gradient.data + lists.start(i), lists.rows(i));
    }
  });
  return out;
}

}  // namespace recsys::nn
