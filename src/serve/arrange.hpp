#pragma once

#include <vector>

#include "serve/retrieval.hpp"

namespace recsys::serve {

/// Leaves in `list` the first `length` items, as the rules "boost", "limit_per", "diversity" and "explore" arrange
/// those of `retrieval`. A place is filled from the places before it alone, so a longer list starts as a shorter one.
void arrange(Question& question, Retrieval& retrieval, size_t length, std::vector<Found>& list);

}  // namespace recsys::serve
