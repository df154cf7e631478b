#include "models/neighbours.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>

#include "base/per_thread.hpp"
#include "base/random.hpp"

namespace recsys::models {
namespace {

using data::EventIndex;
using data::ItemId;
using data::Seed;
using data::SessionId;
using data::UserId;

/// Calls `use` with the visitor's session or, if there is none, with its user.
template <class Use>
auto by_id(data::Visitor visitor, Use use) {
  return visitor.session != SessionId::kNone ? use(visitor.session) : use(visitor.user);
}

struct Visit {
  data::Visitor visitor;  ///< A session or a user, never both.
  float overlap = 0;      ///< The weights of the seeds that it shares.
  float heaviest = 0;     ///< The largest of those.
  ItemId last_shared = ItemId::kNone;
};

/// One thread's walk, with the memory that it uses again.
class Walker {
 public:
  /// Seeds come heaviest first.
  void walk(const data::History& asker, std::span<const Seed> seeds, const NeighbourWalk& bounds, index::TopK& top) {
    if (seeds.empty()) return;
    const data::Snapshot& data = asker.snapshot();
    find_visits(data, asker.visitor(), seeds, bounds);

    for (const Visit& visit : visits_) by_id(visit.visitor, [&](auto id) { data.prefetch(id); });
    nearest_.reset(bounds.neighbours);
    for (uint32_t i = 0; i < visits_.size(); ++i) {
      const uint32_t length = by_id(visits_[i].visitor, [&](auto id) { return data.length(id); });
      nearest_.offer(i, visits_[i].overlap / std::sqrt(static_cast<float>(length)));
    }

    Ballot ballot(data, bounds.depth);
    for (const index::Scored neighbour : nearest_.finish()) {
      const Visit& visit = visits_[neighbour.number()];
      ballot.admit(visit.visitor, neighbour.score() * visit.heaviest);
    }
    ballot.count([&](ItemId item, float votes) { top.offer(item, votes); });
  }

 private:
  void find_visits(const data::Snapshot& data, data::Visitor asker, std::span<const Seed> seeds,
                   const NeighbourWalk& bounds) {
    visits_.clear();
    places_.clear();
    likings_.clear();
    for (const Seed& seed : seeds) data.prefetch(seed.item);
    for (const Seed& seed : seeds) {
      size_t left = bounds.sample;
      data.walk_likings(seed.item, [&](EventIndex index) {
        data.prefetch_event(index);
        likings_.emplace_back(index, &seed);
        return --left > 0;
      });
    }
    for (const auto& [index, seed] : likings_) {
      const data::Event& event = data.event(index);
      const SessionId session = event.session;
      const UserId user = data.user_of(event);
      const bool is_own =
          (user != UserId::kNone && user == asker.user) || (session != SessionId::kNone && session == asker.session);
      const bool by_user = session == SessionId::kNone || (bounds.visits_are_users && user != UserId::kNone);
      if (!is_own) share(*seed, by_user ? data::Visitor{.user = user} : data::Visitor{.session = session});
    }
  }

  void share(const Seed& seed, data::Visitor visitor) {
    const uint64_t key = (uint64_t{number(visitor.user)} << 32 | number(visitor.session));
    const auto [place, is_new] = places_.try_emplace(key, visits_.size());
    if (is_new) visits_.push_back({.visitor = visitor, .heaviest = seed.weight});
    Visit& visit = visits_[place->second];
    if (std::exchange(visit.last_shared, seed.item) != seed.item) visit.overlap += seed.weight;
  }

  std::vector<std::pair<EventIndex, const Seed*>> likings_;
  std::vector<Visit> visits_;
  tsl::robin_map<uint64_t, uint32_t, MixBits> places_;  ///< In `visits_`.
  index::Best nearest_;
};

}  // namespace

void NeighbourWalk::recommend(data::History& history, index::TopK& top) const {
  per_thread<Walker>().walk(history, history.latest_likes(recent_items, decay), *this, top);
}

void NeighbourWalk::similar(const data::History& history, std::span<const ItemId> items, index::TopK& top) const {
  auto& seeds = per_thread<std::vector<Seed>>();
  seeds.clear();
  for (const ItemId item : items.last(std::min(items.size(), recent_items))) seeds.push_back({item, 1});
  per_thread<Walker>().walk(history, seeds, *this, top);
}

Ballot::Ballot(const data::Snapshot& data, size_t depth)
    : data_(data),
      depth_(depth),
      voters_(per_thread<std::vector<Voter>>()),
      own_items_(per_thread<index::Sums, Visit>()),
      votes_(per_thread<index::Sums, Ballot>()) {
  voters_.clear();
  own_items_.reset(data.count(data::kItems));
  votes_.reset(data.count(data::kItems));
}

void Ballot::hear_all() {
  // A voter's events lie far apart, so they are asked for a few turns early.
  constexpr size_t kAhead = 3;
  for (size_t turn = 0; turn < voters_.size() + kAhead; ++turn) {
    size_t left = depth_;
    const auto ask_for = [&](EventIndex index) {
      data_.prefetch_event(index);
      return --left > 0;
    };
    if (turn < voters_.size()) by_id(voters_[turn].visitor, [&](auto id) { data_.walk(id, ask_for); });
    if (turn >= kAhead) hear(voters_[turn - kAhead]);
  }
}

void Ballot::hear(const Voter& voter) {
  size_t depth = depth_;
  // Likings may be rare among impressions, but the walk has to end.
  constexpr size_t kEventsPerLiking = 32;
  size_t events_left = depth * kEventsPerLiking;
  const auto note = [&](EventIndex index) {
    const data::Event& event = data_.event(index);
    if (data_.is_liking(event, index)) {
      own_items_.add(number(event.item), 1);
      --depth;
    } else if (data_.is_contact(event)) {
      own_items_.add(number(event.item), INFINITY);
    }
    return depth > 0 && --events_left > 0;
  };
  by_id(voter.visitor, [&](auto id) { data_.walk(id, note); });
  own_items_.drain([&](uint32_t item, float likings) {
    if (likings != INFINITY) votes_.add(item, voter.weight);
  });
}

}  // namespace recsys::models
