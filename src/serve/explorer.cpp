#include "serve/explorer.hpp"

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "serve/retrieval.hpp"

namespace recsys::serve {
namespace {

using data::ItemId;

/// Of each of the pool's three parts: items like the asker's, the newest, and any.
constexpr size_t kPart = 64;
constexpr double kWeightOfLookAlike = 8;

Random random_for(const Request& request) {
  return Random(hash_bytes(request.user.value_or(request.session.value_or("")), request.seed));
}

}  // namespace

Explorer::Explorer(Question& question, index::Eligibility& eligibility)
    : inquiry_(question.inquiry()),
      eligibility_(eligibility),
      random_(random_for(question.request())),
      share_(question.rules().explore),
      phase_(random_.uniform()) {
  decide_eligibility(question, eligibility_);
}

bool Explorer::has_place(size_t place) const {
  const auto places_before = [&](size_t end) { return std::floor(share_ * static_cast<double>(end) + phase_); };
  return places_before(place + 1) > places_before(place);
}

std::optional<Found> Explorer::draw(FunctionRef<bool(ItemId)> is_open) {
  const auto has_open_item = [&] {
    while (!pool_.empty() && !is_open(ItemId{pool_.back().number()})) pool_.pop_back();
    return !pool_.empty();
  };
  if (!has_open_item()) fill_pool();
  if (!has_open_item()) return std::nullopt;
  const ItemId item{pool_.back().number()};
  return Found{item, 1 / (1.0F + inquiry_.query.history.snapshot().times_shown(item)), kExplore};
}

void Explorer::fill_pool() {
  index::TopK look_alikes;
  look_alikes.reset(eligibility_, kPart);
  inquiry_.ask(kContent, look_alikes);
  for (const index::Scored alike : look_alikes.finish()) add_to_pool(ItemId{alike.number()}, kWeightOfLookAlike);

  const bool is_listed = eligibility_.is_restricted() || eligibility_.selection() != nullptr;
  const auto listed = is_listed ? eligibility_.candidates() : std::span<const ItemId>();
  const uint32_t count = is_listed ? listed.size() : inquiry_.query.history.snapshot().count(data::kItems);
  for (uint32_t i = 0; i < std::min<size_t>(count, kPart); ++i) {
    for (const uint32_t place : {count - 1 - i, random_.below(count)}) {
      add_to_pool(is_listed ? listed[place] : ItemId{place}, 1);
    }
  }
  std::ranges::sort(pool_);
}

/// Sorting by weight over an exponential variate is a draw by weight, without replacement.
void Explorer::add_to_pool(ItemId item, double weight) {
  if (!eligibility_.admits(item)) return;
  eligibility_.block(item);
  const double chance = weight / std::pow(1.0 + inquiry_.query.history.snapshot().times_shown(item), 2);
  pool_.emplace_back(number(item), static_cast<float>(chance / -std::log(random_.uniform())));
}

}  // namespace recsys::serve
