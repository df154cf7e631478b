#pragma once

#include <vector>

#include "models/ensemble/ranker.hpp"
#include "models/ensemble/rehearsal.hpp"
#include "nn/slate_losses.hpp"

namespace recsys::models {

/// The slates of a rehearsal's cases, to fit rankers to. Those to learn from are cut down to the targets, the strongest
/// rivals and a weighted sample of the others; those for judging are whole.
class RankerLessons {
 public:
  /// `answers` has each member's, to every case. The rehearsal must outlive this.
  RankerLessons(const Training& training, const Rehearsal& rehearsal, std::span<const Answers* const> answers);

  /// How many cases have a target among their candidates, and are not for judging.
  size_t size() const { return learned_.size(); }
  double median_seconds() const { return median_seconds_; }

  struct Fitted {
    Weights weights;
    double ndcg;     ///< On the judged cases.
    double seconds;  ///< That it takes for one of them.
  };
  /// Fits the ranker that the training's options describe, as if it could not see the scores of the `silenced` members.
  /// It stops when `budget_share` of the budget is gone.
  Fitted fit(Training& training, double budget_share, std::span<const size_t> silenced = {}) const;

 private:
  static constexpr size_t kGroup = 40;

  struct Lesson {
    Asker asker;
    std::vector<ItemId> items;
    std::vector<nn::Fate> fates;
    std::vector<float> features;
  };

  static void choose_rows(const Case& one, std::span<const ItemId> candidates, Random random, Lesson& lesson);
  compute::Matrix<float> sample_features() const;
  void put_vocabularies(Weights& tables, size_t most) const;
  void add_loss(nn::Tape& tape, const Ranker& ranker, std::span<const uint32_t> examples, bool is_logistic) const;
  double judge(const Ranker& ranker, compute::Workers& workers) const;

  const Rehearsal& rehearsal_;
  size_t members_;
  size_t width_;
  std::vector<Lesson> lessons_;  ///< By case.
  std::vector<uint32_t> learned_, judged_;
  compute::Matrix<float> scales_;
  double median_seconds_ = 0;
};

}  // namespace recsys::models
