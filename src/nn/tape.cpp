#include "nn/tape.hpp"

#include <algorithm>

#include "base/per_thread.hpp"
#include "compute/layers.hpp"

namespace recsys::nn {

Tape::Tape(Precision precision) : rounds_(precision == Precision::kMixed && compute::has_bf16()) {}

Tape::Tape(Parameters& parameters, Precision precision) : Tape(precision) {
  for (const auto& [declared, value] : parameters) gradients_.emplace_back(value.rows(), value.cols());
}

void Tape::reset(Random random) {
  // A pass that outgrew its block leaves one that holds all it used.
  if (blocks_.size() > 1) {
    size_t total = 0;
    for (const compute::Memory& block : blocks_) total += block.size();
    blocks_.clear();
    blocks_.emplace_back(total);
  }
  used_ = 0;
  closures_.clear();
  for (Gradient& gradient : gradients_) gradient.clear();
  loss_ = 0;
  random_ = random;
}

void Tape::backward() {
  for (; !closures_.empty(); closures_.pop_back()) FunctionRef(closures_.back())();
}

Tensor Tape::read(const Parameter& parameter) {
  Gradient* const gradient = gradient_of(parameter.index);
  return {parameter.value, gradient != nullptr ? gradient->whole() : View<float>()};
}

View<float> Tape::zeros(size_t rows, size_t cols) {
  const View<float> all = matrix(rows, cols);
  std::fill_n(all.data, rows * cols, 0.0F);
  return all;
}

compute::Operand Tape::operand(View<const float> matrix, std::span<const uint32_t> rows) {
  const auto copy_as = [&]<class T>(T) -> compute::Operand {
    const View<T> copy = this->matrix<T>(rows.empty() ? matrix.rows : rows.size(), matrix.cols);
    compute::gather(matrix, rows.empty() ? nullptr : rows.data(), copy);
    return copy;
  };
  if (rounds_) return copy_as(compute::Bf16());
  return rows.empty() ? matrix : copy_as(float());
}

void* Tape::allocate(size_t bytes) {
  constexpr size_t kAlignment = 64;
  constexpr size_t kLeastBlock = size_t{1} << 16;
  bytes = compute::round_up(bytes, kAlignment);
  if (blocks_.empty() || used_ + bytes > blocks_.back().size()) {
    blocks_.emplace_back(std::max(bytes, blocks_.empty() ? kLeastBlock : blocks_.front().size() / 2));
    used_ = 0;
  }
  return static_cast<char*>(blocks_.back().data()) + std::exchange(used_, used_ + bytes);
}

Tape& scratch_tape() {
  auto& tape = per_thread<Tape>();
  tape.reset();
  return tape;
}

}  // namespace recsys::nn
