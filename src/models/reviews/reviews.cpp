#include "models/reviews/reviews.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "models/factors/biases.hpp"
#include "models/neural/fitting.hpp"
#include "models/neural/holdout.hpp"

namespace recsys::models {
namespace {

using data::Event;
using data::Row;

bool has_any_text(const data::Snapshot& data) {
  for (data::EventIndex i = 0; i < data.event_count(); ++i) {
    if (data.event(i).has(Event::kHasText)) return true;
  }
  return false;
}

/// For each entry of the matrix.
std::vector<data::EventIndex> reviews_of(const Training& training, const data::Interactions& ratings) {
  const data::Sparse& matrix = ratings.matrix;
  std::vector<data::EventIndex> all(matrix.size(), kNoReview);
  if (!has_any_text(training.data)) return all;
  data::History history;
  std::vector<ItemReview> reviews;
  for (Row visitor = 0; visitor < matrix.rows(); ++visitor) {
    history.load(training.data, ratings.visitors[visitor]);
    gather_reviews(history, reviews);
    for (size_t entry = matrix.starts[visitor]; entry < matrix.starts[visitor + 1]; ++entry) {
      all[entry] = review_of(ratings.items.id(matrix.columns[entry]), reviews);
    }
  }
  return all;
}

}  // namespace

void gather_reviews(data::History& history, std::vector<ItemReview>& reviews) {
  const data::Snapshot& data = history.snapshot();
  reviews.clear();
  for (const data::EventIndex index : history.events()) {
    const Event& event = data.event(index);
    if (event.has(Event::kHasText) && data.is_contact(event)) reviews.push_back({event.item, index});
  }
  std::ranges::sort(reviews, {}, [&](const ItemReview& review) {
    return std::tuple(review.item, -data.event(review.event).time, ~review.event);
  });
  reviews.erase(std::ranges::unique(reviews, {}, &ItemReview::item).begin(), reviews.end());
}

data::EventIndex review_of(ItemId item, std::span<const ItemReview> gathered) {
  const auto found = std::ranges::lower_bound(gathered, item, {}, &ItemReview::item);
  return found != gathered.end() && found->item == item ? found->event : kNoReview;
}

RatedReviews::RatedReviews(Training& training) : ratings(training.ratings()) {
  training.require_variety(ratings);
  const data::Sparse& matrix = ratings.matrix;
  training.need_memory(72.0 * matrix.size(), "raise the limit");
  const std::vector<data::EventIndex> reviews = reviews_of(training, ratings);
  const Holdout holdout(training, matrix);
  const Biases biases(holdout.kept(), false);
  unit = biases.unit;
  std::vector<float> item_weights(matrix.cols, Biases::kItemZeros);
  for (const Row item : holdout.kept().columns) ++item_weights[item];
  kept.reserve(holdout.kept().size());
  for (Row visitor = 0; visitor < matrix.rows(); ++visitor) {
    std::span<const Row> to_keep = holdout.kept().columns_of(visitor);
    const double visitor_weight = to_keep.size() + Biases::kVisitorZeros;
    for (size_t entry = matrix.starts[visitor]; entry < matrix.starts[visitor + 1]; ++entry) {
      const Row item = matrix.columns[entry];
      double residual = matrix.values[entry] - biases.mean - biases.of_visitors[visitor] - biases.of_items[item];
      const bool is_kept = !to_keep.empty() && to_keep.front() == item;
      if (is_kept) {
        to_keep = to_keep.subspan(1);
        residual /= 1 - 1 / visitor_weight - 1 / item_weights[item];  // Undoes the rating's own pull on its biases.
      }
      (is_kept ? kept : held).push_back({visitor, item, static_cast<float>(residual / unit), reviews[entry]});
    }
  }
}

bool RatedReviews::has_text() const {
  return std::ranges::any_of(kept, [](const PairRating& rating) { return rating.review != kNoReview; });
}

text::Corpus RatedReviews::read_corpus(Training& training, size_t most_words) const {
  constexpr size_t kLeastWords = 8;
  if (!has_text()) refuse_text(training, "no rated item has one: send each as the \"text\" of an event");
  training.progress("reading reviews", 0);
  std::vector<text::Review> reviews;
  for (const PairRating& rating : kept) {
    if (rating.review != kNoReview) reviews.push_back({training.data.text(rating.review), rating.visitor, rating.item});
  }
  training.need_memory(4.0 * text::bytes_of(reviews), "raise the limit");
  const size_t least_count = training.options.chosen("min_count", text::Admission::usual_count(reviews));
  text::Corpus corpus = text::Corpus::read(std::move(reviews), {least_count, most_words}, training.workers);
  if (const size_t words = corpus.vocabulary.size() - 2; words < kLeastWords) {
    refuse_text(training, fmt::format("there is too little text: only {} words are used {} times and by two users",
                                      words, least_count));
  }
  return corpus;
}

Option min_count_option() {
  return Option::integer("min_count", 0, 0, 1e9,
                         "Rarer words are not learned, nor any that only one user wrote. 0: chosen from the data.");
}

void refuse_text(const Training& training, std::string_view lack) {
  fail(RECSYS_UNSUITABLE_DATA, "text", "{} learns from reviews, and {}. For ratings alone, try \"mf\"", training.model,
       lack);
}

}  // namespace recsys::models
