// timeSVD++ (Koren 2009): svd++, where visitors drift and have moods (drift.hpp), and an item has a bias for each bin
// of the period. Two terms that everyone shares are added, because they carry into the future as a mood does not: a
// bias for each bin, and one for any rating after a visitor's first sitting.
//
// Training takes turns. svd++ descends on what the passing terms leave of the ratings, and every few epochs those terms
// are solved for. After the last rating nothing moves, so the present and the future are served as svd++ serves them.

#include <functional>

#include "base/per_thread.hpp"
#include "compute/layers.hpp"
#include "compute/vectors.hpp"
#include "models/factors/descent.hpp"
#include "models/factors/svdpp.hpp"
#include "models/table.hpp"
#include "models/time/drift.hpp"

namespace recsys::models {
namespace {

using compute::Matrix;
using compute::View;

constexpr float kFirstSlopePenalty = 40;
/// Keeps ratios finite on ratings with no noise, in squared units.
constexpr double kLeastVariance = 1e-4;

/// The passing biases that are not one visitor's own.
struct Dated {
  /// Bin 0 holds the untimed ratings.
  size_t bin_of(double time) const {
    const size_t bins = of_bins.size() - 1;
    return time == data::kUntimed ? 0 : 1 + std::min(bins - 1, static_cast<size_t>(period.place(time) * bins));
  }

  bool is_return(std::span<const Rating> ratings, double time) const {
    const auto first = std::ranges::partition_point(ratings, std::not_fn(&Rating::is_timed));
    if (first == ratings.end()) return !ratings.empty() && time != data::kUntimed;
    return bucket_of(time, period.sitting()) > bucket_of(first->time, period.sitting());
  }

  /// For the visitor with these ratings, whatever the item.
  float shared(std::span<const Rating> ratings, double time) const {
    return of_bins[bin_of(time)] + (is_return(ratings, time) ? of_return : 0);
  }

  float of(std::span<const Rating> ratings, const Rating& rating) const {
    return shared(ratings, rating.time) + of_items[rating.other][bin_of(rating.time)];
  }

  Period period;
  View<const float> of_items;  ///< By item and bin.
  std::span<const float> of_bins;
  float of_return;
};

/// Fits a visitor in this thread's one Drift, which the next call overwrites.
template <class BiasOf>
const Drift& fit_visitor(const Drift::Setting& setting, const Dated& dated, View<const float> item_vectors,
                         BiasOf bias_of, std::span<const Rating> ratings, std::span<const float> anchor) {
  struct Workspace {
    Drift drift;
    std::vector<float> residuals;
  };
  auto& [drift, residuals] = per_thread<Workspace>();
  residuals.clear();
  for (const Rating& rating : ratings)
    residuals.push_back(rating.value - bias_of(rating.other) - dated.of(ratings, rating));
  drift.fit(setting, item_vectors, ratings, residuals, anchor);
  return drift;
}

/// Fits all that depends on time, with the items' vectors and the anchors held fixed.
class PassingFit {
 public:
  PassingFit(const Training& training, const RatingProblem& problem, Period period)
      : training_(training),
        setting_(Drift::Setting::from(training.options, period, kFirstSlopePenalty)),
        timelines_(Timelines::of(training, problem.ratings, problem.biases)),
        of_items_(problem.ratings.items.size(), training.options.integer("bins") + 1),
        of_bins_(of_items_.cols()),
        dated_{period, of_items_.view(), of_bins_, 0},
        visitors_(timelines_.size(), padded(setting_.factors + 2)),
        slopes_(timelines_.size()),
        lasting_(timelines_.matrix(of_items_.rows())),
        errors_(lasting_.size()),
        firmness_(lasting_.size()) {}

  /// Returns what the passing terms then leave of the ratings.
  const data::Sparse& refit(const Side& items, View<const float> anchors) {
    fit_visitors(items, anchors);
    fit_slope_penalty();
    fit_shared();
    fit_item_bins();
    for_each_rating([&](std::span<const Rating> ratings, const Rating& rating, size_t i) {
      lasting_.values[i] = rating.value - lasting_.values[i] - dated_.of(ratings, rating);
    });
    return lasting_;
  }

  /// Moves the last bin's biases into those of `weights`, and stores each bin's as its difference from them.
  void put(Weights& weights, const RatingProblem& problem, const Side& items, View<const float> anchors) && {
    const size_t factors = setting_.factors;
    const float present = of_bins_.back();
    fit_visitors(items, anchors);
    for (float& bias : of_bins_) bias -= present;
    Matrix<float> item_vectors = widened(items.vectors(), of_items_.rows(), factors, 2);
    for (Row item = 0; item < of_items_.rows(); ++item) {
      const float last = of_items_[item].back();
      item_vectors[item][factors] = items.bias(item) + last;
      for (float& bias : of_items_[item]) bias -= last;
    }
    weights.put("item.vectors", std::move(item_vectors));
    weights.put("user.vectors", std::move(visitors_).first_rows(problem.ratings.users.size()));
    weights.put("item.bins", std::move(of_items_));
    weights.put_values("bins", of_bins_);
    weights.put_values("return", std::array{dated_.of_return});
    weights.put_values("mean_and_unit",
                       std::array{problem.biases.mean + problem.biases.unit * present, problem.biases.unit});
    weights.put_values("slope_penalty", std::array{setting_.slope_penalty});
    dated_.period.put(weights);
  }

 private:
  template <class Visit>
  void for_each_rating(Visit visit) const {
    for (size_t visitor = 0, i = 0; visitor < timelines_.size(); ++visitor) {
      for (const Rating& rating : timelines_[visitor]) visit(timelines_[visitor], rating, i++);
    }
  }

  /// Leaves the visitors' own passing parts in `lasting_`.
  void fit_visitors(const Side& items, View<const float> anchors) {
    training_.workers.run_ranges(timelines_.size(), 64, [&](size_t begin, size_t end) {
      for (size_t visitor = begin; visitor < end; ++visitor) {
        const std::span<const Rating> ratings = timelines_[visitor];
        const auto own = [&](std::vector<float>& all) {
          return std::span(&all[timelines_.starts[visitor]], ratings.size());
        };
        const Drift& drift = fit_visitor(
            setting_, dated_, items.vectors(), [&](Row item) { return items.bias(item); }, ratings, anchors[visitor]);
        std::ranges::copy(drift.errors(), own(errors_).begin());
        drift.write_passing_parts(own(lasting_.values));
        drift.write_firmness(own(firmness_));
        slopes_[visitor] = drift.slope();
        drift.vector_at(INFINITY, visitors_[visitor]);
        visitors_[visitor][setting_.factors + 1] += dated_.of_return;
      }
    });
  }

  /// The variance of the errors.
  double noise() const {
    return std::max<double>(compute::dot(errors_, errors_) / static_cast<float>(errors_.size()), kLeastVariance);
  }

  /// How far visitors really drift is read from the data, by a step of MacKay's rule for the evidence.
  void fit_slope_penalty() {
    constexpr double kCaution = 2;  // The rule suits the past, and a drift holds less well in the future.
                                    // Where no one comes back, this much of a visitor holds the penalty where it was.
    double determined = 1;
    double squares = noise() / kFirstSlopePenalty;
    for (const auto& [slope, share] : slopes_) {
      squares += slope * slope;
      determined += share;
    }
    setting_.slope_penalty = static_cast<float>(kCaution * noise() * determined / squares);
  }

  /// A Newton step on each bias, where `bias_of(ratings, rating)` says which one a rating has, if any.
  template <class BiasOf>
  void step(std::span<float> biases, BiasOf bias_of) {
    constexpr double kZeros = 200;
    std::vector<double> steps(biases.size() + 1);
    std::vector<double> curvatures(biases.size() + 1, kZeros);
    for_each_rating([&](std::span<const Rating> ratings, const Rating& rating, size_t i) {
      steps[bias_of(ratings, rating)] += errors_[i];
      curvatures[bias_of(ratings, rating)] += firmness_[i];
    });
    for (size_t k = 0; k < biases.size(); ++k) {
      steps[k] = (steps[k] - kZeros * biases[k]) / curvatures[k];
      biases[k] += static_cast<float>(steps[k]);
    }
    steps.back() = 0;
    for_each_rating([&](std::span<const Rating> ratings, const Rating& rating, size_t i) {
      const auto change = static_cast<float>(steps[bias_of(ratings, rating)]);
      errors_[i] -= firmness_[i] * change;
      lasting_.values[i] -= (1 - firmness_[i]) * change;
    });
  }

  void fit_shared() {
    step({&dated_.of_return, 1},
         [&](auto ratings, const Rating& rating) { return dated_.is_return(ratings, rating.time) ? 0 : 1; });
    step(of_bins_, [&](auto, const Rating& rating) { return dated_.bin_of(rating.time); });
  }

  /// How far items really move is read from the data: it is the covariance of two errors in the same bin of one item.
  void fit_item_bins() {
    Matrix<float> sums(of_items_.rows(), of_items_.cols());
    Matrix<float> counts(of_items_.rows(), of_items_.cols());
    double products = 0;
    double pairs = 1;
    for_each_rating([&](auto, const Rating& rating, size_t i) {
      const size_t bin = dated_.bin_of(rating.time);
      const float error = errors_[i] + of_items_[rating.other][bin];
      products += error * sums[rating.other][bin];
      pairs += counts[rating.other][bin]++;
      sums[rating.other][bin] += error;
    });
    const auto zeros = static_cast<float>(noise() / std::max(products / pairs, kLeastVariance));
    std::ranges::transform(sums.flat(), counts.flat(), of_items_.data(),
                           [&](float sum, float count) { return sum / (count + zeros); });
  }

  const Training& training_;
  Drift::Setting setting_;
  Timelines timelines_;
  Matrix<float> of_items_;
  std::vector<float> of_bins_;
  Dated dated_;
  Matrix<float> visitors_;  ///< As they are after their last rating.
  std::vector<std::pair<float, float>> slopes_;
  // By rating.
  data::Sparse lasting_;
  std::vector<float> errors_;
  std::vector<float> firmness_;
};

Weights train_time_svdpp(Training& training) {
  constexpr int kEpochsInTurn = 3;
  const Period period = Period::of(training);
  // Each rating takes about four tables' share more, and an item's bins are held three times.
  const size_t bin_tables = 3 * training.options.integer("bins") / padded(training.options.integer("factors"));
  RatingProblem problem = RatingProblem::from(training, 4 + bin_tables);
  SvdppFit fit(training, problem.ratings, problem.grid, problem.biases);
  const Side& items = fit.factors().items();
  const View<const float> anchors = fit.anchors();
  PassingFit passing_fit(training, problem, period);
  int epoch = 0;
  descend(training, items.vectors(), [&](float rate, Random random) {
    if (epoch++ % kEpochsInTurn == 0)
      problem.grid = Grid(passing_fit.refit(items, anchors), random.fork(0), training.workers);
    fit.epoch(rate, random);
  });
  Weights weights = std::move(fit).weights(training, problem);
  std::move(passing_fit).put(weights, problem, items, anchors);
  return weights;
}

class TimeSvdpp final : public Svdpp {
 public:
  explicit TimeSvdpp(const Loading& loading)
      : Svdpp(loading),
        setting_(
            Drift::Setting::from(loading.options, Period::from(weights()), weights().values("slope_penalty", 1)[0])),
        dated_{setting_.period, weights().matrix("item.bins", items().size(), loading.options.integer("bins") + 1),
               weights().values("bins", loading.options.integer("bins") + 1), weights().values("return", 1)[0]},
        reader_{items(), mean(), unit()} {}

  void recommend(const Query& query, index::TopK& top) const override {
    if (is_settled(query, 0) || vector_of(query).empty()) {
      Svdpp::recommend(query, top);
      return;
    }
    const std::span<const float> vector = vector_at(query);
    const size_t bin = dated_.bin_of(query.time);
    std::vector<float>& scores = per_thread<Workspace>().scores;
    scores.resize(items().size());
    compute::dot_each(item_vectors(), {vector.data(), 1, vector.size()}, scores.data());
    for (Row item = 0; item < scores.size(); ++item) scores[item] += dated_.of_items[item][bin];
    top.offer_rows(scores, items());
  }

  void rate(const Query& query, std::span<const ItemId> items, std::span<float> ratings) const override {
    if (is_settled(query, setting_.period.sitting())) {
      Svdpp::rate(query, items, ratings);
      return;
    }
    rate_by(vector_at(query), items, ratings);
    for (size_t i = 0; i < items.size(); ++i) {
      const Row item = this->items().row(items[i]);
      if (item != data::kNoRow)
        ratings[i] += static_cast<float>(unit() * dated_.of_items[item][dated_.bin_of(query.time)]);
    }
  }

 private:
  struct Workspace {
    std::vector<float> vector;
    std::vector<float> scores;
  };

  /// Whether the query's time is in the last bin, and at least `margin` after each of the asker's events.
  bool is_settled(const Query& query, double margin) const {
    const data::Snapshot& data = query.history.snapshot();
    if (query.time == data::kUntimed) return true;
    return dated_.bin_of(query.time) + 1 == dated_.of_bins.size() &&
           std::ranges::all_of(query.history.events(),
                               [&](data::EventIndex i) { return data.event(i).time + margin <= query.time; });
  }

  bool fold_in(data::History& history, std::span<float> vector) const override {
    const std::span<const Rating> ratings = reader_.read(history, INFINITY, kMostRatings);
    if (ratings.empty()) return Svdpp::fold_in(history, vector);
    fit(history, ratings, vector).vector_at(INFINITY, vector);
    vector[factors() + 1] += dated_.of_return;
    return true;
  }

  /// The asker at the query's time, with all the shared biases in their own.
  std::span<const float> vector_at(const Query& query) const {
    std::vector<float>& vector = per_thread<Workspace>().vector;
    vector.assign(item_vectors().cols, 0);
    const std::span<const Rating> ratings = reader_.read(query.history, INFINITY, kMostRatings);
    if (ratings.empty()) {
      vector[factors()] = 1;
      std::ranges::copy(vector_of(query), vector.begin());
    } else {
      const Drift& drift = fit(query.history, ratings, vector);
      drift.vector_at(query.time, vector);
      vector[factors() + 1] += drift.mood_at(query.time);
    }
    vector[factors() + 1] += dated_.shared(ratings, query.time);
    return vector;
  }

  /// `anchor` starts as zeros.
  const Drift& fit(data::History& history, std::span<const Rating> ratings, std::span<float> anchor) const {
    add_anchor(history, anchor);
    return fit_visitor(
        setting_, dated_, item_vectors(), [&](Row item) { return item_vectors()[item][factors()]; }, ratings, anchor);
  }

  Drift::Setting setting_;
  Dated dated_;
  RatingReader reader_;
};

}  // namespace

Kind time_svdpp() {
  std::vector<Option> options = svdpp_options(2);
  options.insert(
      options.end(),
      {Option::integer("bins", 8, 1, 1000, "The equal parts of the training period; an item has a bias for each."),
       Option::real("drift_regularization", 16, 0.001, 1e6, "Higher keeps a user's taste steadier over time."),
       Option::real("sitting_regularization", 20, 0.001, 1e6, "Higher trusts less in a user's mood on one day.")});
  return {"time-svd++",    "svd++ for ratings with times: users drift and have moods, and items rise and fall.",
          options,         train_time_svdpp,
          load<TimeSvdpp>, true};
}

}  // namespace recsys::models
