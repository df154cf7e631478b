// The likeness of two descriptions a and b is
//
//     the sum over their shared terms of rarity^2 / sqrt(|a| |b|),   rarity = ln(1 + described / holders of the term)

#include "models/look_alikes.hpp"

#include <algorithm>
#include <cmath>

#include "base/per_thread.hpp"
#include "models/neighbours.hpp"

namespace recsys::models {
namespace {

using data::Descriptions;
using data::ItemId;

/// A weighted sum of descriptions, and the search for those that are like it.
class Profile {
 public:
  static Profile& empty_for(const Descriptions& descriptions) {
    auto& profile = per_thread<Profile>();
    profile.descriptions_ = &descriptions;
    profile.weights_.reset(descriptions.term_count());
    profile.terms_.clear();
    return profile;
  }

  bool empty() const { return terms_.empty(); }

  void add(uint32_t number, float weight) {
    const auto terms = descriptions_->terms(number);
    for (const Descriptions::Term term : terms) {
      const uint32_t holders = descriptions_->holders(term);
      const float rarity = std::log1p(static_cast<float>(descriptions_->described()) / holders);
      if (weights_[term] == 0) terms_.emplace_back(holders, term);
      weights_.add(term, weight * rarity * rarity / std::sqrt(static_cast<float>(terms.size())));
    }
  }

  float likeness(uint32_t number) const {
    const auto terms = descriptions_->terms(number);
    float sum = 0;
    for (const Descriptions::Term term : terms) sum += weights_[term];
    return sum > 0 ? sum / std::sqrt(static_cast<float>(terms.size())) : 0;
  }

  /// Calls `visit(number)` once for each of those, below `bound`, that share its rarest terms and that `is_wanted`.
  template <class IsWanted, class Visit>
  void search(size_t bound, IsWanted is_wanted, Visit visit) {
    constexpr size_t kEnoughFinds = 512;
    constexpr size_t kMostFinds = 4096;
    constexpr size_t kMostSteps = 32 * kMostFinds;
    size_t finds = 0;
    size_t steps = 0;
    const auto goes_on = [&] { return finds < kMostFinds && steps < kMostSteps; };
    met_.reset(bound);
    std::ranges::sort(terms_);
    for (const auto& [holders, term] : terms_) {
      // Some of the many who hold a common term are only worth a visit where little else was found.
      if (!goes_on() || (finds >= kEnoughFinds && finds + holders > kMostFinds)) break;
      descriptions_->walk(term, [&](uint32_t number) {
        ++steps;
        if (is_wanted(number)) {
          met_.add(number, 1);
          ++finds;
        }
        return goes_on();
      });
    }
    met_.drain([&](uint32_t number, float) { visit(number); });
  }

 private:
  const Descriptions* descriptions_ = nullptr;
  index::Sums weights_;                                         ///< By term.
  std::vector<std::pair<uint32_t, Descriptions::Term>> terms_;  ///< Each after the number of its holders.
  index::Sums met_;
};

Profile& profile_of(const data::Snapshot& data, std::span<const data::Seed> seeds) {
  Profile& profile = Profile::empty_for(data.attributes(data::kItems).descriptions());
  for (const data::Seed seed : seeds) profile.add(number(seed.item), seed.weight);
  return profile;
}

void offer_items(const data::Snapshot& data, Profile& profile, float popularity, index::TopK& top) {
  const float most_gain = std::pow(1.0F + data.counted_events(), popularity);
  const auto offer = [&](ItemId item) {
    const float likeness = profile.likeness(number(item));
    if (likeness == 0 || likeness * most_gain < top.threshold()) return;
    top.offer(item, popularity == 0 ? likeness : likeness * std::pow(1.0F + data.times_liked(item), popularity));
  };
  if (top.eligibility().is_restricted()) {
    std::ranges::for_each(top.eligibility().candidates(), offer);
  } else {
    const index::Selection* const filter = top.eligibility().selection();
    const auto passes = [=](uint32_t item) { return filter == nullptr || filter->contains(ItemId{item}); };
    profile.search(data.count(data::kItems), passes, [&](uint32_t item) { offer(ItemId{item}); });
  }
}

/// An item scores the share of the peers who liked it, pulled towards its share of all users where they are few.
void offer_peers_items(const data::Snapshot& data, data::UserId asker, size_t most_peers, index::TopK& top) {
  constexpr size_t kDepth = 512;
  constexpr float kPeersOfPrior = 20;
  Profile& profile = Profile::empty_for(data.attributes(data::kUsers).descriptions());
  profile.add(number(asker), 1);
  auto& nearest = per_thread<index::Best, Profile>();
  nearest.reset(most_peers);
  const auto can_vote = [&](uint32_t user) { return user != number(asker) && data.length(data::UserId{user}) > 0; };
  profile.search(data.count(data::kUsers), can_vote, [&](uint32_t user) {
    if (const float likeness = profile.likeness(user); likeness > 0) nearest.offer(user, likeness);
  });

  const auto peers = nearest.finish();
  Ballot ballot(data, kDepth);
  float total = kPeersOfPrior;
  for (const index::Scored peer : peers) {
    const float weight = peer.score() / peers.front().score();
    ballot.admit({.user = data::UserId{peer.number()}}, weight);
    total += weight;
  }
  ballot.count([&](ItemId item, float votes) {
    const float share_of_all =
        std::min(1.0F, static_cast<float>(data.times_liked(item)) / data.kept_count(data::kUsers));
    top.offer(item, (votes + kPeersOfPrior * share_of_all) / total);
  });
}

}  // namespace

void LookAlikes::recommend(data::History& history, index::TopK& top) const {
  const data::Snapshot& data = history.snapshot();
  const bool has_terms = data.attributes(data::kItems).descriptions().described() > 0;
  const auto seeds = has_terms ? history.latest_likes(recent_items, decay) : std::span<const data::Seed>();
  if (Profile& profile = profile_of(data, seeds); !profile.empty()) {
    offer_items(data, profile, popularity, top);
  } else if (const data::UserId user = history.visitor().user; user != data::UserId::kNone) {
    offer_peers_items(data, user, peers, top);
  }
}

void measure_likeness(const data::Snapshot& data, std::span<const data::Seed> seeds, std::span<const ItemId> items,
                      std::span<float> likenesses) {
  const Profile& profile = profile_of(data, seeds);
  std::ranges::transform(items, likenesses.begin(), [&](ItemId item) { return profile.likeness(number(item)); });
}

void LookAlikes::similar(const data::Snapshot& data, std::span<const ItemId> items, index::TopK& top) const {
  Profile& profile = Profile::empty_for(data.attributes(data::kItems).descriptions());
  for (const ItemId item : items.last(std::min(items.size(), recent_items))) profile.add(number(item), 1);
  if (!profile.empty()) offer_items(data, profile, popularity, top);
}

}  // namespace recsys::models
