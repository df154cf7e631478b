#include "text/topics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compute/layers.hpp"
#include "compute/losses.hpp"
#include "compute/vectors.hpp"

namespace recsys::text {
namespace {

using compute::kMixturePrior;
using compute::kSwitchPrior;
using compute::Matrix;

constexpr size_t kMostShards = 16;
constexpr size_t kWordsWorthAThread = 20'000;

size_t width_of(const TopicShape& shape) { return compute::round_up(shape.topics, compute::kLanes); }

}  // namespace

void add_units(std::span<const uint32_t> sentence, const std::vector<bool>& is_stop, Unit unit, Sentences& units) {
  for (const uint32_t word : sentence) {
    if (!is_stop[word]) units.words.push_back(word);
    if (unit == Unit::kWord) units.end_sentence();
  }
  std::sort(units.words.begin() + units.starts.back(), units.words.end());
  units.end_sentence();
}

TopicSampler::TopicSampler(const Corpus& corpus, const std::vector<bool>& is_stop, const TopicShape& shape,
                           Random random, compute::Workers& workers)
    : reviews_(corpus.reviews),
      is_stop_(is_stop),
      vocabulary_(std::count(is_stop.begin(), is_stop.end(), false)),
      shape_(shape),
      random_(random),
      workers_(workers),
      author_units_(shape.authors),
      of_authors_(shape.authors, width_of(shape)),
      shared_(total_row() + 1, width_of(shape)),
      average_(shared_.rows(), shared_.cols()) {
  for (size_t review = 0; review < reviews_.size(); ++review) {
    for (size_t s = corpus.first_sentences[review]; s < corpus.first_sentences[review + 1]; ++s) {
      add_units(corpus.sentences[s], is_stop, shape.unit, units_);
    }
    first_units_.push_back(units_.size());
  }
  draw_first_origins();
  divide(workers.threads());
}

double TopicSampler::bytes_for(const Corpus& corpus, const TopicShape& shape, size_t threads) {
  const double shared_rows = corpus.vocabulary.size() + shape.subjects;
  return 20.0 * corpus.sentences.words.size() +
         4.0 * width_of(shape) * (shape.authors + shared_rows * (3 + std::min(threads, kMostShards)));
}

void TopicSampler::draw_first_origins() {
  for (size_t i = 0; i < reviews_.size(); ++i) {
    const Review& review = reviews_[i];
    for (size_t unit = first_units_[i]; unit < first_units_[i + 1]; ++unit) {
      const auto [topic, is_subjects] = origins_.emplace_back(
          compute::Origin{static_cast<uint8_t>(random_.below(shape_.topics)), random_.below(2) == 1});
      ++author_units_[review.author];
      ++(is_subjects ? shared_[subject_row(review.subject)] : of_authors_[review.author])[topic];
      for (const uint32_t word : units_[unit]) ++shared_[word][topic];
      shared_[total_row()][topic] += static_cast<int32_t>(units_[unit].size());
    }
  }
}

/// Into runs of whole authors, with about as many units each.
void TopicSampler::divide(size_t threads) {
  const size_t count = std::clamp<size_t>(words() / kWordsWorthAThread, 1, std::min(threads, kMostShards));
  for (size_t shard = 1, first = 0; shard <= count; ++shard) {
    size_t end = first;
    const auto continues_author = [&] { return end > 0 && reviews_[end].author == reviews_[end - 1].author; };
    while (end < reviews_.size() && (first_units_[end] * count < shard * units_.size() || continues_author())) ++end;
    shards_.push_back({std::exchange(first, end), end, Matrix<int32_t>(shared_.rows(), shared_.cols())});
  }
}

void TopicSampler::sweep() {
  ++sweeps_;
  workers_.run(shards_.size(), [&](size_t i) { sweep(shards_[i], random_.fork(sweeps_).fork(i)); });
  const size_t size = shared_.flat().size();
  workers_.run_ranges(size, compute::ceil_div(size, shards_.size()), [&](size_t i, size_t end) { merge(i, end); });
}

void TopicSampler::sweep(Shard& shard, Random random) {
  std::ranges::copy(shared_.flat(), shard.shared.data());
  for (size_t i = shard.first_review; i < shard.end_review; ++i) {
    const Review& review = reviews_[i];
    compute::draw_topics({.topics = shape_.topics,
                          .vocabulary = vocabulary_,
                          .of_words = shard.shared.view(),
                          .of_all_words = shard.shared[total_row()].data(),
                          .of_author = of_authors_[review.author].data(),
                          .of_subject = shard.shared[subject_row(review.subject)].data(),
                          .author_units = author_units_[review.author],
                          .words = units_.words.data(),
                          .starts = &units_.starts[first_units_[i]],
                          .origins = {origins_.data() + first_units_[i], origins_.data() + first_units_[i + 1]}},
                         random);
  }
}

/// Adds up what the shards changed in a range of the shared counts, and moves the average towards the result.
void TopicSampler::merge(size_t first, size_t end) {
  int32_t* const counts = shared_.data();
  int32_t* const sums = shards_[0].shared.data();
  for (const Shard& shard : std::span(shards_).subspan(1)) {
    const int32_t* const own = shard.shared.data();
    for (size_t i = first; i < end; ++i) sums[i] += own[i] - counts[i];
  }
  // Polynomial-decay averaging, which need not know how many sweeps there will be.
  const float share = 5 / static_cast<float>(sweeps_ + 4);
  float* const average = average_.data();
  for (size_t i = first; i < end; ++i) {
    counts[i] = sums[i];
    average[i] += share * (static_cast<float>(sums[i]) - average[i]);
  }
}

Matrix<float> TopicSampler::log_chances() const {
  Matrix<float> logs(is_stop_.size(), average_.cols());
  const float all_priors = compute::kWordPrior * static_cast<float>(vocabulary_);
  for (size_t word = 0; word < logs.rows(); ++word) {
    for (size_t k = 0; k < shape_.topics && !is_stop_[word]; ++k) {
      logs[word][k] = std::log((average_[word][k] + compute::kWordPrior) / (average_[total_row()][k] + all_priors));
    }
  }
  return logs;
}

Matrix<float> TopicSampler::subject_mixtures() const {
  Matrix<float> mixtures(shape_.subjects, average_.cols());
  for (uint32_t subject = 0; subject < shape_.subjects; ++subject) {
    const auto counts = average_[subject_row(subject)].first(shape_.topics);
    const float total = std::accumulate(counts.begin(), counts.end(), kMixturePrior * shape_.topics);
    std::ranges::transform(counts, mixtures[subject].begin(), [=](float n) { return (n + kMixturePrior) / total; });
  }
  return mixtures;
}

void AuthorMixture::reset(compute::View<const float> log_chances, size_t topics) {
  log_chances_ = log_chances;
  topics_ = topics;
  chances_.clear();
  by_subject_.clear();
}

void AuthorMixture::add(const Sentences& units, std::span<const float> subject) {
  for (size_t unit = 0; unit < units.size() && !is_full(); ++unit) {
    chances_.resize(chances_.size() + log_chances_.cols);
    const std::span<float> chances = std::span(chances_).last(log_chances_.cols);
    weights_.assign(units[unit].size(), 1);
    compute::add_rows(log_chances_, units[unit], weights_.data(), chances.data());
    compute::softmax(chances.first(topics_), 1);
    by_subject_.push_back(compute::dot(chances, subject));
  }
}

void AuthorMixture::solve(std::span<float> mixture) {
  constexpr int kRounds = 16;
  if (is_empty()) return;
  const size_t width = mixture.size();
  const compute::View<const float> chances{chances_.data(), by_subject_.size(), width};
  const float all_priors = kMixturePrior * static_cast<float>(topics_);
  weights_.resize(chances.rows);
  scratch_.resize(2 * width);
  const std::span<float> expected = std::span(scratch_).first(width);
  const std::span<float> pulls = std::span(scratch_).last(width);
  std::ranges::copy(mixture, expected.begin());

  float own_chance = 0.5F;
  for (int round = 0; round < kRounds; ++round) {
    compute::dot_each(chances, {mixture.data(), 1, width}, weights_.data());
    for (size_t unit = 0; unit < chances.rows; ++unit) {
      weights_[unit] = own_chance / (own_chance * weights_[unit] + (1 - own_chance) * by_subject_[unit]);
    }
    // Times the mixture, these are the units that it is expected to have given to each topic.
    std::ranges::fill(pulls, 0.0F);
    compute::add_all_rows(chances, weights_.data(), pulls.data());
    const float own_units = compute::dot(pulls, mixture);
    for (size_t k = 0; k < width; ++k) {
      mixture[k] = (pulls[k] * mixture[k] + all_priors * expected[k]) / (own_units + all_priors);
    }
    own_chance = (own_units + kSwitchPrior) / (static_cast<float>(chances.rows) + 2 * kSwitchPrior);
  }
}

}  // namespace recsys::text
