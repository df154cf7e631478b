#pragma once

#include <optional>
#include <vector>

#include "base/random.hpp"
#include "data/visitors.hpp"

namespace recsys::data {

/// Which events to hold out.
struct Holdout {
  enum class By {
    kTime,      ///< The latest `share` of all events, or those from the time `from` on.
    kLast,      ///< Each visitor's last item.
    kRandom,    ///< A `share` of each visitor's items.
    kNewUsers,  ///< A `share` of the visitors. A fifth of their items is tested, and the rest arrives after training.
  };

  /// By time where most events have a time that tells them apart, and otherwise at random.
  static By suited_to(const Snapshot& data, double share);

  By by = By::kTime;
  double share = 0.1;
  std::optional<double> from;
  uint64_t seed = 0;
};

/// Data cut in two. The sides share no numbering: what passes between them goes by name, as a host's query would.
struct Split {
  static Split of(const Snapshot& data, const Holdout& holdout);

  /// All of `data` against the events of `test`, which take their meaning from the settings of `data`.
  static Split given(const Snapshot& data, const Snapshot& test);

  Snapshot train;  ///< What models learn from.
  Snapshot known;  ///< What queries are answered from: `train`, and any events that arrived after training.
  Snapshot test;
  std::optional<double> from;  ///< In a split by time: the events from then on are held out.
};

/// Data cut in two within one numbering, for a model that learns from its own mistakes.
struct Sequel {
  /// For a holdout by time or at random. The held-out events may be none.
  static Sequel of(const Snapshot& data, const Holdout& holdout);

  /// An id of `whole`, or none if `past` lacks it.
  template <class Id>
  Id known(Id id) const {
    return number(id) < past.count(kSpaceOf<Id>) ? id : Id::kNone;
  }

  /// Whether the visitor, of `whole`, has held-out events.
  bool goes_on(Visitor visitor) const;

  Snapshot past;
  Snapshot whole;  ///< A later snapshot of the same: its events from `past.event_count()` on are the held-out ones.
  bool is_by_time;
};

/// A stream that depends on the visitor's name alone, and not on who else there is.
Random random_for(const Snapshot& data, Visitor visitor, uint64_t seed);

}  // namespace recsys::data
