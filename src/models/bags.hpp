#pragma once

#include <algorithm>
#include <ranges>

#include "data/row_map.hpp"
#include "nn/tables.hpp"

namespace recsys::models {

/// Adds the list whose sum is the mean vector of `members`. One for which `row_of` has no row counts as a vector of
/// zeros that never trains, so with none that is known the mean is zeros too.
template <class Members, class RowOf = std::identity>
void add_mean(nn::Lists& lists, const Members& members, RowOf row_of = {}) {
  const float share = 1 / static_cast<float>(std::max<size_t>(1, std::ranges::size(members)));
  for (const auto member : members) {
    if (const data::Row row = row_of(member); row != data::kNoRow) lists.add(row, share);
  }
  lists.end_list();
}

/// One such list for each of `count` bags.
template <class BagAt, class RowOf = std::identity>
nn::Lists means_of(nn::Tape& tape, size_t count, BagAt bag_at, RowOf row_of = {}) {
  size_t entries = 0;
  for (size_t i = 0; i < count; ++i) entries += std::ranges::size(bag_at(i));
  nn::Lists lists(tape, count, entries);
  for (size_t i = 0; i < count; ++i) add_mean(lists, bag_at(i), row_of);
  return lists;
}

}  // namespace recsys::models
