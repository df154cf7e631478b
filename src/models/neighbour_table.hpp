#pragma once

#include "models/model.hpp"

namespace recsys::models {

/// For each item, a few others with positive weights. An item scores the sum of its weights from the history.
class NeighbourTable {
 public:
  NeighbourTable(size_t items, size_t neighbours) : rows_(items, neighbours), similarities_(items, neighbours) {}

  /// Different items may be set at the same time.
  void set(Row item, std::span<const index::Scored> neighbours);

  Weights weights(const index::ItemRows& items, const data::Snapshot& data) &&;

 private:
  compute::Matrix<uint32_t> rows_;
  compute::Matrix<float> similarities_;  ///< A row ends at its first zero.
};

std::unique_ptr<Model> load_neighbour_table(const Loading& loading);

}  // namespace recsys::models
