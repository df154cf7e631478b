#include "serve/recommend.hpp"

#include <algorithm>

#include "base/per_thread.hpp"
#include "serve/arrange.hpp"
#include "serve/explain.hpp"

namespace recsys::serve {
namespace {

class Recommender {
 public:
  Answer answer(const State& state, const Request& request) {
    question_.read(state, request);
    if (request.count == 0) return question_.answer({});
    const uint64_t items = state.data.count(data::kItems);
    const uint64_t length =
        request.offset < items ? request.offset + std::min(request.count, items - request.offset) : 0;
    std::span<const Found> page = list_of(length);
    page = page.first(std::min(page.size(), length));
    page = page.subspan(std::min(page.size(), request.offset));

    const Inquiry inquiry = question_.inquiry();
    picks_.clear();
    for (const Found& found : page) {
      const float score = found.source == kTrending ? found.score / state.data.trend_unit() : found.score;
      picks_.push_back({state.data.name(found.item), score, inquiry.name_of(found.source)});
    }
    if (question_.rules().explaining_slot) explain_list(question_, page, picks_);
    return question_.answer(picks_);
  }

 private:
  std::span<const Found> list_of(size_t length) {
    retrieval_.start(question_);
    if (!question_.rules().rearranges()) return retrieval_.reach(length);
    arrange(question_, retrieval_, length, arranged_);
    return arranged_;
  }

  Question question_;
  Retrieval retrieval_;
  std::vector<Found> arranged_;
  std::vector<Pick> picks_;
};

}  // namespace

Answer recommend(const State& state, const Request& request) {
  return per_thread<Recommender>().answer(state, request);
}

}  // namespace recsys::serve
