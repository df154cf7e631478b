#include "models/trending.hpp"

#include <algorithm>

namespace recsys::models {

using data::ItemId;

void offer_trending(const data::Snapshot& data, index::TopK& top) {
  const data::Trend::Scores& scores = data.trend();
  if (top.eligibility().is_restricted()) {
    for (const ItemId item : top.eligibility().candidates()) top.offer(item, scores[number(item)]);
    return;
  }
  constexpr size_t kPage = data::Trend::Scores::kPageSize;
  const size_t items = data.count(data::kItems);
  for (size_t first = 0; first < items; first += kPage) {
    top.offer_each(scores.page(first / kPage).first(std::min(kPage, items - first)),
                   [&](size_t i) { return static_cast<ItemId>(first + i); });
  }
}

}  // namespace recsys::models
