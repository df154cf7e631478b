#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "data/split.hpp"
#include "models/recipe.hpp"

namespace recsys::models {

/// A query that could have been asked, and what the visitor then did.
struct Case {
  struct Target {
    ItemId item;
    float gain;
  };

  /// 0 for an item that is no target.
  float gain_of(ItemId item) const;
  /// Of a list, best first.
  double ndcg(std::span<const index::Scored> list) const;

  data::Visitor visitor;
  std::vector<data::EventIndex> later;  ///< Their held-out events that came before the query.
  std::shared_ptr<const Json> context;
  std::vector<Target> targets;  ///< By item. It lacks those that no list could hold.
  std::vector<ItemId> shown;    ///< In rising order: the impressions that the targets were chosen from, if any.
  float best_dcg = 0;
  bool is_judged = false;  ///< Its visitor is kept for judging what was learned from the others.
};

/// What one model answered to each case.
struct Answers {
  std::vector<std::vector<index::Scored>> lists;
  double median_seconds = 0;
};

/// The latest slice of the data, as queries to models that learned from the rest. Where their times give no such
/// slice, it is a random one.
///
/// A visitor who comes back after a pause is asked once, and all that they then liked is wanted, the sooner the more.
/// One who goes from item to item is asked before each, and that item alone is wanted.
///
/// Where the catalogue has items with attributes and no likings, about as many others play new ones: only "content" may
/// offer them. So a ranker learns what a new item is worth.
class Rehearsal {
 public:
  static constexpr size_t kLeastCases = 40;  ///< To compare models by.
  static constexpr size_t kCutoff = 20;      ///< Of NDCG.

  static constexpr std::string_view kAnswering = "answering";  ///< The stage in which `ask` reports progress.

  /// What a liking is worth: more for a strong type and a large value, its value itself, or always the same.
  enum class Gain { kStrength, kValue, kOne };

  struct Plan {
    size_t most_cases;
    Gain gain;
  };

  /// It may have no cases.
  Rehearsal(const Training& training, const Plan& plan);

  const data::Sequel& data() const { return data_; }
  const data::Snapshot& past() const { return data_.past; }
  std::span<const Case> cases() const { return cases_; }
  bool is_by_time() const { return data_.is_by_time; }
  /// Of the cases: those that ask for the next step, and not after a pause.
  double share_of_steps() const { return share_of_steps_; }
  /// As the default rules say or, if they are silent, where repeats are common.
  bool allows_seen() const { return allows_seen_; }
  /// The value that a gain of 1 stands for.
  double unit() const { return unit_; }

  /// The items that do not play new ones; null where none does.
  const index::Selection* established() const { return established_ ? &*established_ : nullptr; }

  /// Calls `visit(i, query, eligibility)` for each of the first `count` cases, on the workers. The eligibility is for
  /// established items, unless `with_new`.
  using Visit = FunctionRef<void(size_t, const Query&, const index::Eligibility&)>;
  void for_each(size_t count, const Training& training, std::string_view stage, bool with_new, Visit visit) const;

  /// The model's best `depth` items, for the first `count` cases.
  Answers ask(const Trained& trained, size_t depth, const Training& training, size_t count = SIZE_MAX) const;

  /// The mean over the cases that were asked, or over the judged ones among them.
  double ndcg(const Answers& answers, bool judged_only) const;

 private:
  void write_cases(const Training& training, const Plan& plan);
  void settle_gains(Gain kind);
  void cast_new_items(Random random);

  data::Sequel data_;
  std::vector<Case> cases_;  ///< The visitors come in random order, and each one's cases in order of time.
  double share_of_steps_ = 0;
  bool allows_seen_ = false;
  double unit_ = 1;
  std::optional<index::Selection> established_;
};

}  // namespace recsys::models
