// Popularity: how many visitors liked each item. The baseline that every other model has to beat.

#include <algorithm>
#include <cmath>

#include "models/table.hpp"

namespace recsys::models {
namespace {

/// Each visitor's liking of an item, halved for every `half_life` seconds since their last event with it.
std::vector<float> decayed_counts(const Training& training, const data::Interactions& likes, double half_life) {
  std::vector<double> sums(likes.items.size());
  const double now = training.data.newest_time();
  data::History history;
  for (const data::Visitor visitor : likes.visitors) {
    history.load(training.data, visitor);
    for (const data::Preference& preference : history.preferences()) {
      const double age = preference.time == data::kUntimed ? 0 : std::max(0.0, now - preference.time);
      if (preference.liked()) sums[likes.items.row(preference.item)] += std::exp2(-age / half_life);
    }
  }
  return {sums.begin(), sums.end()};
}

Weights train_popular(Training& training) {
  const data::Interactions likes = training.likes();
  const double half_life = training.options.real("half_life_days") * kSecondsPerDay;
  const std::vector<uint32_t> counts = likes.item_counts();
  Weights weights;
  put_ids(weights, likes.items, training.data);
  weights.put_values("item.scores", half_life > 0 ? decayed_counts(training, likes, half_life)
                                                  : std::vector<float>(counts.begin(), counts.end()));
  return weights;
}

class Popular final : public Model {
 public:
  explicit Popular(const Loading& loading) : Model(loading), scores_(weights().values("item.scores", items().size())) {}

  void recommend(const Query& /*query*/, index::TopK& top) const override { top.offer_rows(scores_, items()); }

 private:
  std::span<const float> scores_;
};

}  // namespace

Kind popular() {
  return {"popular",
          "The items that most visitors liked. The same list for everyone, less what they have seen.",
          {Option::real("half_life_days", 0, 0, 36500, "Halve a like for every so many days of its age. 0: never.")},
          train_popular,
          load<Popular>};
}

}  // namespace recsys::models
