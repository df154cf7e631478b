#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace recsys::compute {

/// Zeroed bytes, aligned for any SIMD load. Large blocks ask for huge pages, and cost nothing until they are touched.
class Memory {
 public:
  Memory() = default;
  explicit Memory(size_t size);
  Memory(Memory&& other) noexcept : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Memory& operator=(Memory&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Memory();

  void* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
};

/// Row-major numbers that belong to someone else. Rows start `stride` elements apart.
template <class T>
struct View {
  T* data = nullptr;
  size_t rows = 0;
  size_t cols = 0;
  size_t stride = cols;

  std::span<T> operator[](size_t row) const { return {data + row * stride, cols}; }
  View block(size_t row, size_t col, size_t row_count, size_t col_count) const {
    return {data + row * stride + col, row_count, col_count, stride};
  }
  View slice(size_t row, size_t row_count) const { return block(row, 0, row_count, cols); }
  operator View<const T>() const { return {data, rows, cols, stride}; }
};

/// Row-major numbers in `Memory` of their own. A vector is a matrix of one column.
template <class T>
class Matrix {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  Matrix() = default;
  explicit Matrix(size_t rows, size_t cols = 1) : memory_(rows * cols * sizeof(T)), rows_(rows), cols_(cols) {}

  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }
  T* data() { return static_cast<T*>(memory_.data()); }
  const T* data() const { return static_cast<const T*>(memory_.data()); }
  std::span<T> flat() { return {data(), rows_ * cols_}; }
  std::span<const T> flat() const { return {data(), rows_ * cols_}; }
  std::span<T> operator[](size_t row) { return view()[row]; }
  std::span<const T> operator[](size_t row) const { return view()[row]; }
  View<T> view() { return {data(), rows_, cols_}; }
  View<const T> view() const { return {data(), rows_, cols_}; }

  /// Keeps only the first `count` rows.
  Matrix first_rows(size_t count) && {
    if (count == rows_) return std::move(*this);
    Matrix kept(count, cols_);
    std::copy_n(data(), count * cols_, kept.data());
    return kept;
  }

  Memory release() && { return std::move(memory_); }

 private:
  Memory memory_;
  size_t rows_ = 0;
  size_t cols_ = 0;
};

inline Matrix<float> copy_of(View<const float> view) {
  Matrix<float> copy(view.rows, view.cols);
  for (size_t row = 0; row < view.rows; ++row) std::ranges::copy(view[row], copy[row].begin());
  return copy;
}

constexpr size_t ceil_div(size_t count, size_t step) { return (count + step - 1) / step; }
constexpr size_t round_up(size_t count, size_t step) { return ceil_div(count, step) * step; }

}  // namespace recsys::compute
