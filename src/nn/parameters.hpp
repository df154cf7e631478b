#pragma once

#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "base/random.hpp"
#include "compute/memory.hpp"

namespace recsys::nn {

using compute::Matrix;
using compute::View;

/// A matrix of weights that belongs to someone else: to `Parameters` in training, and to a stored model afterwards.
struct Parameter {
  static constexpr size_t kFrozen = SIZE_MAX;

  View<const float> value;
  size_t index = kFrozen;  ///< Its place among the `Parameters`.
};

struct Declaration {
  std::string name;
  size_t rows = 0;
  size_t cols = 0;
  /// The standard deviation of its first values. One with none, such as a bias, is not regularised.
  float spread = 0;
  size_t random_cols = cols;  ///< The columns after these start as zeros.
  float mean = 0;             ///< Of the first values of the others.
};

/// Glorot's spread, which keeps the size of signals steady through a layer.
inline float balanced_spread(size_t inputs, size_t outputs) {
  return std::sqrt(2 / static_cast<float>(inputs + outputs));
}

/// Where a network gets its parameters. Its one constructor thus serves to count, to create and to load them.
using Source = FunctionRef<Parameter(const Declaration&)>;

/// A matrix with Glorot's spread, or several such side by side.
inline Parameter balanced(Source source, const std::string& name, size_t inputs, size_t outputs, size_t parts = 1) {
  return source({name, inputs, parts * outputs, balanced_spread(inputs, outputs)});
}

/// The weights that one training learns.
class Parameters {
 public:
  struct Entry {
    Declaration declared;
    Matrix<float> value;
  };

  Parameter add(const Declaration& declared, Random& random);

  size_t size() const { return entries_.size(); }
  Entry& operator[](size_t index) { return entries_[index]; }
  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }

 private:
  std::vector<Entry> entries_;
};

}  // namespace recsys::nn
