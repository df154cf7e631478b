// The kernels against steps whose gradients are taken by finite differences of the losses as they are documented.

#include "compute/factor_steps.hpp"

#include <cmath>
#include <functional>
#include <vector>

#include "base/random.hpp"
#include "compute/vectors.hpp"
#include "support/property.hpp"

namespace recsys::test {
namespace {

using compute::RowState;

/// Five users and then five items, each a row of factors and a bias.
struct Problem {
  static constexpr uint32_t kRows = 5;
  using Numbers = std::vector<std::vector<double>>;  ///< By row: the factors, and last the bias.

  explicit Problem(size_t width) : table(2 * kRows, width), anchors(kRows, width), states(2 * kRows) {
    Random random(width);
    for (float& value : table.flat()) value = 0.2F * random.normal();
    for (float& value : anchors.flat()) value = 0.2F * random.normal();
    const auto pace = [&] { return compute::Pace{0.05F + 0.1F * random.uniform(), 1 - 0.1F * random.uniform()}; };
    for (RowState& state : states) state = {pace(), pace(), random.normal()};
  }

  compute::Factors factors() {
    return {table.view().slice(0, kRows), table.view().slice(kRows, kRows), states.data(), states.data() + kRows};
  }

  Numbers numbers() const {
    Numbers all;
    for (size_t row = 0; row < table.rows(); ++row) {
      all.emplace_back(table[row].begin(), table[row].end()).push_back(states[row].bias);
    }
    return all;
  }

  /// One step down `loss` for `rows`.
  Numbers stepped(const std::vector<uint32_t>& rows, bool is_anchored,
                  const std::function<double(Numbers&)>& loss) const {
    Numbers before = numbers();
    Numbers after = before;
    for (const uint32_t row : rows) {
      for (size_t i = 0; i <= table.cols(); ++i) {
        const double x = before[row][i];
        before[row][i] = x + 1e-5;
        const double above = loss(before);
        before[row][i] = x - 1e-5;
        const double slope = (above - loss(before)) / 2e-5;
        before[row][i] = x;
        const compute::Pace pace = i < table.cols() ? states[row].factor_pace : states[row].bias_pace;
        const double anchor = is_anchored && row < kRows && i < table.cols() ? anchors[row][i] : 0;
        after[row][i] = anchor + pace.keep * (x - anchor) - pace.rate * slope;
      }
    }
    return after;
  }

  compute::Matrix<float> table;
  compute::Matrix<float> anchors;
  std::vector<RowState> states;
};

double score(const Problem::Numbers& numbers, uint32_t user, uint32_t item) {
  double sum = numbers[item].back();
  for (size_t i = 0; i + 1 < numbers[user].size(); ++i) sum += numbers[user][i] * numbers[item][i];
  return sum;
}

double distance(const Problem::Numbers& a, const Problem::Numbers& b) {
  double largest = 0;
  for (size_t row = 0; row < a.size(); ++row) {
    for (size_t i = 0; i < a[row].size(); ++i) largest = std::max(largest, std::abs(a[row][i] - b[row][i]));
  }
  return largest;
}

constexpr std::array<size_t, 5> kWidths{16, 32, 64, 112, 128};

}  // namespace

TEST_SUITE("factor steps") {
  TEST_CASE("a rating step goes down the squared error, and decays towards zero or the anchor") {
    on_each_cpu_path([] {
      for (const size_t width : kWidths) {
        for (const bool is_anchored : {false, true}) {
          Problem problem(width);
          const auto expected = problem.stepped({1, 8, 4, 5}, is_anchored, [](Problem::Numbers& x) {
            return (std::pow(0.7 - score(x, 1, 8) - x[1].back(), 2) + std::pow(-1 - score(x, 4, 5) - x[4].back(), 2)) /
                   2;
          });
          const std::array<compute::MatrixCell, 2> cells{{{1, 3, 0.7F}, {4, 0, -1}}};
          compute::rating_steps(problem.factors(), is_anchored ? problem.anchors.data() : nullptr, cells);
          CHECK(distance(problem.numbers(), expected) < 1e-5);
        }
      }
    });
  }

  TEST_CASE("a ranking step goes up the log of the chance of the right order") {
    on_each_cpu_path([] {
      for (const size_t width : kWidths) {
        Problem problem(width);
        auto expected = problem.stepped({2, 6, 9}, false, [](Problem::Numbers& x) {
          return std::log1p(std::exp(score(x, 2, 9) - score(x, 2, 6)));
        });
        compute::ranking_steps(problem.factors(), std::array{compute::Triple{2, 1, 4}});
        expected[2].back() = problem.states[2].bias;  // A user's bias is in no score.
        CHECK(distance(problem.numbers(), expected) < 1e-5);
      }
    });
  }

  TEST_CASE("a long run is its batches one after another, the last one short") {
    on_each_cpu_path([] {
      Random random(1);
      std::vector<compute::MatrixCell> cells(2 * compute::kLanes + 3);
      for (compute::MatrixCell& cell : cells) cell = {random.below(5), random.below(5), random.normal()};
      Problem whole(16);
      Problem parts(16);
      compute::rating_steps(whole.factors(), nullptr, cells);
      compute::rating_steps(parts.factors(), nullptr, std::span(cells).first(2 * compute::kLanes));
      CHECK(whole.numbers() != parts.numbers());
      compute::rating_steps(parts.factors(), nullptr, std::span(cells).last(3));
      CHECK(whole.numbers() == parts.numbers());
    });
  }

  TEST_CASE("add_to_rows adds to each row as often as it is named") {
    on_each_cpu_path([] {
      Problem problem(32);
      auto expected = problem.numbers();
      const std::span<const float> x = problem.anchors[0];
      for (size_t i = 0; i < x.size(); ++i) {
        expected[3][i] += 2.5 * x[i];
        expected[7][i] -= x[i];
      }
      compute::add_to_rows(problem.table.view(), std::array{3U, 7U, 3U}, std::array{2.0F, -1.0F, 0.5F}.data(),
                           x.data());
      CHECK(distance(problem.numbers(), expected) < 1e-6);
    });
  }
}

}  // namespace recsys::test
