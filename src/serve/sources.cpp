#include "serve/sources.hpp"

#include "models/look_alikes.hpp"
#include "models/neighbours.hpp"
#include "models/trending.hpp"

namespace recsys::serve {

using data::ItemId;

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
    models::offer_trending(history.snapshot(), top);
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
