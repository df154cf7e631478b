#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "compute/memory.hpp"

namespace recsys::store {

/// The element types, by their names in safetensors.
template <class T>
inline constexpr std::string_view kTypeName = std::is_same_v<T, float>      ? "F32"
                                              : std::is_same_v<T, double>   ? "F64"
                                              : std::is_same_v<T, uint32_t> ? "U32"
                                              : std::is_same_v<T, char>     ? "U8"
                                                                            : "";

struct Tensor {
  std::string type;
  size_t rows = 0;
  size_t cols = 0;
  std::shared_ptr<const compute::Memory> memory;
};

/// All that a trained model is: named matrices. Those whose names start with "user." are about single users, and are
/// stored apart from the rest so that they can be erased or left out.
class Weights {
 public:
  static constexpr size_t kAny = SIZE_MAX;

  static bool is_personal(std::string_view name) { return name.substr(name.rfind('/') + 1).starts_with("user."); }

  template <class T>
  void put(const std::string& name, compute::Matrix<T> matrix) {
    static_assert(!kTypeName<T>.empty());
    const size_t rows = matrix.rows();
    const size_t cols = matrix.cols();
    tensors[name] = {std::string(kTypeName<T>), rows, cols,
                     std::make_shared<compute::Memory>(std::move(matrix).release())};
  }

  /// Copies a vector.
  template <class Range>
  void put_values(const std::string& name, const Range& values) {
    compute::Matrix<typename Range::value_type> matrix(values.size());
    std::ranges::copy(values, matrix.data());
    put(name, std::move(matrix));
  }

  bool has(std::string_view name) const { return tensors.contains(name); }

  /// Refuses, as damage, a tensor that is missing or of another type or shape.
  template <class T = float>
  compute::View<const T> matrix(std::string_view name, size_t rows = kAny, size_t cols = kAny) const {
    const Tensor& tensor = find(name, kTypeName<T>, rows, cols);
    return {static_cast<const T*>(tensor.memory->data()), tensor.rows, tensor.cols};
  }

  template <class T = float>
  std::span<const T> values(std::string_view name, size_t size = kAny) const {
    const auto column = matrix<T>(name, size, 1);
    return {column.data, column.rows};
  }

  std::string_view text(std::string_view name) const {
    const auto bytes = values<char>(name);
    return {bytes.data(), bytes.size()};
  }

  /// A model within a model has its names after "PART/". Neither call copies any numbers.
  void put_part(std::string_view part, const Weights& inner);
  Weights part(std::string_view part) const;

  bool all_finite() const;

  std::map<std::string, Tensor, std::less<>> tensors;

 private:
  const Tensor& find(std::string_view name, std::string_view type, size_t rows, size_t cols) const;
};

}  // namespace recsys::store
