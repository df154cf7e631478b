#pragma once

#include <fstream>

#include "data/dataset.hpp"
#include "driver.hpp"
#include "index/top_k.hpp"

namespace recsys::bench {

/// From the file "path": so many "items" and then "queries", each of "dims" floats.
inline compute::Matrix<float> read_vectors(const Json& arguments) {
  compute::Matrix<float> vectors(arguments.at("items").get<size_t>() + arguments.at("queries").get<size_t>(),
                                 arguments.at("dims"));
  std::ifstream file(arguments.at("path").get<std::string>(), std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(vectors.data()), vectors.flat().size_bytes())) {
    throw std::runtime_error("the file of vectors is too short");
  }
  return vectors;
}

/// Adds items whose numbers are their rows.
inline index::ItemRows numbered_items(data::Dataset& dataset, size_t count) {
  std::vector<data::ItemId> ids(count);
  for (size_t i = 0; i < count; ++i) ids[i] = data::ItemId{dataset.add_name(data::kItems, std::to_string(i))};
  return index::ItemRows(std::move(ids));
}

}  // namespace recsys::bench
