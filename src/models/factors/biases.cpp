#include "models/factors/biases.hpp"

#include <cmath>
#include <numeric>

namespace recsys::models {
namespace {

using data::Row;

/// Calls `visit(visitor, item, rating)` for each rating.
template <class Visit>
void for_each_rating(const data::Sparse& ratings, Visit visit) {
  for (Row visitor = 0; visitor < ratings.rows(); ++visitor) {
    for (size_t i = ratings.starts[visitor]; i < ratings.starts[visitor + 1]; ++i) {
      visit(visitor, ratings.columns[i], ratings.values[i]);
    }
  }
}

}  // namespace

Biases::Biases(const data::Sparse& ratings, bool mean_only)
    : mean(std::reduce(ratings.values.begin(), ratings.values.end(), 0.0,
                       [](double sum, double rating) { return sum + rating; }) /
           static_cast<double>(ratings.size())),
      of_visitors(ratings.rows()),
      of_items(ratings.cols) {
  if (!mean_only) fit(ratings);
  double squares = 0;
  for_each_rating(ratings, [&](Row visitor, Row item, float rating) {
    const double error = rating - mean - of_visitors[visitor] - of_items[item];
    squares += error * error;
  });
  if (squares > 0) unit = std::sqrt(squares / static_cast<double>(ratings.size()));
}

void Biases::standardise(data::Sparse& ratings) const {
  for (float& rating : ratings.values) rating = static_cast<float>((rating - mean) / unit);
}

/// Solves for the items' biases and the visitors' in turn. Each is a sum of ratings, which never changes, less a sum of
/// the other side's biases.
void Biases::fit(const data::Sparse& ratings) {
  constexpr int kRounds = 10;
  std::vector<double> visitor_sums(ratings.rows());
  std::vector<double> item_sums(ratings.cols);
  std::vector<double> item_weights(ratings.cols, kItemZeros);
  for_each_rating(ratings, [&](Row visitor, Row item, float rating) {
    visitor_sums[visitor] += rating - mean;
    item_sums[item] += rating - mean;
    ++item_weights[item];
  });

  std::vector<double> item_errors = item_sums;
  for (int round = 0; round < kRounds; ++round) {
    for (Row item = 0; item < ratings.cols; ++item) of_items[item] = item_errors[item] / item_weights[item];
    item_errors = item_sums;
    for (Row visitor = 0; visitor < ratings.rows(); ++visitor) {
      const std::span<const Row> items = ratings.columns_of(visitor);
      const double explained =
          std::transform_reduce(items.begin(), items.end(), 0.0, std::plus(), [&](Row item) { return of_items[item]; });
      const double bias = (visitor_sums[visitor] - explained) / (static_cast<double>(items.size()) + kVisitorZeros);
      of_visitors[visitor] = bias;
      for (const Row item : items) item_errors[item] -= bias;
    }
  }
}

}  // namespace recsys::models
