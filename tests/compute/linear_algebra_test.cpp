#include <omp.h>

#include <cmath>
#include <vector>

#include "base/random.hpp"
#include "compute/inverse.hpp"
#include "compute/matmul.hpp"
#include "compute/vectors.hpp"
#include "support/property.hpp"

namespace recsys::test {
namespace {

using compute::Matrix;

Matrix<float> random_matrix(size_t rows, size_t cols, Random& random) {
  Matrix<float> matrix(rows, cols);
  for (float& value : matrix.flat()) value = 2 * random.uniform() - 1;
  return matrix;
}

/// The largest difference between `actual` and `expected(i)`.
template <class Expected>
double worst_error(std::span<const float> actual, Expected expected) {
  double worst = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    const double error = std::abs(actual[i] - expected(i));
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  return worst;
}

template <class Term>
double sum_over(size_t count, Term term) {
  double sum = 0;
  for (size_t i = 0; i < count; ++i) sum += term(i);
  return sum;
}

}  // namespace

TEST_CASE("the vector kernels agree with plain loops, on every CPU path") {
  on_each_cpu_path([] {
    Random random(1);
    for (const size_t cols : {1, 7, 16, 50, 64, 255, 600}) {
      INFO(cols, " columns");
      const Matrix<float> table = random_matrix(41, cols, random);
      const Matrix<float> weights = random_matrix(41, 1, random);
      const auto x = table[40];
      const auto start = table[39];
      std::vector<uint32_t> rows(37);
      for (uint32_t& row : rows) row = random.below(41);
      const auto dot = [&](size_t i) { return sum_over(cols, [&](size_t c) { return table[rows[i]][c] * x[c]; }); };
      const auto check = [&](auto kernel, auto expected) {
        std::vector<float> out(start.begin(), start.end());
        kernel(out);
        CHECK(worst_error(out, expected) < 1e-3);
      };

      std::vector<float> dots(rows.size());
      compute::dot_rows(table.view(), rows, x.data(), dots.data());
      CHECK(worst_error(dots, dot) < 1e-3);
      check([&](auto& out) { compute::scale_add(2, x, -3, out); }, [&](size_t c) { return 2 * x[c] - 3 * start[c]; });
      check([&](auto& out) { compute::add_rows(table.view(), rows, weights.data(), out.data()); },
            [&](size_t c) {
              return start[c] + sum_over(37, [&](size_t i) { return weights[i][0] * table[rows[i]][c]; });
            });
      check([&](auto& out) { compute::add_all_rows(table.view(), weights.data(), out.data()); },
            [&](size_t c) { return start[c] + sum_over(41, [&](size_t i) { return weights[i][0] * table[i][c]; }); });
      check(
          [&](auto& out) {
            compute::add_errors_times_rows(table.view(), rows, weights.data(), x.data(), 1, out.data());
          },
          [&](size_t c) {
            return start[c] + sum_over(37, [&](size_t i) { return weights[i][0] * (dots[i] - 1) * table[rows[i]][c]; });
          });

      std::vector<float> values(cols);
      CHECK(compute::find_at_least(values, 1) == cols);
      CHECK(compute::all_finite(values));
      for (const size_t place : {cols - 1, cols / 2, size_t{0}}) {
        std::vector<float> spoiled(cols);
        spoiled[place] = place % 2 == 0 ? NAN : -INFINITY;
        CHECK(!compute::all_finite(spoiled));
        values[place] = 1;
        CHECK(compute::find_at_least(values, 1) == place);
      }
    }
  });
}

TEST_CASE("products agree with plain loops, and leave the host's OpenMP setting alone") {
  Random random(2);
  const int threads_before = omp_get_max_threads();
  omp_set_num_threads(3);
  const Matrix<float> a = random_matrix(40, 40, random);
  const Matrix<float> b = random_matrix(40, 40, random);
  for (int variant = 0; variant < 8; ++variant) {
    const bool turn_a = (variant & 1) != 0;
    const bool turn_b = (variant & 2) != 0;
    const bool adds = (variant & 4) != 0;
    Matrix<float> out(5, 19);
    std::ranges::fill(out.flat(), 1);
    compute::matmul({a.view().block(0, 0, turn_a ? 33 : 5, turn_a ? 5 : 33), turn_a},
                    {b.view().block(0, 0, turn_b ? 19 : 33, turn_b ? 33 : 19), turn_b}, out.view(),
                    adds ? compute::Into::kAdd : compute::Into::kOverwrite);
    const auto expected = [&](size_t at) {
      const size_t i = at / 19;
      const size_t j = at % 19;
      return (adds ? 1 : 0) +
             sum_over(33, [&](size_t k) { return (turn_a ? a[k][i] : a[i][k]) * (turn_b ? b[j][k] : b[k][j]); });
    };
    CHECK(worst_error(out.flat(), expected) < 1e-4);
  }
  CHECK(omp_get_max_threads() == 3);
  omp_set_num_threads(threads_before);

  compute::Workers workers(2);
  const Matrix<float> tall = random_matrix(5000, 6, random);
  const auto expected = [&](size_t at) {
    return sum_over(5000, [&](size_t k) { return tall[k][at / 6] * tall[k][at % 6]; });
  };
  CHECK(worst_error(compute::gram(tall.view(), workers).flat(), expected) < 1e-2);
}

TEST_CASE("a symmetric matrix times its inverse is the identity") {
  compute::Workers workers(2);
  Random random(3);
  for (const size_t size : {1, 5, 192, 193, 600}) {
    INFO("size ", size);
    Matrix<float> matrix = compute::gram(random_matrix(50, size, random).view(), workers);
    compute::SymmetricMatrix symmetric(size);
    for (size_t row = 0; row < size; ++row) {
      matrix[row][row] += 5;
      symmetric.set_row(row, matrix[row].first(row + 1));
    }
    symmetric.invert(workers, [](double) {});
    Matrix<float> inverse(size, size);
    symmetric.expand(inverse.view(), workers);
    Matrix<float> product(size, size);
    compute::matmul(matrix.view(), inverse.view(), product.view());
    CHECK(worst_error(product.flat(), [&](size_t at) { return at / size == at % size ? 1 : 0; }) < 1e-3);
  }
}

}  // namespace recsys::test
