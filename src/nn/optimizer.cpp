#include "nn/optimizer.hpp"

#include <algorithm>

#include "base/per_thread.hpp"
#include "compute/vectors.hpp"

namespace recsys::nn {
namespace {

/// Deals rows out to the threads, in runs. A thread gets the same rows at every step, so what the optimiser remembers
/// of them stays in that thread's cache.
size_t part_of(uint32_t row, size_t parts) {
  constexpr uint32_t kRun = 8;
  constexpr uint32_t kGoldenRatio = 0x9E3779B9;
  return uint64_t{row / kRun * kGoldenRatio} * parts >> 32;
}

struct Workspace {
  std::vector<uint32_t> own;  ///< Places in one tape's gradient.
  std::vector<compute::RowStep> steps;
};

}  // namespace

Optimizer::Optimizer(Parameters& parameters, Method method, float rate, float decay, compute::Damping damping)
    : parameters_(parameters), descent_{method, rate, 0, damping} {
  for (const auto& [declared, value] : parameters) {
    states_.push_back({Matrix<float>(value.rows(), damping.memory(method) * value.cols()), Matrix<Visit>(value.rows()),
                       declared.spread > 0 ? decay : 0});
  }
}

void Optimizer::step(std::span<Tape> tapes, compute::Workers& workers) {
  ++descent_.step;
  workers.run(tapes.size(), [&](size_t part) {
    for (size_t parameter = 0; parameter < states_.size(); ++parameter) update(parameter, part, tapes);
  });
}

void Optimizer::update(size_t parameter, size_t part, std::span<Tape> tapes) {
  Matrix<float>& value = parameters_[parameter].value;
  State& state = states_[parameter];
  const auto now = static_cast<uint32_t>(descent_.step);
  auto& [own, steps] = per_thread<Workspace>();
  steps.clear();
  // Another core wrote most of a tape's gradient, so it is only ever read in order.
  for (Tape& tape : tapes) {
    Gradient& gradient = *tape.gradient_of(parameter);
    const auto rows = gradient.touched();
    own.resize(std::max(own.size(), rows.size()));
    size_t count = 0;
    for (uint32_t place = 0; place < rows.size(); ++place) {
      own[count] = place;
      count += part_of(rows[place], tapes.size()) == part ? 1 : 0;
    }
    for (const uint32_t place : std::span(own).first(count)) {
      const uint32_t row = rows[place];
      const std::span<float> sum = gradient.sums()[place];
      Visit& visit = state.visits.data()[row];
      if (visit.step != now) {
        const float decay = state.decay * static_cast<float>(now - visit.step);
        visit = {now, static_cast<uint32_t>(steps.size())};
        steps.push_back({value[row].data(), state.memory[row].data(), sum.data(), nullptr, decay});
        continue;
      }
      const float*& more = steps[visit.place].more;
      if (more != nullptr) compute::scale_add(1, {more, sum.size()}, 1, sum);
      more = sum.data();
    }
  }
  compute::descend(descent_, steps, value.cols());
}

}  // namespace recsys::nn
