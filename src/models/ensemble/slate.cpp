#include "models/ensemble/slate.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "compute/vectors.hpp"
#include "models/look_alikes.hpp"
#include "models/trending.hpp"

namespace recsys::models {
namespace {

/// An item gets 1 / (this + its rank) from each list (Cormack et al. 2009).
constexpr float kRankOffset = 10;
constexpr size_t kTrendingCandidates = 32;
constexpr size_t kRepeatCandidates = 100;
/// What a liking counts for, relative to one of the visitor's next occasion.
constexpr float kDecay = 0.8F;

/// A candidate's likeness is measured to the latest like, and to the latest many.
constexpr std::array<size_t, 2> kLikenesses{1, kLookAlikes.recent_items};
constexpr size_t kPopularities = 3;
constexpr size_t kOtherFeatures = kPopularities + kPaces.size() + 2 + 8 + 5 + kLikenesses.size();

}  // namespace

size_t Slate::width(size_t members) {
  return compute::round_up(kFeaturesOfMember * members + kOtherFeatures, compute::kLanes);
}

std::span<const ItemId> Slate::gather(const Query& query, const index::Eligibility& eligibility,
                                      std::span<const Shortlist> lists, size_t count) {
  const data::Snapshot& data = query.history.snapshot();
  query_ = &query;
  lists_ = lists;
  tally_history();

  votes_.reset(data.count(data::kItems));
  const auto vote = [&](Shortlist list, float weight) {
    for (size_t rank = 0; rank < list.size(); ++rank) votes_.add(list[rank].number(), weight / (kRankOffset + rank));
  };
  for (const Shortlist list : lists) vote(list, 1);

  top_.reset(eligibility, kRepeatCandidates);
  for (const data::Preference& preference : query.history.preferences()) {
    if (preference.liked()) top_.offer(preference.item, recent_likings_[number(preference.item)]);
  }
  vote(top_.finish(), 1);

  top_.reset(eligibility, kTrendingCandidates);
  offer_trending(data, top_);
  vote(top_.finish(), 0.5F);
  top_trend_ = top_.finish().empty() ? 0 : top_.finish().front().score();

  best_.reset(count);
  votes_.drain([&](uint32_t item, float votes) { best_.offer(item, votes); });
  items_.clear();
  for (const index::Scored best : best_.finish()) items_.push_back(ItemId{best.number()});
  return items_;
}

/// An occasion is a moment at which something was liked: a click, or a whole order.
void Slate::tally_history() {
  data::History& history = query_->history;
  const data::Snapshot& data = history.snapshot();
  for (index::Sums* sums : {&likings_, &recent_likings_, &impressions_}) sums->reset(data.count(data::kItems));
  occasions_ = 0;
  float likings = 0;
  float weight = 1;
  const auto add_liking = [&](ItemId item, bool is_new_occasion) {
    if (is_new_occasion && ++occasions_ > 1) weight = std::max(weight * kDecay, 1e-20F);
    ++likings;
    likings_.add(number(item), 1);
    recent_likings_.add(number(item), weight);
  };
  for (size_t i = history.extra().size(); i-- > 0;) add_liking(history.extra()[i], true);

  double latest = history.extra().empty() ? data::kUntimed : query_->time;
  double later_time = NAN;
  const auto events = history.events_by_time();
  for (size_t i = events.size(); i-- > 0;) {
    const data::Event& event = data.event(events[i]);
    if (data.is_liking(event, events[i])) {
      add_liking(event.item, std::exchange(later_time, event.time) != event.time);
      latest = std::max(latest, event.time);
    } else if (event.item != ItemId::kNone && !data.is_contact(event)) {
      impressions_.add(number(event.item), 1);
    }
  }

  constexpr size_t kSampledLikes = 16;
  const auto seeds = history.latest_likes(kLookAlikes.recent_items, kLookAlikes.decay);
  latest_likes_.assign(seeds.begin(), seeds.end());
  const auto sample = seeds.first(std::min(seeds.size(), kSampledLikes));
  float popularity = 0;
  for (const data::Seed seed : sample)
    popularity += std::log((1.0F + data.times_liked(seed.item)) / (1.0F + data.counted_events()));
  const auto items = static_cast<float>(history.preferences().size());
  of_query_ = {log_1_plus(items), log_1_plus(occasions_), std::log((1 + likings) / (1 + items)),
               age_of(latest, query_->time), popularity / static_cast<float>(sample.size())};
}

void Slate::describe(std::span<const ItemId> items, const ItemFacts& facts, compute::View<float> features,
                     const index::Selection* established) {
  data::History& history = query_->history;
  rows_.reset(history.snapshot().count(data::kItems));
  with_events_.clear();
  for (size_t row = 0; row < items.size(); ++row) {
    rows_.add(number(items[row]), 1.0F + row);
    history.snapshot().prefetch(items[row]);
    with_events_.push_back(established == nullptr || established->contains(items[row]) ? items[row] : ItemId::kNone);
  }
  for (size_t member = 0; member < lists_.size(); ++member) {
    describe_member(lists_[member], features.block(0, member * kFeaturesOfMember, items.size(), kFeaturesOfMember));
  }

  likeness_.resize(kLikenesses.size() * items.size());
  for (size_t k = 0; k < kLikenesses.size(); ++k) {
    const auto seeds = latest_likes().first(std::min(latest_likes_.size(), kLikenesses[k]));
    measure_likeness(history.snapshot(), seeds, items, std::span(likeness_).subspan(k * items.size(), items.size()));
  }
  const size_t first = lists_.size() * kFeaturesOfMember;
  facts.paces(history.snapshot(), with_events_, query_->time,
              features.block(0, first + kPopularities, items.size(), kPaces.size()));
  for (size_t row = 0; row < items.size(); ++row) {
    const ItemId item = with_events_[row];
    float* out = describe_popularity(item, &features[row][first]) + kPaces.size();
    out = std::ranges::copy(facts[item], out).out;
    out = describe_past_with(item, out);
    out = std::ranges::copy(of_query_, out).out;
    for (size_t k = 0; k < kLikenesses.size(); ++k) *out++ = log_1_plus(likeness_[k * items.size() + row]);
    std::fill(out, features[row].data() + features.cols, 0.0F);
  }
}

/// An item that the member did not list is taken to lie a little below its last.
void Slate::describe_member(Shortlist list, compute::View<float> features) const {
  std::array<float, kFeaturesOfMember> unlisted{NAN, NAN, NAN, NAN};
  const float best = list.empty() ? 0 : list.front().score();
  const float last = list.empty() ? 0 : list.back().score();
  float lead = FLT_MIN;  // Of the mean over the last.
  for (const index::Scored scored : list) lead += (scored.score() - last) / list.size();
  const float floor = last - (lead - FLT_MIN) / 2;  // Half of FLT_MIN is a denormal, which only some threads flush.
  const auto features_of = [&](float rank, float score) {
    return std::array{-std::log(1 + rank), std::log(0.1F + (score - floor) / lead), score - best, std::asinh(score)};
  };
  if (!list.empty()) unlisted = features_of(2.0F * list.size(), floor);

  for (size_t row = 0; row < features.rows; ++row) std::ranges::copy(unlisted, features[row].begin());
  for (size_t rank = 0; rank < list.size(); ++rank) {
    const auto row = static_cast<size_t>(rows_[list[rank].number()]);
    if (row > 0) std::ranges::copy(features_of(rank, list[rank].score()), features[row - 1].begin());
  }
}

float* Slate::describe_popularity(ItemId item, float* out) const {
  const data::Snapshot& data = query_->history.snapshot();
  const bool has_events = item != ItemId::kNone;
  const float likings = has_events ? 1.0F + data.times_liked(item) : 1;
  *out++ = std::log(likings / (1.0F + data.counted_events()));
  *out++ = has_events ? std::log(likings / (1.0F + data.times_shown(item))) : 0;
  *out++ = std::log(1e-6F + (has_events ? data.trend()[number(item)] : 0) / std::max(top_trend_, FLT_MIN));
  return out;
}

float* Slate::describe_past_with(ItemId item, float* out) const {
  data::History& history = query_->history;
  const data::Preference* const past = item != ItemId::kNone ? history.find(item) : nullptr;

  const auto steps = static_cast<float>(history.events().size() + history.extra().size());
  *out++ = item != ItemId::kNone ? log_1_plus(impressions_[number(item)]) : 0;
  if (past == nullptr) return std::ranges::copy(std::array{0.0F, 0.0F, 0.0F, 0.0F, 0.0F, NAN, NAN}, out).out;
  const float likings = likings_[number(item)];
  const float steps_back = past->latest > 0 ? log_1_plus(steps - past->latest) : NAN;
  return std::ranges::copy(std::array{1.0F, log_1_plus(likings), log_1_plus(recent_likings_[number(item)]),
                                      likings / std::max(1.0F, occasions_), past->confidence, steps_back,
                                      age_of(past->time, query_->time)},
                           out)
      .out;
}

}  // namespace recsys::models
