#include "serve/recommend.hpp"

#include <algorithm>

#include "base/per_thread.hpp"
#include "index/top_k.hpp"
#include "models/neighbours.hpp"
#include "serve/question.hpp"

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

class Recommender {
 public:
  Answer answer(const State& state, const Request& request) {
    question_.read(state, request);
    decide_eligibility(state.data, request);
    const uint64_t items = state.data.count(data::kItems);
    wanted_ = request.offset < items ? request.offset + std::min(request.count, items - request.offset) : 0;
    picks_.clear();

    const bool wants_similar = !request.similar_to.empty();
    const auto similar_to = question_.similar_to();
    if (const Deployment& deployment = question_.deployment(); deployment.model) {
      ask(kModel, deployment.name, [&] {
        wants_similar ? deployment.model->similar(question_.query(), similar_to, top_)
                      : deployment.model->recommend(question_.query(), top_);
      });
    }
    ask(kNeighbours, "neighbours", [&] {
      wants_similar ? models::kLiveNeighbours.similar(question_.history(), similar_to, top_)
                    : models::kLiveNeighbours.recommend(question_.history(), top_);
    });
    ask(kTrending, "trending", [&] { offer_trending(state.data, top_); });
    return question_.answer(std::span(picks_).subspan(std::min<uint64_t>(request.offset, picks_.size())));
  }

 private:
  void decide_eligibility(const data::Snapshot& data, const Request& request) {
    eligibility_.reset(data);
    if (request.candidates) eligibility_.restrict_to(question_.candidates());
    for (const ItemId item : question_.exclude()) eligibility_.block(item);
    for (const ItemId item : question_.similar_to()) eligibility_.block(item);

    const Rules::Seen seen = question_.rules().seen;
    const bool allows_seen = seen == Rules::Seen::kByRequest ? request.candidates || !request.similar_to.empty()
                                                             : seen == Rules::Seen::kAllow;
    data::History& history = question_.history();
    if (allows_seen) {
      history.for_each_rejected([&](ItemId item) { eligibility_.block(item); });
    } else {
      history.for_each_seen([&](ItemId item) { eligibility_.block(item); });
    }
  }

  template <class Offer>
  void ask(Source source, const char* name, Offer offer) {
    if (picks_.size() == wanted_ || !question_.rules().sources[source]) return;

    top_.reset(eligibility_, wanted_ - picks_.size());
    offer();
    for (const index::Scored best : top_.finish()) {
      const ItemId item{best.number()};
      picks_.push_back({question_.history().snapshot().name(item), best.score(), name});
      eligibility_.block(item);
    }
  }

  Question question_;
  index::Eligibility eligibility_;
  index::TopK top_;
  uint64_t wanted_ = 0;
  std::vector<Pick> picks_;
};

}  // namespace

Answer recommend(const State& state, const Request& request) {
  return per_thread<Recommender>().answer(state, request);
}

}  // namespace recsys::serve
