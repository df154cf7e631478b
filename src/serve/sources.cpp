#include "serve/sources.hpp"

#include <algorithm>

#include "models/look_alikes.hpp"
#include "models/neighbours.hpp"

namespace recsys::serve {
namespace {

using data::ItemId;

/// Offers every item, liked or not, so it always fills the list.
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

}  // namespace

std::array<Source, kSourceCount> order_for(Relation relation) {
  if (relation == Relation::kAlike) return {kContent, kModel, kNeighbours, kTrending};
  if (relation == Relation::kTogether) return {kNeighbours, kModel, kContent, kTrending};
  return {kModel, kNeighbours, kContent, kTrending};
}

void Inquiry::ask(Source source, index::TopK& top) const {
  data::History& history = query.history;
  if (source == kModel) {
    if (!deployment.model) return;
    similar_to ? deployment.model->similar(query, *similar_to, top) : deployment.model->recommend(query, top);
  } else if (source == kNeighbours) {
    const models::NeighbourWalk& walk = relation == Relation::kTogether ? models::kTogether : models::kLiveNeighbours;
    similar_to ? walk.similar(history, *similar_to, top) : walk.recommend(history, top);
  } else if (source == kContent) {
    similar_to ? models::kLookAlikes.similar(history.snapshot(), *similar_to, top)
               : models::kLookAlikes.recommend(history, top);
  } else {
    offer_trending(history.snapshot(), top);
  }
}

const char* Inquiry::name_of(Source source) const {
  if (source == kExplore) return "explore";
  return source == kModel ? deployment.name : kSourceNames[source].data();
}

std::span<const index::Scored> Probe::score(const Inquiry& inquiry, Source source, std::span<const ItemId> items) {
  if (items.empty()) return {};
  eligibility_.reset(inquiry.query.history.snapshot());
  eligibility_.restrict_to(items);
  top_.reset(eligibility_, items.size());
  inquiry.ask(source, top_);
  return top_.finish();
}

}  // namespace recsys::serve
