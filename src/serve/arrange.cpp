#include "serve/arrange.hpp"

#include <tsl/robin_set.h>

#include <algorithm>
#include <cmath>

#include "base/per_thread.hpp"
#include "serve/boosted.hpp"
#include "serve/explorer.hpp"

namespace recsys::serve {
namespace {

using data::ItemId;

/// With "diversity", a place goes to one of the next so many items, by how it differs from the last so many.
constexpr size_t kWindow = 50;
constexpr size_t kRecentPicks = 10;

class Arranger {
 public:
  Arranger(Question& question, Retrieval& retrieval)
      : inquiry_(question.inquiry()),
        diversity_(question.rules().diversity),
        limits_(question.rules(), question.history().snapshot()),
        boosted_(question, retrieval, limits_) {
    if (question.rules().explore > 0) explorer_.emplace(question, per_thread<index::Eligibility, Explorer>());
  }

  std::optional<Found> next() {
    std::optional<Found> found;
    if (explorer_ && explorer_->has_place(picks_.size())) {
      found = explorer_->draw([&](ItemId item) { return is_open(item); });
    }
    if (!found) found = next_retrieved();
    if (!found) return found;
    picks_.push_back(found->item);
    taken_.insert(found->item);
    limits_.take(found->item);
    return found;
  }

 private:
  bool is_open(ItemId item) const { return !taken_.contains(item) && limits_.allows(item); }

  std::optional<Found> next_retrieved() {
    std::erase_if(window_, [&](const Found& found) { return !is_open(found.item); });
    while (window_.size() < (diversity_ > 0 ? kWindow : 1)) {
      const std::optional<Found> found = boosted_.next();
      if (!found) break;
      if (is_open(found->item)) window_.push_back(*found);
    }
    if (window_.empty()) return std::nullopt;
    return window_[window_.size() > 1 && !picks_.empty() ? best_compromise() : 0];
  }

  /// Maximal marginal relevance (Carbonell and Goldstein 1998), with relevance by the log of the rank.
  size_t best_compromise() {
    const std::vector<float> closeness = closeness_to_picks();
    std::vector<double> values(window_.size());
    for (size_t i = 0; i < window_.size(); ++i) {
      values[i] = -(1 - diversity_) * std::log1p(i) / std::log(kWindow) - diversity_ * closeness[i];
    }
    return std::ranges::max_element(values) - values.begin();
  }

  /// For each item of the window, from 0 to 1, by the first source that tells them apart.
  std::vector<float> closeness_to_picks() {
    std::vector<ItemId> items(window_.size());
    std::ranges::transform(window_, items.begin(), &Found::item);
    const Inquiry about_picks = inquiry_.about(std::span(picks_).last(std::min(picks_.size(), kRecentPicks)));
    std::vector<float> closeness(items.size());
    for (const Source source : {kContent, kModel, kNeighbours}) {
      const auto scores = per_thread<Probe>().score(about_picks, source, items);
      if (scores.empty()) continue;
      const float least = std::min(scores.back().score(), scores.size() < items.size() ? 0 : INFINITY);
      const float range = scores.front().score() - least;
      if (range == 0) continue;
      for (const index::Scored scored : scores) {
        closeness[std::ranges::find(items, ItemId{scored.number()}) - items.begin()] = (scored.score() - least) / range;
      }
      break;
    }
    return closeness;
  }

  Inquiry inquiry_;
  double diversity_;
  Limits limits_;
  Boosted boosted_;
  std::optional<Explorer> explorer_;
  std::vector<Found> window_;
  std::vector<ItemId> picks_;
  tsl::robin_set<ItemId> taken_;
};

}  // namespace

void arrange(Question& question, Retrieval& retrieval, size_t length, std::vector<Found>& list) {
  Arranger arranger(question, retrieval);
  list.clear();
  for (std::optional<Found> found; list.size() < length && (found = arranger.next());) list.push_back(*found);
}

}  // namespace recsys::serve
