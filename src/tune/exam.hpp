#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/split.hpp"

namespace recsys::tune {

enum class Task {
  kList,    ///< One list for each visitor, against all the held-out items that they liked.
  kNext,    ///< A list before each held-out liking, given those before it.
  kRating,  ///< A prediction of each held-out rating.
};

/// How held-out events become questions.
struct Protocol {
  enum class Candidates {
    kAll,
    kSampled,  ///< The targets, and `negatives` random items that the visitor never met.
    kShown,    ///< The targets, and the items of the visitor's held-out events that they did not like.
  };

  Task task = Task::kList;
  Candidates candidates = Candidates::kAll;
  size_t negatives = 0;
  std::vector<size_t> cutoffs{10};  ///< Rising.
  std::string rules = "{}";         ///< Of every query.
  bool known_only = false;          ///< Leaves out the visitors and the targets that the known data lacks.
  size_t most_visitors = SIZE_MAX;  ///< Of more than these, a random sample is asked.
  uint64_t seed = 0;
};

/// What one visitor is asked. The strings are the split's.
struct Paper {
  struct Rating {
    double value;
    std::optional<double> time;
  };

  std::optional<std::string_view> user, session;
  std::vector<const char*> items;  ///< Held out; for the next item, in order of time.
  size_t first_target = 0;         ///< The items before it serve only as history.
  std::vector<Rating> ratings;     ///< Of each item, where ratings are asked for.
  std::vector<const char*> negatives;
};

/// The paper's visitor, as `data` numbers them; no one if it has never met them.
data::Visitor visitor_in(const data::Snapshot& data, const Paper& paper);

/// The questions that a split poses. Every model sits the same exam, so their figures can be compared pair by pair.
struct Exam {
  struct Counts {
    size_t cases = 0;
    size_t targets = 0;
    size_t skipped_visitors = 0;  ///< They have held-out events, but nothing to ask about.
    size_t unknown_visitors = 0;  ///< They are asked, though the known data has no event of theirs.
    size_t unknown_targets = 0;   ///< Items that the known data lacks, and that no list can hold.
    size_t seen_targets = 0;      ///< Items that their visitor had met before.
  };

  /// Refuses a split that leaves nothing to ask.
  Exam(data::Split split, Protocol protocol);

  size_t cases_in(const Paper& paper) const {
    return protocol.task == Task::kList ? 1 : paper.items.size() - paper.first_target;
  }

  data::Split split;
  Protocol protocol;
  std::vector<Paper> papers;
  Counts counts;
};

}  // namespace recsys::tune
