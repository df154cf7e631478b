#pragma once

#include "base/function_ref.hpp"
#include "data/dataset.hpp"
#include "data/intake.hpp"

namespace recsys::data {

/// A kept event as a host would give it to another engine, for it to be the same user's there.
NewEvent as_given(const Snapshot& source, EventIndex index);

/// What an engine would hold had it been given only some events of another. They go through the intake afresh, so no
/// number, count, trend or session's owner bears a trace of those that were left out.
class Excerpt {
 public:
  explicit Excerpt(const Settings& settings);

  void add_events(const Snapshot& source, FunctionRef<bool(EventIndex)> is_wanted);

  /// Puts every item and user that was put in `source`.
  void add_attributes(const Snapshot& source);

  Snapshot snapshot() { return dataset_.snapshot(); }

 private:
  Dataset dataset_;
};

}  // namespace recsys::data
