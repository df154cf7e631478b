#include "nn/optimizer.hpp"

#include <algorithm>
#include <array>

#include "compute/vectors.hpp"

namespace recsys::nn {
namespace {

constexpr size_t kPieceRows = 64;

}  // namespace

Optimizer::Optimizer(Parameters& parameters, Method method, float rate, float decay)
    : parameters_(parameters), descent_{method, rate, 0}, decay_(decay) {
  for (const auto& [declared, value] : parameters) {
    states_.push_back({Matrix<float>(value.rows(), static_cast<size_t>(method) * value.cols()),
                       std::vector<uint32_t>(decay > 0 && declared.spread > 0 ? value.rows() : 0)});
  }
}

void Optimizer::step(std::span<Tape> tapes, compute::Workers& workers) {
  ++descent_.step;
  pieces_.clear();
  for (size_t tape = 0; tape < tapes.size(); ++tape) {
    for (size_t parameter = 0; parameter < states_.size(); ++parameter) {
      const auto rows = tapes[tape].gradient_of(parameter)->touched();
      for (size_t first = 0; first < rows.size(); first += kPieceRows) {
        pieces_.push_back({parameter, tape, rows.subspan(first, std::min(kPieceRows, rows.size() - first))});
      }
    }
  }
  // A batch that was too small to share out has too few rows to share out.
  workers.run_ranges(pieces_.size(), tapes.size() > 1 ? 1 : pieces_.size() + 1, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) update(pieces_[i], tapes);
  });
}

void Optimizer::update(const Piece& piece, std::span<Tape> tapes) {
  Matrix<float>& value = parameters_[piece.parameter].value;
  State& state = states_[piece.parameter];
  const auto now = static_cast<uint32_t>(descent_.step);
  std::array<compute::RowStep, kPieceRows> steps;
  size_t count = 0;
  for (const uint32_t row : piece.rows) {
    // A row belongs to the first tape that touched it.
    const auto gradient_on = [&](Tape& tape) { return (*tape.gradient_of(piece.parameter))[row]; };
    if (std::ranges::any_of(tapes.first(piece.tape), [&](Tape& tape) { return !gradient_on(tape).empty(); })) continue;
    const std::span<float> sum = gradient_on(tapes[piece.tape]);
    for (Tape& tape : tapes.subspan(piece.tape + 1)) {
      if (const auto more = gradient_on(tape); !more.empty()) compute::scale_add(1, more, 1, sum);
    }
    const uint32_t steps_due = state.last_steps.empty() ? 0 : now - std::exchange(state.last_steps[row], now);
    steps[count++] = {value[row].data(), state.memory[row].data(), sum.data(), decay_ * static_cast<float>(steps_due)};
  }
  compute::descend(descent_, {steps.data(), count}, value.cols());
}

}  // namespace recsys::nn
