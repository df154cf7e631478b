// Recurrent Recommender Networks (Wu et al. 2017). A rating is that of svd++, which stands still, plus the product of
// two dynamic vectors. One LSTM makes the visitor's from their ratings so far, and another makes the item's.
// Beyond the paper, an item may have a yearly wave: an LSTM that all items share cannot learn the season of one.
//
// A visitor's state is never stored: each query replays a bounded window of their ratings, so none can go stale.

#include "base/per_thread.hpp"
#include "compute/layers.hpp"
#include "models/factors/svdpp.hpp"
#include "models/neural/fitting.hpp"
#include "models/time/item_courses.hpp"
#include "models/time/rrn_training.hpp"

namespace recsys::models {
namespace {

/// A replay takes at most so many buckets. The default length of a bucket keeps the whole period well within it.
constexpr size_t kMostSteps = 256;

class Rrn final : public Svdpp {
 public:
  explicit Rrn(const Loading& loading)
      : Svdpp(loading),
        encoding_{Period::from(weights()), loading.options.real("user_days") * kSecondsPerDay,
                  weights().values("item.baselines", items().size())},
        network_(stored_in(weights()), RrnNetwork::Shape::from(loading.options, encoding_)),
        courses_(weights(), items().size(), network_.output_bias.value.cols),
        reader_{items(), mean(), unit()} {}

  void recommend(const Query& query, index::TopK& top) const override {
    const std::span<const float> stationary = vector_of(query);
    if (stationary.empty()) return;
    struct Scores : std::vector<float> {};
    auto& scores = per_thread<Scores>();
    scores.resize(items().size());
    compute::dot_each(item_vectors(), {stationary.data(), 1, stationary.size()}, scores.data());
    courses_.add_scores(dynamic_vector(query), time_of(query), scores);
    top.offer_rows(scores, items());
  }

  void rate(const Query& query, std::span<const ItemId> items, std::span<float> ratings) const override {
    Svdpp::rate(query, items, ratings);
    const std::span<const float> dynamic = dynamic_vector(query);
    for (size_t i = 0; i < items.size(); ++i) {
      ratings[i] += static_cast<float>(unit() * courses_.score(dynamic, this->items().row(items[i]), time_of(query)));
    }
  }

 private:
  double time_of(const Query& query) const { return query.time == data::kUntimed ? encoding_.period.end : query.time; }

  /// The latest ratings that a replay has room for.
  std::span<const Rating> window(std::span<const Rating> ratings) const {
    size_t steps = 0;
    for_each_bucket(ratings, encoding_.bucket, [&](size_t, size_t) { ++steps; });
    size_t begin = 0;
    for_each_bucket(ratings, encoding_.bucket, [&](size_t first, size_t count) {
      if (steps-- > kMostSteps) begin = first + count;
    });
    return ratings.subspan(begin);
  }

  /// The asker's, from their ratings up to the query's time.
  std::span<const float> dynamic_vector(const Query& query) const {
    const double time = time_of(query);
    return network_.replay(encoding_, window(reader_.read(query.history, time, kMostRatings)), {&time, 1}).later[0];
  }

  /// As in training, the stationary vector is fitted to what the networks leave.
  void to_residuals(data::History& history, Basket& basket) const override {
    const std::span<const Rating> ratings = window(reader_.read(history, INFINITY, kMostRatings));
    basket.rows.clear();
    basket.weights.clear();
    for (const Rating& rating : ratings) {
      basket.rows.push_back(rating.other);
      basket.weights.push_back(rating.value - item_vectors()[rating.other][factors()]);
    }
    const RrnNetwork::Replay replay = network_.replay(encoding_, ratings, {});
    for (size_t step = 0; step < replay.buckets.size(); ++step) {
      const auto [first, count] = replay.buckets[step];
      for (size_t i = first; i < first + count; ++i) {
        basket.weights[i] -= courses_.score(replay.past[step], ratings[i].other, ratings[i].time);
      }
    }
  }

  Encoding encoding_;
  RrnNetwork network_;
  ItemCourses courses_;
  RatingReader reader_;
};

}  // namespace

Kind rrn() {
  std::vector<Option> options = svdpp_options(2);
  options.insert(
      options.end(),
      {Option::integer("hidden", 32, 1, 1024, "The units of each LSTM."),
       Option::integer("embedding", 16, 1, 1024, "The length of the vector that an LSTM reads a bucket's ratings as."),
       Option::integer("dynamic_factors", 16, 2, 1024, "The length of the vector that an LSTM yields."),
       Option::real("user_days", 0, 0, 1e7, "The days in a bucket of a user's ratings. 0: chosen from the period."),
       Option::real("item_days", 0, 0, 1e7, "The days in a bucket of an item's ratings. 0: chosen from the period."),
       Option::integer(
           "rounds", 0, 0, 10000,
           "Passes that train the LSTMs, after the epochs of svd++. 0: chosen by a trial on the latest ratings."),
       Option::integer("batch", 32, 1, 1e6, "The most sequences in one step. Small data takes fewer."),
       Option::real("network_learning_rate", 0.005, 1e-9, 1000, "The length of the LSTMs' first steps."),
       Option::real("network_regularization", 10, 0, 1e9, "The L2 penalty of the LSTMs. Higher is nearer to svd++.")});
  return {"rrn",     "svd++ with an LSTM over each user's ratings and each item's. It forecasts trends and seasons.",
          options,   train_rrn,
          load<Rrn>, true};
}

}  // namespace recsys::models
