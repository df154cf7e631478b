#include "models/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compute/vectors.hpp"

namespace recsys::models {

data::Interactions likes_of_top_items(Training& training) {
  data::Interactions likes = training.likes();
  const size_t all = likes.items.size();
  likes.keep_most_popular(training.options.integer("max_items"));
  if (likes.items.size() < all) {
    training.notes.push_back(
        fmt::format(R"({} ranks only the {} most liked of {} items ("max_items"); als and item-knn rank all)",
                    training.model, likes.items.size(), all));
  }
  return likes;
}

void normalise(data::Sparse& likes, std::span<const uint32_t> degrees, double activity_discount) {
  for (size_t visitor = 0; visitor < likes.rows(); ++visitor) {
    const double activity = std::pow(likes.size(visitor), activity_discount);
    for (uint32_t i = likes.starts[visitor]; i < likes.starts[visitor + 1]; ++i) {
      likes.values[i] = 1 / std::sqrt(static_cast<float>(activity * degrees[likes.columns[i]]));
    }
  }
}

void multiply_rows(const data::Sparse& sparse, compute::View<const float> dense, compute::View<float> out, size_t begin,
                   size_t end) {
  for (size_t row = begin; row < end; ++row) {
    std::ranges::fill(out[row], 0.0F);
    compute::add_rows(dense, sparse.columns_of(row), sparse.values_of(row).data(), out[row].data());
  }
}

}  // namespace recsys::models
