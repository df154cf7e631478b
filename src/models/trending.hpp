#pragma once

#include "index/top_k.hpp"

namespace recsys::models {

/// Offers every item with its trend, liked or not, so it always fills the list.
void offer_trending(const data::Snapshot& data, index::TopK& top);

}  // namespace recsys::models
