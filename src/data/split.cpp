#include "data/split.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "data/excerpt.hpp"

namespace recsys::data {
namespace {

enum class Role : uint8_t { kTrain, kLate, kTest };
using Roles = std::vector<Role>;  ///< By event.

constexpr double kTestedShareOfNewUser = 0.2;

/// The times of the events that have one, and are not in the future.
std::vector<double> times_of(const Snapshot& data) {
  std::vector<double> times;
  for (EventIndex index = 0; index < data.event_count(); ++index) {
    const Event& event = data.event(index);
    if (event.time != kUntimed && !event.has(Event::kFuture)) times.push_back(event.time);
  }
  return times;
}

/// Where the latest `share` of `times` begins; none if no time would lie before it.
std::optional<double> start_of_latest(std::vector<double> times, double share) {
  if (times.empty()) return std::nullopt;
  const auto start = times.end() - std::clamp<ptrdiff_t>(std::llround(share * times.size()), 1, std::ssize(times));
  std::ranges::nth_element(times, start);
  return *start > std::ranges::min(times) ? std::optional(*start) : std::nullopt;
}

/// Holds out the history from its last item on. A view, a cart and a purchase of that item go together, since one
/// would give away the next.
void hold_out_last(History& history, Roles& roles) {
  const auto preferences = history.preferences();
  if (preferences.size() < 2) return;
  uint32_t last = 0;
  uint32_t before_last = 0;
  for (const Preference& preference : preferences) {
    before_last = std::max(before_last, std::min(last, preference.latest));
    last = std::max(last, preference.latest);
  }
  if (last == 0) return;
  for (const EventIndex index : history.events_by_time().subspan(before_last)) {
    if (history.snapshot().event(index).time != kUntimed) roles[index] = Role::kTest;
  }
}

/// Holds out every event with a share of the history's items, but never with all of them.
void hold_out_items(History& history, double share, Random random, Roles& roles) {
  std::vector<ItemId> items;
  for (const Preference& preference : history.preferences()) items.push_back(preference.item);
  if (items.empty()) return;
  // Rounding at random keeps the share right where histories are short.
  const size_t count = std::min(items.size() - 1, static_cast<size_t>(share * items.size() + random.uniform()));
  random.shuffle(items);
  items.resize(count);
  std::ranges::sort(items);
  for (const EventIndex index : history.events()) {
    if (std::ranges::binary_search(items, history.snapshot().event(index).item)) roles[index] = Role::kTest;
  }
}

void hold_out_by_visitor(const Snapshot& data, const Holdout& holdout, Roles& roles) {
  History history;
  for (const Visitor visitor : visitors_of(data)) {
    history.load(data, visitor);
    Random random = random_for(data, visitor, holdout.seed);
    if (holdout.by == Holdout::By::kLast) {
      hold_out_last(history, roles);
    } else if (holdout.by == Holdout::By::kRandom) {
      hold_out_items(history, holdout.share, random, roles);
    } else if (random.uniform() < holdout.share) {
      for (const EventIndex index : history.events()) roles[index] = Role::kLate;
      hold_out_items(history, kTestedShareOfNewUser, random, roles);
    }
  }
}

/// The role of each event.
class Casting {
 public:
  Casting(const Snapshot& data, const Holdout& holdout) : data_(data), roles_(data.event_count(), Role::kTrain) {
    if (holdout.by != Holdout::By::kTime) {
      hold_out_by_visitor(data, holdout, roles_);
      return;
    }
    from = holdout.from ? holdout.from : start_of_latest(times_of(data), holdout.share);
    if (!from) fail(RECSYS_UNSUITABLE_DATA, "split", "too many events have the same time; use the split \"random\"");
    for (EventIndex index = 0; index < roles_.size(); ++index) {
      if (data.event(index).time >= *from) roles_[index] = Role::kTest;
    }
  }

  void add(Role role, Excerpt& excerpt) const {
    excerpt.add_events(data_, [&](EventIndex index) { return roles_[index] == role; });
  }

  /// The events to train on, with all the attributes.
  Snapshot add_past(Excerpt& excerpt) const {
    add(Role::kTrain, excerpt);
    excerpt.add_attributes(data_);
    return excerpt.snapshot();
  }

  std::optional<double> from;

 private:
  const Snapshot& data_;
  Roles roles_;
};

}  // namespace

Holdout::By Holdout::suited_to(const Snapshot& data, double share) {
  std::vector<double> times = times_of(data);
  return 2 * times.size() > data.kept_event_count() && start_of_latest(std::move(times), share) ? By::kTime
                                                                                                : By::kRandom;
}

Split Split::of(const Snapshot& data, const Holdout& holdout) {
  const bool needs_times = holdout.by == Holdout::By::kTime || holdout.by == Holdout::By::kLast;
  if (needs_times && data.newest_time() == kUntimed) {
    fail(RECSYS_UNSUITABLE_DATA, "split", "no event has a time, so none is the latest; use the split \"random\"");
  }

  const Casting casting(data, holdout);
  const std::optional<double> from = casting.from;
  Excerpt past(data.settings());
  Snapshot train = casting.add_past(past);
  if (train.event_count() == 0) {
    fail(RECSYS_UNSUITABLE_DATA, from ? "from" : "share", "no event is left to train on: {}",
         from ? "none lies before the split" : "every visitor is held out");
  }
  casting.add(Role::kLate, past);
  Excerpt test(data.settings());
  casting.add(Role::kTest, test);
  return {std::move(train), past.snapshot(), test.snapshot(), from};
}

Split Split::given(const Snapshot& data, const Snapshot& test) {
  Excerpt copy(data.settings());
  copy.add_events(test, [](EventIndex) { return true; });
  return {data, data, copy.snapshot()};
}

Sequel Sequel::of(const Snapshot& data, const Holdout& holdout) {
  const Casting casting(data, holdout);
  Excerpt excerpt(data.settings());
  Snapshot past = casting.add_past(excerpt);
  casting.add(Role::kTest, excerpt);
  return {std::move(past), excerpt.snapshot(), casting.from.has_value()};
}

bool Sequel::goes_on(Visitor visitor) const {
  EventIndex latest = 0;
  const auto note = [&](EventIndex index) {
    latest = index;
    return false;
  };
  visitor.user != UserId::kNone ? whole.walk(visitor.user, note) : whole.walk(visitor.session, note);
  return latest >= past.event_count();
}

Random random_for(const Snapshot& data, Visitor visitor, uint64_t seed) {
  return Random(hash_bytes(visitor.user != UserId::kNone ? data.name(visitor.user) : data.name(visitor.session), seed));
}

}  // namespace recsys::data
