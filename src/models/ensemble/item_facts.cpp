#include "models/ensemble/item_facts.hpp"

#include <algorithm>

#include "base/per_thread.hpp"
#include "data/interactions.hpp"

namespace recsys::models {
namespace {

/// Stands for a NaN among weights, which must be finite.
constexpr float kNoAge = -1;

/// Writes a row for each item. The likings are all asked for before any is read, so that the waits for memory overlap.
void live_paces(const data::Snapshot& data, std::span<const ItemId> items, double now, compute::View<float> out) {
  auto& likings = per_thread<std::vector<std::pair<data::EventIndex, float*>>>();
  likings.clear();
  for (size_t row = 0; row < items.size(); ++row) {
    std::ranges::fill(out[row], NAN);
    if (items[row] == ItemId::kNone) continue;
    size_t pace = 0;
    uint32_t count = 0;
    data.walk_likings(items[row], [&](data::EventIndex index) {
      if (++count < kPaces[pace]) return true;
      data.prefetch_event(index);
      likings.emplace_back(index, &out[row][pace]);
      return ++pace < kPaces.size();
    });
  }
  for (const auto& [index, age] : likings) *age = age_of(data.event(index).time, now);
}

}  // namespace

Weights ItemFacts::of(const data::Snapshot& data, compute::Workers& workers) {
  const auto likes = data::Interactions::from(data, data::Interactions::Of::kLikes, workers);
  const std::vector<uint32_t> visitors = likes.item_counts();
  compute::Matrix<float> facts(likes.items.size(), 2);
  for (Row visitor = 0; visitor < likes.matrix.rows(); ++visitor) {
    const float activity = std::log(static_cast<float>(likes.matrix.size(visitor)));
    for (const Row item : likes.matrix.columns_of(visitor)) facts[item][1] += activity / visitors[item];
  }
  for (Row item = 0; item < facts.rows(); ++item) {
    facts[item][0] = std::log((1.0F + data.times_liked(likes.items.id(item))) / (1.0F + visitors[item]));
  }
  Weights weights;
  put_ids(weights, likes.items, data);
  weights.put("item.facts", std::move(facts));
  return weights;
}

void ItemFacts::freeze_paces(Weights& facts, const data::Snapshot& data) {
  if (facts.has("item.paces")) return;
  const index::ItemRows items = stored_items(facts, data);
  compute::Matrix<float> paces(items.size(), kPaces.size());
  live_paces(data, items.ids(), data.newest_time(), paces.view());
  std::ranges::replace_if(paces.flat(), [](float age) { return std::isnan(age); }, kNoAge);
  facts.put("item.paces", std::move(paces));
}

ItemFacts::ItemFacts(const Weights& weights, const data::Snapshot& data)
    : items_(stored_items(weights, data)), facts_(weights.matrix("item.facts", items_.size(), 2)) {
  if (weights.has("item.paces")) frozen_paces_ = weights.matrix("item.paces", items_.size(), kPaces.size());
}

void ItemFacts::paces(const data::Snapshot& data, std::span<const ItemId> items, double now,
                      compute::View<float> out) const {
  const auto is_frozen = [&](ItemId item) { return items_.row(item) < frozen_paces_.rows; };
  auto& live = per_thread<std::vector<ItemId>, ItemFacts>();
  live.resize(items.size());
  std::ranges::replace_copy_if(items, live.begin(), is_frozen, ItemId::kNone);
  live_paces(data, live, now, out);
  for (size_t i = 0; i < items.size(); ++i) {
    if (is_frozen(items[i]))
      std::ranges::replace_copy(frozen_paces_[items_.row(items[i])], out[i].begin(), kNoAge, NAN);
  }
}

std::array<float, 2> ItemFacts::operator[](ItemId item) const {
  const Row row = items_.row(item);
  return row != data::kNoRow ? std::array{facts_[row][0], facts_[row][1]} : std::array{NAN, NAN};
}

}  // namespace recsys::models
