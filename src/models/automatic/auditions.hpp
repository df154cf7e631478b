#pragma once

#include <optional>
#include <vector>

#include "models/automatic/contenders.hpp"
#include "models/recipe.hpp"

namespace recsys::models {

/// What a model showed on the held-out slice.
struct Showing {
  double figure = 0;   ///< As the report gives it.
  double merit = 0;    ///< Positive. Higher is better.
  double latency = 0;  ///< The median seconds of a query.
  Answers answers;
  std::vector<float> ratings;
};

/// A contender at its best so far.
struct Entry {
  /// What its training on all the data will take.
  double seconds_to_finish() const;

  const Contender* contender;
  Json options;  ///< Those that it was given.
  Trained trained;
  Showing showing;
  double seconds = 0;  ///< With its answers.
  bool was_cut_short = false;
};

/// Trains contenders on the past, tries them on the held-out slice, and tunes the best, all by a deadline.
class Auditions {
 public:
  struct Jury {
    const char* metric;
    /// Judges a model on so large a share of the slice.
    FunctionRef<Showing(const Trained&, double share, const Training&)> judge;
    double contending;  ///< The share of the best merit that makes a contender worth more time.
    double noticeable;  ///< The share by which a merit must rise to count as a gain.
    double latency;
  };

  /// `deadline` is on the training's clock, and leaves time for the entries to learn from all the data. Each try is
  /// added to `log`.
  Auditions(const Training& training, const data::Snapshot& past, const Jury& jury, double deadline, uint64_t seed,
            Json& log)
      : training_(training), past_(past), jury_(jury), deadline_(deadline), seed_(seed), log_(log) {}

  /// Those that finished and were quick enough, best first. If all were too slow, the quickest.
  std::vector<Entry> hold(std::span<const Contender> contenders) &&;

 private:
  double seconds_left() const;
  double best_merit() const;

  void try_each(std::span<const Contender> contenders);
  /// Whether the latest entry is far ahead and still learning, so that it will make more of the time than any other.
  bool is_decided() const;
  /// None if it could not learn from the data, or not in time.
  std::optional<Entry> attempt(const Contender& contender, const Json& options, double effort, double seconds);
  /// One round of successive halving around the entry's options. Returns whether it found better ones.
  bool improve(Entry& entry, double seconds);

  const Training& training_;
  const data::Snapshot& past_;
  const Jury& jury_;
  double deadline_;
  uint64_t seed_;
  Json& log_;
  Random random_{seed_};
  std::vector<Entry> entries_;
  std::optional<Entry> quickest_;  ///< Of those that were too slow.
};

}  // namespace recsys::models
