#pragma once

#include <array>
#include <cmath>

#include "models/model.hpp"

namespace recsys::models {

/// The ages of an item's so many'th latest likings give its pace over several spans.
inline constexpr std::array<uint32_t, 4> kPaces{1, 4, 16, 64};

/// As std::log1p, which takes several times as long for digits that no feature needs.
inline float log_1_plus(float x) { return std::log(1 + x); }

/// Within a visit nothing has aged, so stored events and a bare history look alike.
inline float age_of(double time, double now) {
  constexpr double kUnit = 3600;
  return time == data::kUntimed ? NAN : log_1_plus(static_cast<float>(std::max(0.0, now - time) / kUnit));
}

/// What the ranker needs to know of items and cannot read from the events at a query.
class ItemFacts {
 public:
  static Weights of(const data::Snapshot& data, compute::Workers& workers);
  /// Adds the items' paces as they are now, for an engine that will not have the events to read them from.
  static void freeze_paces(Weights& facts, const data::Snapshot& data);
  ItemFacts(const Weights& weights, const data::Snapshot& data);

  /// The log of its likings for each visitor who liked it, and the mean log of how many items those liked. NaNs for an
  /// item that no one had.
  std::array<float, 2> operator[](ItemId item) const;

  /// Writes a row for each item: the ages at `now` of a few of its latest likings. None has NaNs.
  void paces(const data::Snapshot& data, std::span<const ItemId> items, double now, compute::View<float> out) const;

 private:
  index::ItemRows items_;
  compute::View<const float> facts_;
  compute::View<const float> frozen_paces_;
};

}  // namespace recsys::models
