#pragma once

#include <span>
#include <vector>

#include "compute/topic_draws.hpp"
#include "text/corpus.hpp"

/// The topics of reviews (Cheng et al. 2018). Each author and each subject has a mixture of topics. For each unit of a
/// review, a switch of the author's picks one of the two mixtures, that gives a topic, and the topic gives the words.
///
/// Every row that has a column for each topic is padded to whole registers.
namespace recsys::text {

/// What has one topic.
enum class Unit { kSentence, kWord };

/// Appends the units of a sentence, less its stop words, each with its words in order.
void add_units(std::span<const uint32_t> sentence, const std::vector<bool>& is_stop, Unit unit, Sentences& units);

struct TopicShape {
  size_t topics;
  Unit unit;
  size_t authors;
  size_t subjects;
};

/// A collapsed Gibbs sampler. On one thread, or on little text, it is exact. Otherwise each thread takes some authors,
/// and learns what the others drew after each sweep (Newman et al. 2009).
class TopicSampler {
 public:
  TopicSampler(const Corpus& corpus, const std::vector<bool>& is_stop, const TopicShape& shape, Random random,
               compute::Workers& workers);

  /// What one takes, at most.
  static double bytes_for(const Corpus& corpus, const TopicShape& shape, size_t threads);

  void sweep();

  /// Of each unit, in the order of the corpus.
  std::span<const compute::Origin> origins() const { return origins_; }
  size_t words() const { return units_.words.size(); }

  /// Both come from an average over about the last fifth of the sweeps.
  /// A row for each entry of the vocabulary: the log of its chance in each topic. That of a stop word is zeros.
  compute::Matrix<float> log_chances() const;
  compute::Matrix<float> subject_mixtures() const;

 private:
  struct Shard {
    size_t first_review;
    size_t end_review;
    compute::Matrix<int32_t> shared;
  };

  size_t subject_row(uint32_t subject) const { return is_stop_.size() + subject; }
  size_t total_row() const { return subject_row(shape_.subjects); }
  void draw_first_origins();
  void divide(size_t threads);
  void sweep(Shard& shard, Random random);
  void merge(size_t first, size_t end);

  std::span<const Review> reviews_;
  std::vector<bool> is_stop_;
  size_t vocabulary_;
  TopicShape shape_;
  Random random_;
  compute::Workers& workers_;
  Sentences units_;
  std::vector<uint32_t> first_units_{0};  ///< Of each review.
  std::vector<compute::Origin> origins_;
  std::vector<int32_t> author_units_;
  compute::Matrix<int32_t> of_authors_;
  /// The counts that authors share: a row for each word, then for each subject, and one of all words.
  compute::Matrix<int32_t> shared_;
  compute::Matrix<float> average_;
  std::vector<Shard> shards_;
  size_t sweeps_ = 0;
};

/// Works out the mixture of an author while the topics stay as they are, by expectation-maximisation. Use it again and
/// again: it keeps its memory.
class AuthorMixture {
 public:
  /// Of more units than these, the rest are passed over.
  static constexpr size_t kMostUnits = 2048;

  void reset(compute::View<const float> log_chances, size_t topics);

  bool is_full() const { return by_subject_.size() == kMostUnits; }
  bool is_empty() const { return by_subject_.empty(); }

  /// The units of a review, and the mixture of its subject.
  void add(const Sentences& units, std::span<const float> subject);

  /// `mixture` starts as what is expected of the author before any review is read.
  void solve(std::span<float> mixture);

 private:
  compute::View<const float> log_chances_;
  size_t topics_ = 0;
  std::vector<float> chances_;     ///< Of each unit under each topic, but for a factor.
  std::vector<float> by_subject_;  ///< Of each unit under its subject's mixture.
  std::vector<float> weights_;
  std::vector<float> scratch_;
};

}  // namespace recsys::text
