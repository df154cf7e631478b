// HSS (Chen et al. 2021): the vectors that predict a rating also steer a hierarchy of GRUs, which writes why.

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "models/explainer.hpp"
#include "models/neural/fitting.hpp"
#include "models/reviews/hss_lessons.hpp"
#include "models/reviews/hss_writer.hpp"
#include "models/reviews/pair_model.hpp"
#include "models/sequences/sampler.hpp"
#include "text/keywords.hpp"
#include "text/runs.hpp"

namespace recsys::models {
namespace {

constexpr size_t kMostWords = 20'000;
constexpr size_t kRivals = 512;

size_t width_from(const Options& options, std::string_view name) {
  return compute::round_up(std::max<size_t>(1, options.integer(name)), compute::kLanes);
}

HssShape shape_of(const Options& options, size_t words) {
  return {words, width_from(options, "factors"), width_from(options, "units"), options.flag("attention"),
          options.flag("hierarchy")};
}

struct Network {
  struct Shape {
    HssShape writing;
    size_t visitors;
    size_t items;
  };
  static constexpr float kSpread = 0.1F;

  Network(nn::Source source, const Shape& shape)
      : users(source({PairNetwork::kUsers, shape.visitors, shape.writing.factors, kSpread})),
        items(source({PairNetwork::kItems, shape.items, shape.writing.factors, kSpread})),
        head(source, shape.writing.factors),
        writing(source, shape.writing) {}

  nn::Parameter users;
  nn::Parameter items;
  HssHead head;
  HssNetwork writing;
};

/// Of every text in the data, whether or not it is learned from.
std::vector<uint32_t> runs_of(const data::Snapshot& data, const RatedReviews& rated, const text::Corpus& corpus) {
  std::vector<bool> is_in_corpus(data.event_count());
  for (const PairRating& rating : rated.kept) {
    if (rating.review != kNoReview) is_in_corpus[rating.review] = true;
  }
  text::Sentences others;
  for (data::EventIndex i = 0; i < data.event_count(); ++i) {
    if (!data.event(i).has(data::Event::kHasText) || !data.is_contact(data.event(i)) || is_in_corpus[i]) continue;
    corpus.vocabulary.encode(data.text(i), others);
    others.words.push_back(text::Vocabulary::kUnknown);
  }
  std::vector<uint32_t> runs = text::run_filter(corpus.sentences.words.size() + others.words.size());
  for (size_t i = 0; i < corpus.reviews.size(); ++i) add_runs(corpus.words_of(i), corpus.vocabulary, runs);
  add_runs(others.words, corpus.vocabulary, runs);
  return runs;
}

/// All that is known of the words before any network: the vocabulary, the features, and the runs not to repeat.
Weights study(const Training& training, const RatedReviews& data, const text::Corpus& corpus) {
  const std::string& given = training.options.text("feature_words");
  Weights weights;
  weights.put_values("words", corpus.vocabulary.packed());
  weights.put_values("words.runs", runs_of(training.data, data, corpus));
  ItemFeatures::put(weights, corpus, given.empty() ? text::Keywords(corpus).is_feature : corpus.vocabulary.among(given),
                    data.ratings.items.size());
  return weights;
}

struct Curriculum {
  Curriculum(const Training& training, const RatedReviews& data, const text::Corpus& corpus,
             const ItemFeatures& features)
      : kept(features, training.options.flag("denoising")), held(kept) {
    auto first = corpus.first_sentences.begin();
    for (const PairRating& rating : data.kept) {
      const uint32_t start = *first;
      if (rating.review != kNoReview) ++first;
      kept.add(corpus.sentences, start, *first);
    }
    for (const PairRating& rating : data.held) {
      text::Sentences review;
      if (rating.review != kNoReview) corpus.vocabulary.encode(training.data.text(rating.review), review);
      held.add(review, 0, review.size());
    }
    kept.level_weights();
    held.level_weights();
  }

  Lessons kept;
  Lessons held;
};

/// Each word counts once more than it is used, so that none is never drawn.
Sampler sampler_of(const text::Sentences& sentences, size_t words) {
  data::Sparse uses{.cols = words, .columns = sentences.words};
  for (uint32_t word = 0; word < words; ++word) uses.columns.push_back(word);
  return {uses, {.samples = kRivals, .power = 0.6}};
}

/// The joint loss of some ratings and their reviews.
struct Loss {
  void add(nn::Tape& tape, std::span<const PairRating> ratings, const Lessons& all, std::span<const uint32_t> examples,
           float dropout) const {
    pairs.add_loss(tape, ratings, examples, dropout, rating_weight);
    const std::span<const HssLesson> lessons = all.of(tape, ratings, examples);
    if (lessons.empty()) return;
    writing.add_loss(tape, pairs, features, lessons, sampler.draw(tape, Random(tape.random().bits())), dropout);
  }

  /// With the same rivals at every call.
  double over(std::span<const PairRating> ratings, const Lessons& lessons, compute::Workers& workers) const {
    constexpr size_t kLot = 32;
    std::vector<double> sums(compute::ceil_div(ratings.size(), kLot));
    workers.run_ranges(ratings.size(), kLot, [&](size_t first, size_t end) {
      nn::Tape tape;
      tape.reset(Random(first));
      const std::span<uint32_t> examples = tape.array<uint32_t>(end - first);
      std::iota(examples.begin(), examples.end(), first);
      add(tape, ratings, lessons, examples, 0);
      sums[first / kLot] = tape.loss();
    });
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  }

  const PairNetwork& pairs;
  const HssNetwork& writing;
  const ItemFeatures& features;
  Sampler sampler;
  float rating_weight;
};

/// Fills in the options that were left at 0, for lessons of so many words.
nn::Schedule choose_sizes(Options& options, const RatedReviews& data, size_t words) {
  constexpr size_t kSmall = 30'000;
  const bool is_small = words < kSmall;
  options.chosen("factors", is_small ? 16 : 32);
  options.chosen("units", is_small ? 32 : 128);
  options.chosen_real("regularization", std::clamp<size_t>(words / kSmall, 1, 10));
  // A batch has about as many words whether all ratings have a review or few do.
  const auto ratings_with = [&](size_t some) { return std::clamp<size_t>(some * data.kept.size() / words, 4, 1024); };
  // Plain steps grow with the loss, to which each rating's review adds many terms.
  const double damping = options.choice("optimizer") == "sgd" ? 16 : 1;
  return schedule_from(options, data.ratings.matrix,
                       {.batch = ratings_with(is_small ? 400 : 1400),
                        .adam_rate = (is_small ? 0.02 : 0.005) / damping,
                        .least_shard = ratings_with(400)});
}

Weights train_hss(Training& training) {
  Options& options = training.options;
  const RatedReviews data(training);
  const data::Sparse& matrix = data.ratings.matrix;
  const text::Corpus corpus = data.read_corpus(training, kMostWords);
  const size_t words = corpus.vocabulary.size();
  Weights of_words = study(training, data, corpus);
  const ItemFeatures features(of_words, matrix.cols, words);
  const Curriculum lessons(training, data, corpus, features);
  if (features.is_empty()) {
    refuse_text(training, R"(there is too little text: no two reviews of an item share one of the "feature_words")");
  }
  if (lessons.kept.sentences().size() == 0) {
    refuse_text(training, fmt::format("none has a sentence of at most {} words to learn from", Lessons::kMostWords));
  }

  const size_t text_size = lessons.kept.sentences().words.size();
  const nn::Schedule schedule = choose_sizes(options, data, text_size);
  const Network::Shape shape{shape_of(options, words), matrix.rows(), matrix.cols};
  const double batch_words = 2.0 * text_size * std::min(schedule.batch, data.kept.size()) / data.kept.size();
  nn::Parameters parameters;
  const auto network =
      create<Network>(training, parameters, shape, schedule, 8.0 * text_size + 120 * batch_words * shape.writing.units);
  const PairNetwork pairs{network.head, {network.users}, {network.items}};

  const Loss loss{pairs, network.writing, features, sampler_of(lessons.kept.sentences(), words),
                  static_cast<float>(options.real("rating_weight"))};
  const auto dropout = static_cast<float>(options.real("dropout"));
  nn::Objective objective{data.kept.size(), [&](nn::Tape& tape, std::span<const uint32_t> examples, double /*epochs*/) {
                            loss.add(tape, data.kept, lessons.kept, examples, dropout);
                          }};
  if (!data.held.empty()) objective.validate = [&] { return -loss.over(data.held, lessons.held, training.workers); };
  fit(training, parameters, objective, schedule);

  Weights weights = pairs.weights(training, data, std::move(parameters));
  weights.tensors.merge(of_words.tensors);
  return weights;
}

class Hss final : public PairModel, public Explainer {
 public:
  explicit Hss(const Loading& loading)
      : PairModel(loading, width_from(loading.options, "factors"), 0),
        vocabulary_(weights().text("words")),
        features_(weights(), items().size(), vocabulary_.size()),
        head_(stored_in(weights()), width_from(loading.options, "factors")),
        network_(stored_in(weights()), shape_of(loading.options, vocabulary_.size())),
        writer_(network_, vocabulary_, features_, weights().values<uint32_t>("words.runs"),
                {static_cast<size_t>(loading.options.integer("sentences")),
                 static_cast<size_t>(loading.options.integer("beam")), loading.options.flag("own_features")}) {}

  void explain(const Query& query, ItemId item, Json& reasons) const override {
    const Row row = items().row(item);
    if (row == data::kNoRow) return;
    // Ratings alone are folded in, so a trained row tells more of what its user writes about, however old it is.
    const std::span<const float> vector = vector_of({query.history, true});
    const nn::Tensor user = parts_of(vector.empty() ? prior().mean() : vector).learned;
    const std::vector<uint32_t> text = writer_.write(user, parts_of(item_vectors()[row]).learned, row);
    if (!text.empty()) reasons.update({{"text", vocabulary_.write(text)}, {"generated", true}});
  }

 private:
  const PairHead& head() const override { return head_; }

  text::Vocabulary vocabulary_;
  ItemFeatures features_;
  HssHead head_;
  HssNetwork network_;
  HssWriter writer_;
};

}  // namespace

Kind hss() {
  std::vector<Option> options{
      Option::integer("factors", 0, 0, 512, "The length of a user's and an item's vector. 0: chosen from the data."),
      Option::integer("units", 0, 0, 2048, "The width of the GRUs, and twice that of a word. 0: chosen from the data."),
      min_count_option(),
      Option::text("feature_words", "Words for what items have, with commas between. Empty: found from the reviews."),
      Option::flag("attention", true, "Plan each sentence with an eye on the item's features."),
      Option::flag("hierarchy", true, "Plan each sentence in the light of those before it."),
      Option::flag("denoising", true, "Weigh each sentence of a review by the share of its words that are features."),
      Option::real("rating_weight", 3, 0, 1e4, "What a rating's squared error counts for, beside a word's log chance."),
      Option::real("dropout", 0.1, 0, 0.95, "The share of units that each step leaves out."),
      Option::integer("sentences", 2, 1, 5, "The most in an explanation."),
      Option::integer("beam", 6, 1, 64, "The drafts of a sentence that are kept at each word."),
      Option::flag("own_features", true, "Name in each sentence a feature from the item's own reviews, and no other."),
  };
  return {"hss",
          "Ratings, and for any item a few generated sentences in the manner of its reviews.",
          with_fitting_options(std::move(options), 30, 0),
          train_hss,
          load<Hss>,
          true};
}

}  // namespace recsys::models
