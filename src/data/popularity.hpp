#pragma once

#include <cstdint>
#include <vector>

#include "data/ids.hpp"

namespace recsys::data {

/// How popular the items were elsewhere, as where an imported model was trained. It stands in for events that this
/// engine never saw.
struct Popularity {
  struct Item {
    ItemId item;
    uint32_t times_liked;
    uint32_t times_shown;  ///< No fewer.
    float trend;           ///< The weight of one liking, at the time of the import, that would give its score.
  };

  uint32_t events = 0;
  std::vector<Item> items;
  bool is_total = false;  ///< It takes in this engine's events so far, as a sum over many engines does.
};

}  // namespace recsys::data
