#include "nn/parameters.hpp"

#include <numbers>

namespace recsys::nn {

Parameter Parameters::add(const Declaration& declared, Random& random) {
  Matrix<float> value(declared.rows, declared.cols);
  const float range = 2 * std::numbers::sqrt3_v<float> * declared.spread;
  for (size_t row = 0; row < declared.rows; ++row) {
    for (float& weight : value[row].first(declared.random_cols))
      weight = declared.mean + range * (random.uniform() - 0.5F);
  }
  entries_.push_back({declared, std::move(value)});
  return {entries_.back().value.view(), entries_.size() - 1};
}

}  // namespace recsys::nn
