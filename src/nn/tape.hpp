#pragma once

#include <new>
#include <span>
#include <type_traits>
#include <vector>

#include "base/random.hpp"
#include "compute/matmul.hpp"
#include "nn/gradient.hpp"
#include "nn/parameters.hpp"

namespace recsys::nn {

/// A value on a tape, a row for each example, and the place where its gradient adds up. A constant has no such place.
struct Tensor {
  size_t rows() const { return value.rows; }
  size_t cols() const { return value.cols; }
  bool has_gradient() const { return gradient.data != nullptr; }

  /// Each shares the memory of this, so it costs nothing in either direction.
  Tensor columns(size_t first, size_t count) const {
    return {value.block(0, first, rows(), count), has_gradient() ? gradient.block(0, first, rows(), count) : gradient};
  }
  Tensor slice(size_t first, size_t count) const {
    return {value.slice(first, count), has_gradient() ? gradient.slice(first, count) : gradient};
  }

  View<const float> value;
  View<float> gradient;
};

enum class Precision {
  kFull,
  kMixed,  ///< The two sides of a matrix product are rounded to Bf16, where the CPU gains by it. All else is float.
};

/// One pass through a network, on one thread. An operation is a plain function that works out its result and leaves
/// here a closure that passes the gradient back. Results and closures last until `reset`, which keeps their memory for
/// the next pass.
class Tape {
 public:
  /// Gives back, at its end, the memory that was taken during its life, so that the turns of a loop share a warm cache.
  class Scope {
   public:
    explicit Scope(Tape& tape) : tape_(tape), blocks_(tape.blocks_.size()), used_(tape.used_) {}
    Scope(const Scope&) = delete;
    ~Scope() { tape_.used_ = tape_.blocks_.size() == blocks_ ? used_ : 0; }

   private:
    Tape& tape_;
    size_t blocks_;
    size_t used_;
  };

  /// It takes every parameter for a constant.
  explicit Tape(Precision precision = Precision::kFull);
  /// It gathers gradients for these.
  Tape(Parameters& parameters, Precision precision);

  void reset(Random random = Random(0));

  /// Runs the closures, last first.
  void backward();

  double loss() const { return loss_; }
  Random& random() { return random_; }
  /// Whether the sides of its products are rounded to Bf16.
  bool rounds() const { return rounds_; }

  /// Null for a constant.
  Gradient* gradient_of(size_t index) { return index < gradients_.size() ? &gradients_[index] : nullptr; }

  /// The whole of a parameter. Large tables are read by rows instead: see tables.hpp.
  Tensor read(const Parameter& parameter);

  /// Gives `value` a gradient of zeros.
  Tensor variable(View<const float> value) { return {value, zeros(value.rows, value.cols)}; }

  /// The first two are uninitialised.
  template <class T>
  std::span<T> array(size_t size) {
    return {static_cast<T*>(allocate(size * sizeof(T))), size};
  }
  template <class T = float>
  View<T> matrix(size_t rows, size_t cols) {
    return {array<T>(rows * cols).data(), rows, cols};
  }
  View<float> zeros(size_t rows, size_t cols);

  /// `matrix` in the precision of this tape's products. With `rows`, only those.
  compute::Operand operand(View<const float> matrix, std::span<const uint32_t> rows = {});

  void add_loss(double loss) { loss_ += loss; }

  /// `pass_back` captures by value.
  template <class Closure>
  void on_backward(const Closure& pass_back) {
    static_assert(std::is_trivially_destructible_v<Closure>);
    closures_.emplace_back(*new (allocate(sizeof(Closure))) Closure(pass_back));
  }

 private:
  void* allocate(size_t bytes);

  std::vector<compute::Memory> blocks_;
  size_t used_ = 0;  ///< Of the last block.
  std::vector<FunctionRef<void()>> closures_;
  std::vector<Gradient> gradients_;
  bool rounds_ = false;
  double loss_ = 0;
  Random random_{0};
};

/// This thread's tape for answering, just reset.
Tape& scratch_tape();

}  // namespace recsys::nn
