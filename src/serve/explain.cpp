// The items behind a pick are found by experiment, and so for any model alike. An item of the history counts for the
// geometric mean of two effects, if both are there: how far the pick's score falls without it, and how high it lifts
// the pick when it is the whole history. For a linear model, each is that item's term.

#include "serve/explain.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/order.hpp"
#include "base/per_thread.hpp"
#include "base/random.hpp"
#include "models/explainer.hpp"

namespace recsys::serve {
namespace {

using data::ItemId;

constexpr size_t kMostCauses = 3;
/// Of a history longer than this, only the latest few and those most like each pick are tried, up to a limit.
constexpr size_t kShortHistory = 24;
constexpr size_t kLatestSuspects = 4;
constexpr size_t kMostSuspects = 64;

/// An effect that random items share changes no rank, and so explains nothing.
constexpr size_t kBystanders = 24;

using Scores = tsl::robin_map<ItemId, float>;

constexpr double kLowerQuartile = 0.25;

/// What nearly every one of many suspects does for a pick is the pick's own popularity, and none of their doing.
float usual_among(const std::vector<std::vector<float>>& effects, size_t pick) {
  constexpr size_t kMany = 8;
  std::vector<float> values(effects.size());
  std::ranges::transform(effects, values.begin(),
                         [=](const std::vector<float>& of_suspect) { return of_suspect[pick]; });
  return values.size() > kMany ? quantile(values, kLowerQuartile) : 0;
}

/// Finds the items behind the picks of one source.
class Inquest {
 public:
  Inquest(const Inquiry& inquiry, Source source, std::vector<ItemId> picks)
      : inquiry_(inquiry), history_(inquiry.query.history), source_(source), picks_(std::move(picks)) {
    const std::vector<ItemId> all = suspects();
    choose_bystanders(all);
    const Scores whole = scores_without(ItemId::kNone);
    std::vector<std::vector<float>> falls;
    std::vector<std::vector<float>> lifts;
    for (const ItemId suspect : all) {
      falls.push_back(differences(whole, scores_without(suspect)));
      // Some models have nothing to say of a bare item, such as one that needs ratings.
      const Scores alone = scores_with_only(suspect);
      lifts.push_back(alone.empty() ? falls.back() : differences(alone, {}));
    }
    for (size_t i = 0; i < picks_.size(); ++i) {
      const float rounding = whole.contains(picks_[i]) ? 1e-5F * std::abs(whole.at(picks_[i])) : 0;
      const float usual_fall = usual_among(falls, i);
      const float usual_lift = usual_among(lifts, i);
      for (size_t k = 0; k < all.size(); ++k) {
        const float fall = falls[k][i] - usual_fall;
        const float lift = lifts[k][i] - usual_lift;
        if (fall > rounding && lift > rounding)
          effects_[picks_[i]].emplace_back(number(all[k]), std::sqrt(fall) * std::sqrt(lift));
      }
    }
  }

  /// The greatest effects, each as its share of all.
  Json causes_of(ItemId pick) {
    std::vector<index::Scored>& effects = effects_[pick];
    std::ranges::sort(effects, std::greater());
    double total = 0;
    for (const index::Scored effect : effects) total += effect.score();
    Json causes = Json::array();
    for (const index::Scored effect : std::span(effects).first(std::min(effects.size(), kMostCauses))) {
      causes.push_back(
          {{"item", history_.snapshot().name(ItemId{effect.number()})}, {"weight", effect.score() / total}});
    }
    return causes;
  }

 private:
  void choose_bystanders(std::span<const ItemId> suspects) {
    const uint32_t items = history_.snapshot().count(data::kItems);
    Random random(0);
    for (size_t i = 0; i < kBystanders; ++i) {
      const ItemId item{random.below(items)};
      if (std::ranges::count(picks_, item) + std::ranges::count(suspects, item) == 0) bystanders_.push_back(item);
    }
    asked_ = picks_;
    asked_.insert(asked_.end(), bystanders_.begin(), bystanders_.end());
  }

  std::vector<ItemId> suspects() {
    std::vector<ItemId> all;  // Latest first.
    if (inquiry_.similar_to) {
      all.assign(inquiry_.similar_to->rbegin(), inquiry_.similar_to->rend());
    } else {
      std::ranges::transform(history_.latest_likes(SIZE_MAX, 1), std::back_inserter(all), &data::Seed::item);
    }
    std::vector<ItemId> few(all.begin(), all.begin() + (all.size() <= kShortHistory ? all.size() : kLatestSuspects));
    for (size_t i = 0; i < std::min(picks_.size(), kMostSuspects) && all.size() > kShortHistory; ++i) {
      const auto alike = probe_.score(inquiry_.about({&picks_[i], 1}), source_, all);
      for (size_t k = 0; k < std::min(alike.size(), kMostCauses) && few.size() < kMostSuspects; ++k) {
        if (std::ranges::count(few, ItemId{alike[k].number()}) == 0) few.push_back(ItemId{alike[k].number()});
      }
    }
    sort_distinct(few);
    return few;
  }

  /// For each pick, beyond the bystanders' lower quartile. An item that was not offered scores 0.
  std::vector<float> differences(const Scores& these, const Scores& those) const {
    const auto difference = [&](ItemId item) {
      const auto score = [&](const Scores& scores) { return scores.contains(item) ? scores.at(item) : 0; };
      return score(these) - score(those);
    };
    std::vector<float> of_bystanders(bystanders_.size());
    std::ranges::transform(bystanders_, of_bystanders.begin(), difference);
    const float usual = quantile(of_bystanders, kLowerQuartile);
    std::vector<float> all(picks_.size());
    std::ranges::transform(picks_, all.begin(), [&](ItemId pick) { return difference(pick) - usual; });
    return all;
  }

  Scores scores_with_only(const ItemId& item) {
    if (inquiry_.similar_to) return scores(inquiry_.about({&item, 1}));
    auto& history = per_thread<data::History, Inquest>();
    history.load(history_.snapshot(), {}, {&item, 1});
    return scores_for(history);
  }

  Scores scores_without(ItemId left_out) {
    const auto given = inquiry_.similar_to.value_or(history_.extra());
    std::vector<ItemId> rest;
    std::ranges::remove_copy(given, std::back_inserter(rest), left_out);
    if (inquiry_.similar_to) return scores(inquiry_.about(rest));

    auto& history = per_thread<data::History, Inquest>();
    history.load(history_.snapshot(), history_.visitor(), rest);
    if (left_out != ItemId::kNone) history.leave_out(left_out);
    return scores_for(history);
  }

  Scores scores_for(data::History& history) {
    return scores({inquiry_.deployment, {history, false, inquiry_.query.time, inquiry_.query.context}});
  }

  Scores scores(const Inquiry& inquiry) {
    Scores all;
    for (const index::Scored one : probe_.score(inquiry, source_, asked_)) all[ItemId{one.number()}] = one.score();
    return all;
  }

  const Inquiry& inquiry_;
  data::History& history_;
  Source source_;
  std::vector<ItemId> picks_, bystanders_;
  std::vector<ItemId> asked_;  ///< Both.
  Probe& probe_ = per_thread<Probe>();
  tsl::robin_map<ItemId, std::vector<index::Scored>> effects_;
};

Json boosts_of(const Question& question, const Found& found) {
  Json boosts = Json::array();
  for (const Rules::Boost& boost : question.rules().boosts) {
    if (found.source != kExplore && boost.filter.select(question.data()).contains(found.item)) {
      boosts.push_back({{"name", boost.name}, {"weight", boost.weight}});
    }
  }
  return boosts;
}

/// Adds what the explaining slot's model says, and hands the reasons over.
void finish(Question& question, std::span<const ItemId> items, std::vector<Json>& reasons, std::span<Pick> picks) {
  const Deployment& deployment = question.explaining_deployment();
  const auto* const explainer = dynamic_cast<const models::Explainer*>(deployment.model.get());
  auto& texts = per_thread<std::vector<std::string>, Inquest>();
  texts.resize(picks.size());
  for (size_t i = 0; i < picks.size(); ++i) {
    if (explainer != nullptr && items[i] != ItemId::kNone) {
      explainer->explain(question.query_for(deployment), items[i], reasons[i]);
    }
    picks[i].explanation = texts[i] = reasons[i].dump();
  }
}

}  // namespace

void explain_list(Question& question, std::span<const Found> list, std::span<Pick> picks) {
  const Inquiry inquiry = question.inquiry();
  std::vector<ItemId> items;
  std::vector<Json> reasons;
  for (const Found& found : list) {
    items.push_back(found.item);
    reasons.push_back({{"because", Json::array()}, {"boosts", boosts_of(question, found)}});
  }
  for (const Source source : {kModel, kNeighbours, kContent}) {
    std::vector<ItemId> own;
    for (const Found& found : list) {
      if (found.source == source) own.push_back(found.item);
    }
    if (own.empty()) continue;
    Inquest inquest(inquiry, source, std::move(own));
    for (size_t i = 0; i < list.size(); ++i) {
      if (list[i].source == source) reasons[i]["because"] = inquest.causes_of(items[i]);
    }
  }
  finish(question, items, reasons, picks);
}

void explain_ratings(Question& question, std::span<const ItemId> items, std::span<Pick> picks) {
  std::vector<Json> reasons(items.size(), Json::object());
  finish(question, items, reasons, picks);
}

}  // namespace recsys::serve
