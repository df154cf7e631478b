#include "models/reviews/aspects.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "base/per_thread.hpp"
#include "base/strings.hpp"
#include "compute/vectors.hpp"
#include "models/neural/fitting.hpp"
#include "text/keywords.hpp"
#include "text/topics.hpp"

namespace recsys::models {
namespace {

using compute::Matrix;
using compute::View;

constexpr size_t kMostWords = 100'000;
constexpr size_t kWordsInName = 5;
/// Only so many of a visitor's latest reviews are read.
constexpr size_t kMostReviews = 64;

size_t width_of(size_t aspects) { return compute::round_up(aspects, compute::kLanes); }

text::Unit unit_of(bool by_sentence) { return by_sentence ? text::Unit::kSentence : text::Unit::kWord; }

Matrix<float> even_mixtures(size_t rows, size_t aspects) {
  Matrix<float> mixtures(rows, width_of(aspects));
  for (size_t row = 0; row < rows; ++row) std::ranges::fill(mixtures[row].first(aspects), 1.0F / aspects);
  return mixtures;
}

/// What is expected of a visitor who met these items, whatever they made of them.
void expect_from(std::span<const Row> met, View<const float> of_items, size_t aspects, std::span<float> mixture) {
  std::ranges::fill(mixture.first(aspects), met.empty() ? 1.0F / aspects : 0);
  for (const Row item : met) compute::scale_add(1.0F / met.size(), of_items[item], 1, mixture);
}

Matrix<float> expected_of_visitors(const RatedReviews& data, View<const float> of_items, size_t aspects) {
  Matrix<float> mixtures(data.ratings.matrix.rows(), of_items.cols);
  std::vector<Row> met;
  auto rating = data.kept.begin();
  for (Row visitor = 0; visitor < mixtures.rows(); ++visitor) {
    for (met.clear(); rating != data.kept.end() && rating->visitor == visitor; ++rating) met.push_back(rating->item);
    expect_from(met, of_items, aspects, mixtures[visitor]);
  }
  return mixtures;
}

// Aspects from attributes.

/// Leaves the mixture as it is, and returns false, unless one of them is positive. Any but a positive number counts as
/// 0.
bool read_mixture(const Json* attributes, std::span<const std::string> names, std::span<float> mixture) {
  if (attributes == nullptr) return false;
  const auto amount = [&](const std::string& name) {
    const auto found = attributes->find(name);
    return found != attributes->end() && found->is_number() ? std::clamp(found->get<double>(), 0.0, 1e300) : 0.0;
  };
  const double total = std::transform_reduce(names.begin(), names.end(), 0.0, std::plus(), amount);
  if (total == 0) return false;
  std::ranges::transform(names, mixture.begin(), [&](const std::string& name) { return amount(name) / total; });
  return true;
}

/// The attributes that some of the ids have as a number. Those that are ever negative are also put in `negative`.
template <class Id>
std::set<std::string> numeric_attributes(const data::Snapshot& data, std::span<const Id> ids,
                                         std::set<std::string>& negative) {
  std::set<std::string> names;
  for (const Id id : ids) {
    const Json* const attributes = data.attributes(data::kSpaceOf<Id>, number(id));
    if (attributes == nullptr) continue;
    for (const auto& [name, value] : attributes->items()) {
      if (value.is_number()) names.insert(name);
      if (value.is_number() && value.template get<double>() < 0) negative.insert(name);
    }
  }
  return names;
}

/// Those that the option names or, if it names none, the numeric ones that both users and items have.
std::vector<std::string> choose_attributes(const Training& training, const data::Interactions& ratings) {
  constexpr std::string_view kKey = "attributes";
  std::set<std::string> negative;
  const auto of_items = numeric_attributes(training.data, ratings.items.ids(), negative);
  const auto of_users = numeric_attributes(training.data, ratings.users.ids(), negative);
  std::vector<std::string> names;
  for (const auto part : std::views::split(training.options.text(kKey), ','))
    names.emplace_back(part.begin(), part.end());
  if (names.empty()) {
    std::ranges::set_intersection(of_items, of_users, std::back_inserter(names));
    if (names.size() < 2) {
      refuse_text(training,
                  R"(no rated item has one: send each as the "text" of an event, or name ready topics in the )"
                  R"(option "attributes")");
    }
  }
  for (const std::string& name : names) {
    if (!of_items.contains(name)) fail(RECSYS_UNSUITABLE_DATA, kKey, "no rated item has a number named \"{}\"", name);
    if (negative.contains(name)) {
      fail(RECSYS_UNSUITABLE_DATA, kKey, "the attribute \"{}\" is to be a topic's share, but can be negative", name);
    }
  }
  if (names.size() < 2 || names.size() > compute::kMostTopics) {
    fail(RECSYS_INVALID_ARGUMENT, kKey, "{} takes 2 to {} attributes as its aspects, not {}", training.model,
         compute::kMostTopics, names.size());
  }
  return names;
}

Aspects::Learned from_attributes(Training& training, const RatedReviews& data) {
  const data::Interactions& ratings = data.ratings;
  const std::vector<std::string> names = choose_attributes(training, ratings);
  if (training.options.chosen("aspects", names.size()) != names.size()) {
    fail(RECSYS_INVALID_ARGUMENT, "aspects", "\"aspects\" must be 0 or {}, the number of attributes", names.size());
  }
  Aspects::Learned learned{.of_items = even_mixtures(ratings.items.size(), names.size())};
  for (Row item = 0; item < ratings.items.size(); ++item) {
    read_mixture(training.data.attributes(data::kItems, number(ratings.items.id(item))), names, learned.of_items[item]);
  }
  learned.of_visitors = expected_of_visitors(data, learned.of_items.view(), names.size());
  for (Row user = 0; user < ratings.users.size(); ++user) {
    read_mixture(training.data.attributes(data::kUsers, number(ratings.users.id(user))), names,
                 learned.of_visitors[user]);
  }
  std::string packed;
  for (const std::string& name : names) push_string(packed, name);
  learned.weights.put_values("aspects.attributes", packed);
  training.notes.push_back(
      fmt::format(R"(the aspects are the {} attributes from "{}" to "{}")", names.size(), names.front(), names.back()));
  return learned;
}

// Aspects from reviews.

std::vector<bool> choose_stop_words(const Training& training, const text::Corpus& corpus) {
  const std::string& given = training.options.text("stop_words");
  if (given.empty()) return text::Keywords(corpus).is_stop;
  std::vector<bool> is_stop = corpus.vocabulary.among(given);
  for (uint32_t word = 0; word < is_stop.size(); ++word)
    is_stop[word] = is_stop[word] || !corpus.vocabulary.is_word(word);
  return is_stop;
}

/// Takes at most half of the budget.
void run(Training& training, text::TopicSampler& sampler) {
  const int64_t wanted = training.options.integer("sweeps");
  int64_t done = 0;
  do {
    training.progress("finding topics", static_cast<double>(done) / wanted);
    sampler.sweep();
  } while (++done < wanted && training.clock.seconds() < training.budget / 2);
  training.options.set_integer("sweeps", done);
}

/// By the same way as for a visitor who is folded in, so that an event without text moves nothing.
void read_visitors(const text::Corpus& corpus, const std::vector<bool>& is_stop, const text::TopicShape& shape,
                   View<const float> log_chances, Aspects::Learned& learned, compute::Workers& workers) {
  workers.run_ranges(shape.authors, 256, [&](size_t first, size_t end) {
    text::AuthorMixture mixture;
    auto review = std::ranges::lower_bound(corpus.reviews, first, {}, &text::Review::author);
    for (Row visitor = first; visitor < end; ++visitor) {
      mixture.reset(log_chances, shape.topics);
      for (; review != corpus.reviews.end() && review->author == visitor; ++review) {
        const size_t i = review - corpus.reviews.begin();
        text::Sentences units;
        for (size_t s = corpus.first_sentences[i]; s < corpus.first_sentences[i + 1]; ++s) {
          text::add_units(corpus.sentences[s], is_stop, shape.unit, units);
        }
        mixture.add(units, learned.of_items[review->subject]);
      }
      mixture.solve(learned.of_visitors[visitor]);
    }
  });
}

Aspects::Learned from_reviews(Training& training, const RatedReviews& data) {
  const text::Corpus corpus = data.read_corpus(training, kMostWords);
  const std::vector<bool> is_stop = choose_stop_words(training, corpus);
  if (std::count(is_stop.begin(), is_stop.end(), false) < 2) {
    refuse_text(training,
                R"(there is too little text: no words tell one item from another; "stop_words" overrules that)");
  }
  const auto usual = static_cast<size_t>(std::clamp(std::sqrt(corpus.reviews.size()) / 3, 4.0, 16.0));
  const text::TopicShape shape{training.options.chosen("aspects", usual),
                               unit_of(training.options.choice("unit") == "sentence"), data.ratings.matrix.rows(),
                               data.ratings.items.size()};
  training.need_memory(text::TopicSampler::bytes_for(corpus, shape, training.workers.threads()), "lower \"aspects\"");
  text::TopicSampler sampler(corpus, is_stop, shape, training.random.fork(1), training.workers);
  run(training, sampler);

  Matrix<float> log_chances = sampler.log_chances();
  Aspects::Learned learned{.of_items = sampler.subject_mixtures()};
  learned.of_visitors = expected_of_visitors(data, learned.of_items.view(), shape.topics);
  read_visitors(corpus, is_stop, shape, log_chances.view(), learned, training.workers);
  learned.weights.put("aspects.log_chances", std::move(log_chances));
  learned.weights.put_values("words", corpus.vocabulary.packed());
  return learned;
}

/// For each topic, the words that are likely in it, less a share of how likely they are anywhere.
std::vector<std::vector<std::string>> top_words(const text::Vocabulary& vocabulary, const std::vector<bool>& is_stop,
                                                View<const float> log_chances, size_t topics) {
  constexpr float kShare = 0.4F;
  std::vector<uint32_t> words;
  std::vector<float> handicaps(vocabulary.size());
  for (uint32_t word = 0; word < vocabulary.size(); ++word) {
    if (is_stop[word]) continue;
    words.push_back(word);
    float sum = 0;
    for (const float log : log_chances[word].first(topics)) sum += std::exp(log);
    handicaps[word] = kShare * std::log(sum + 1e-30F);
  }
  std::vector<std::vector<std::string>> names(topics);
  const auto named = words.begin() + std::min(kWordsInName, words.size());
  for (size_t k = 0; k < topics; ++k) {
    std::ranges::partial_sort(words, named, {},
                              [&](uint32_t word) { return std::pair(handicaps[word] - log_chances[word][k], word); });
    std::for_each(words.begin(), named, [&](uint32_t word) { names[k].push_back(vocabulary.spelling(word)); });
  }
  return names;
}

struct Reading {
  std::vector<ItemReview> reviews;
  text::AuthorMixture mixture;
};

}  // namespace

std::vector<Option> Aspects::options() {
  return {
      Option::integer("aspects", 0, 0, compute::kMostTopics, "The number of topics. 0: chosen from the data."),
      Option::flag("topics", true, "Use reviews or attributes. Without them and without \"attention\", this is NCF."),
      Option::choice("unit", {"sentence", "word"}, "What has one topic."),
      Option::integer("sweeps", 150, 1, 1e5, "Passes of the topics' sampler over the reviews."),
      min_count_option(),
      Option::text("stop_words", "Words that belong to no topic, with commas between. Empty: found from the reviews."),
      Option::text("attributes",
                   "Numeric attributes that hold ready topic shares, with commas between, to use in place of reviews. "
                   "Empty: where there are no reviews, those that both users and items have."),
  };
}

Aspects::Learned Aspects::learn(Training& training, const RatedReviews& data) {
  if (!training.options.flag("topics")) {
    const size_t count = training.options.chosen("aspects", compute::kLanes);
    return {even_mixtures(data.ratings.matrix.rows(), count), even_mixtures(data.ratings.items.size(), count)};
  }
  const bool reads = training.options.text("attributes").empty() && data.has_text();
  return reads ? from_reviews(training, data) : from_attributes(training, data);
}

Aspects::Aspects(const Loading& loading)
    : count_(loading.options.integer("aspects")), by_sentence_(loading.options.choice("unit") == "sentence") {
  const Weights& weights = *loading.weights;
  if (count_ == 0) fail(RECSYS_CORRUPT, "aspects", "the model is damaged: it has no aspects");
  if (weights.has("aspects.attributes")) {
    for (std::string_view packed = weights.text("aspects.attributes"); attributes_.size() < count_;) {
      names_.push_back({attributes_.emplace_back(pop_string(packed))});
      check_text(attributes_.back(), "a model's attribute", RECSYS_CORRUPT);
    }
  } else if (weights.has("words")) {
    vocabulary_.emplace(weights.text("words"));
    log_chances_ = weights.matrix("aspects.log_chances", vocabulary_->size(), width_of(count_));
    for (size_t word = 0; word < log_chances_.rows; ++word) is_stop_.push_back(log_chances_[word][0] == 0);
    names_ = top_words(*vocabulary_, is_stop_, log_chances_, count_);
  }
}

bool Aspects::describe(data::History& history, std::span<const Row> met, const index::ItemRows& items,
                       View<const float> of_items, std::span<float> mixture) const {
  const data::Snapshot& data = history.snapshot();
  expect_from(met, of_items, count_, mixture);
  if (!vocabulary_) {
    const data::UserId user = history.visitor().user;
    return user != data::UserId::kNone &&
           read_mixture(data.attributes(data::kUsers, number(user)), attributes_, mixture);
  }

  auto& [reviews, author] = per_thread<Reading>();
  gather_reviews(history, reviews);
  std::ranges::sort(reviews, std::greater(),
                    [&](const ItemReview& review) { return std::pair(data.event(review.event).time, review.event); });
  author.reset(log_chances_, count_);
  const Matrix<float> of_unknown = even_mixtures(1, count_);
  for (size_t i = 0; i < std::min(reviews.size(), kMostReviews) && !author.is_full(); ++i) {
    text::Sentences sentences;
    vocabulary_->encode(data.text(reviews[i].event), sentences);
    text::Sentences units;
    for (size_t s = 0; s < sentences.size(); ++s) text::add_units(sentences[s], is_stop_, unit_of(by_sentence_), units);
    const Row row = items.row(reviews[i].item);
    author.add(units, row != data::kNoRow ? of_items[row] : of_unknown[0]);
  }
  author.solve(mixture);
  return !author.is_empty();
}

}  // namespace recsys::models
