#include "serve/predict.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/per_thread.hpp"
#include "models/rater.hpp"
#include "serve/explain.hpp"

namespace recsys::serve {
namespace {

class Predictor {
 public:
  Answer answer(const State& state, const Request& request) {
    if (!request.candidates) fail(RECSYS_INVALID_ARGUMENT, "candidates", "a prediction needs candidates to rate");
    if (!request.similar_to.empty() || !request.exclude.empty() || request.offset != 0) {
      fail(RECSYS_INVALID_ARGUMENT, "",
           "a prediction rates every candidate, and takes no similar_to, exclude or offset");
    }
    question_.read(state, request);
    const Deployment& deployment = question_.deployment();
    const auto* const rater = dynamic_cast<const models::Rater*>(deployment.model.get());
    if (rater == nullptr) {
      fail(RECSYS_NOT_FOUND, "slot", "the slot \"{}\" holds no model that predicts ratings; train one, such as mf",
           question_.rules().slot);
    }

    const Request::Ids names = *request.candidates;
    items_.resize(names.size());
    ratings_.resize(names.size());
    std::ranges::transform(names, items_.begin(),
                           [&](const char* name) { return state.data.find<data::ItemId>(name); });
    rater->rate(question_.query_for(deployment), items_, ratings_);

    const auto [lowest, highest] = state.data.settings().rating_scale;
    picks_.clear();
    for (size_t i = 0; i < names.size(); ++i) {
      // Finite weights can still overflow.
      const double rating = std::isnan(ratings_[i]) ? (lowest + highest) / 2 : ratings_[i];
      picks_.push_back({names[i], std::clamp(rating, lowest, highest), deployment.name});
    }
    if (question_.rules().explaining_slot) explain_ratings(question_, items_, picks_);
    return question_.answer(picks_);
  }

 private:
  Question question_;
  std::vector<data::ItemId> items_;
  std::vector<float> ratings_;
  std::vector<Pick> picks_;
};

}  // namespace

Answer predict(const State& state, const Request& request) { return per_thread<Predictor>().answer(state, request); }

}  // namespace recsys::serve
