#include "models/neighbours.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>

#include "base/per_thread.hpp"
#include "base/random.hpp"
#include "index/sums.hpp"

namespace recsys::models {
namespace {

using data::EventIndex;
using data::ItemId;
using data::SessionId;
using data::UserId;

struct Seed {
  ItemId item;
  float weight;
};

struct Visit {
  data::Visitor visitor;  ///< A session or a user, never both.
  float overlap = 0;      ///< The weights of the seeds that it shares.
  float heaviest = 0;     ///< The largest of those.
  ItemId last_shared = ItemId::kNone;
};

/// One thread's walk, with the memory that it uses again.
class Walker {
 public:
  static Walker& for_this_thread() {
    auto& walker = per_thread<Walker>();
    walker.seeds_.clear();
    return walker;
  }

  /// Seeds come heaviest first.
  void add_seed(ItemId item, float weight) { seeds_.push_back({item, weight}); }

  void add_latest_as_seeds(data::History& history, const NeighbourWalk& bounds) {
    latest_.clear();
    for (const data::Preference& preference : history.preferences()) {
      if (preference.liked()) latest_.emplace_back(preference.latest, preference.item);
    }
    const size_t count = std::min(latest_.size(), bounds.recent_items);
    std::ranges::partial_sort(latest_, latest_.begin() + count, std::greater());
    float weight = 1;
    for (size_t i = 0; i < count; ++i) {
      // Untimed items share one place, and so one weight.
      if (i > 0 && latest_[i].first != latest_[i - 1].first) weight *= bounds.decay;
      add_seed(latest_[i].second, weight);
    }
  }

  void walk(const data::History& asker, const NeighbourWalk& bounds, index::TopK& top) {
    if (seeds_.empty()) return;
    const data::Snapshot& data = asker.snapshot();
    find_visits(data, asker.visitor(), bounds);

    nearest_.reset(bounds.neighbours);
    for (uint32_t i = 0; i < visits_.size(); ++i) {
      const auto [user, session] = visits_[i].visitor;
      const uint32_t length = session != SessionId::kNone ? data.length(session) : data.length(user);
      nearest_.offer(i, visits_[i].overlap / std::sqrt(static_cast<float>(length)));
    }

    votes_.reset(data.count(data::kItems));
    own_items_.reset(data.count(data::kItems));
    for (const index::Scored neighbour : nearest_.finish()) {
      const Visit& visit = visits_[neighbour.number()];
      vote(data, visit.visitor, bounds.depth, neighbour.score() * visit.heaviest);
    }
    votes_.drain([&](uint32_t item, float votes) { top.offer(ItemId{item}, votes); });
  }

 private:
  void find_visits(const data::Snapshot& data, data::Visitor asker, const NeighbourWalk& bounds) {
    visits_.clear();
    places_.clear();
    for (const Seed& seed : seeds_) {
      size_t left = bounds.sample;
      data.walk_likings(seed.item, [&](EventIndex index) {
        const data::Event& event = data.event(index);
        const SessionId session = event.session;
        const UserId user = event.user != UserId::kNone ? event.user : data.first_user(session);
        const bool is_own =
            (user != UserId::kNone && user == asker.user) || (session != SessionId::kNone && session == asker.session);
        const bool by_user = session == SessionId::kNone || (bounds.visits_are_users && user != UserId::kNone);
        if (!is_own) share(seed, by_user ? data::Visitor{.user = user} : data::Visitor{.session = session});
        return --left > 0;
      });
    }
  }

  void share(const Seed& seed, data::Visitor visitor) {
    const uint64_t key = (uint64_t{number(visitor.user)} << 32 | number(visitor.session));
    const auto [place, is_new] = places_.try_emplace(key, visits_.size());
    if (is_new) visits_.push_back({.visitor = visitor, .heaviest = seed.weight});
    Visit& visit = visits_[place->second];
    if (std::exchange(visit.last_shared, seed.item) != seed.item) visit.overlap += seed.weight;
  }

  /// A neighbour votes once for an item, however often it came back to it, and not at all for one that it also rejected
  /// or rated badly.
  void vote(const data::Snapshot& data, data::Visitor visitor, size_t depth, float weight) {
    // Likings may be rare among impressions, but the walk has to end.
    constexpr size_t kEventsPerLiking = 32;
    size_t events_left = depth * kEventsPerLiking;
    const auto note = [&](EventIndex index) {
      const data::Event& event = data.event(index);
      if (data.is_liking(event, index)) {
        own_items_.add(number(event.item), 1);
        --depth;
      } else if (data.is_contact(event)) {
        own_items_.add(number(event.item), INFINITY);
      }
      return depth > 0 && --events_left > 0;
    };
    if (visitor.session != SessionId::kNone) {
      data.walk(visitor.session, note);
    } else {
      data.walk(visitor.user, note);
    }
    own_items_.drain([&](uint32_t item, float likings) {
      if (likings != INFINITY) votes_.add(item, weight);
    });
  }

  std::vector<std::pair<uint32_t, ItemId>> latest_;
  std::vector<Seed> seeds_;
  std::vector<Visit> visits_;
  tsl::robin_map<uint64_t, uint32_t, MixBits> places_;  ///< In `visits_`.
  index::Best nearest_;
  index::Sums own_items_;
  index::Sums votes_;
};

}  // namespace

void NeighbourWalk::recommend(data::History& history, index::TopK& top) const {
  Walker& walker = Walker::for_this_thread();
  walker.add_latest_as_seeds(history, *this);
  walker.walk(history, *this, top);
}

void NeighbourWalk::similar(const data::History& history, std::span<const ItemId> items, index::TopK& top) const {
  Walker& walker = Walker::for_this_thread();
  for (const ItemId item : items.last(std::min(items.size(), recent_items))) walker.add_seed(item, 1);
  walker.walk(history, *this, top);
}

}  // namespace recsys::models
