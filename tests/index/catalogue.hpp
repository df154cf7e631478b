#pragma once

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "compute/vectors.hpp"
#include "data/dataset.hpp"
#include "index/exact_search.hpp"
#include "support/property.hpp"

/// Awkward tables and queries, and the oracle for any search of them.
namespace recsys::test {

using data::ItemId;
using index::Measure;
using Ranking = std::vector<std::pair<uint32_t, float>>;

enum class Shape { kGaussian, kTies, kNearTies, kWildNorms, kOneLargeDimension, kExtremeCodes, kTiny, kCount };

inline void fill(std::span<float> vector, Shape shape, Random& random) {
  const float norm = std::pow(10.0F, 24 * random.uniform() - 12);
  for (size_t dim = 0; dim < vector.size(); ++dim) {
    const float normal = random.normal();
    switch (shape) {
      case Shape::kTies:
        vector[dim] = dim < 3 ? static_cast<float>(random.below(3)) - 1 : 0;
        break;
      case Shape::kNearTies:  // They differ by less than one step of a code.
        vector[dim] = std::sin(static_cast<float>(dim + 1)) + 1e-3F * normal;
        break;
      case Shape::kWildNorms:
        vector[dim] = norm * normal;
        break;
      case Shape::kOneLargeDimension:
        vector[dim] = dim == 0 ? 300 : normal;
        break;
      case Shape::kExtremeCodes:  // These would saturate a careless 16-bit sum.
        vector[dim] = normal > -1 ? 1 : -1;
        break;
      case Shape::kTiny:  // Products underflow.
        vector[dim] = 1e-22F * normal;
        break;
      default:
        vector[dim] = normal;
    }
  }
}

/// A table whose rows are items in a shuffled order, with some rows that are no item.
struct Catalogue {
  Catalogue(size_t count, size_t dims, Shape shape, Random& random) : table(count, dims) {
    std::vector<ItemId> ids;
    for (size_t row = 0; row < count; ++row) {
      if (random.below(50) != 0) fill(table[row], shape, random);
      const ItemId item{dataset.add_name(data::kItems, std::to_string(row))};
      ids.push_back(random.below(50) != 0 ? item : ItemId::kNone);
      std::swap(ids.back(), ids[random.below(ids.size())]);
    }
    rows = index::ItemRows(std::move(ids));
  }

  compute::Matrix<float> table;
  data::Dataset dataset;
  index::ItemRows rows;
};

inline size_t pick(std::vector<size_t> values) { return *rc::gen::elementOf(std::move(values)); }

inline Shape any_shape() {
  return static_cast<Shape>(*rc::gen::resize(100, rc::gen::inRange(0, static_cast<int>(Shape::kCount))));
}

/// Passes `thousandths` of the items at random.
inline void select_share(index::Selection& selection, size_t items, size_t thousandths, Random& random) {
  selection.resize(items / 64 + 1);
  for (size_t first = 0; first < items; first += 64) {
    uint64_t word = 0;
    for (size_t bit = 0; bit < std::min<size_t>(64, items - first); ++bit) {
      word |= static_cast<uint64_t>(random.below(1000) < thousandths) << bit;
    }
    selection.set_word(first / 64, word);
  }
}

/// Random queries under random rules. A filter mostly lasts for several of them, as the searches' memos expect.
struct Asker {
  void next(const Catalogue& catalogue, Shape shape, Random& random) {
    const size_t count = catalogue.rows.size();
    measure = random.below(3) == 0 ? Measure::kCosine : Measure::kDot;
    query.assign(catalogue.table.cols(), 0);
    if (random.below(20) != 0) fill(query, random.below(2) == 0 ? shape : any_shape(), random);
    if (allowed.empty() || random.below(6) == 0) {
      thousandths = pick({1000, 1000, 500, 150, 20, 4});
      select_share(selection, count, thousandths, random);
    }
    const size_t percent_blocked = pick({0, 0, 0, 30, 99, 100});
    const bool is_restricted = random.below(5) == 0;

    eligibility.reset(catalogue.dataset.current());
    if (thousandths < 1000) eligibility.select(selection);
    allowed.resize(count);
    std::vector<ItemId> candidates;
    for (uint32_t item = 0; item < count; ++item) {
      const bool blocked = random.below(100) < percent_blocked;
      const bool listed = random.below(2) == 0;
      if (blocked) eligibility.block(ItemId{item});
      if (listed) candidates.insert(candidates.end(), 2, ItemId{item});
      allowed[item] = !blocked && (listed || !is_restricted) && selection.contains(ItemId{item});
    }
    if (is_restricted) eligibility.restrict_to(candidates);
    top.reset(eligibility, pick({1, 1, 10, 32, 33, 200}));
  }

  Ranking found() {
    Ranking ranking;
    for (const index::Scored best : top.finish()) ranking.emplace_back(best.number(), best.score());
    return ranking;
  }

  /// The oracle: score every allowed row in f32, and sort.
  Ranking plain_scan(const Catalogue& catalogue, const index::Table& table, size_t k) const {
    Ranking all;
    for (data::Row row = 0; row < catalogue.rows.size(); ++row) {
      const ItemId item = catalogue.rows.id(row);
      if (item == ItemId::kNone || !allowed[number(item)]) continue;
      const float scale = measure == Measure::kDot ? 1 : table.inverse_length(row);
      all.emplace_back(number(item), compute::dot(catalogue.table[row], query) * scale);
    }
    std::ranges::sort(all,
                      [](auto a, auto b) { return a.second != b.second ? a.second > b.second : a.first < b.first; });
    all.resize(std::min(k, all.size()));
    return all;
  }

  Measure measure = Measure::kDot;
  std::vector<float> query;
  size_t thousandths = 0;
  index::Selection selection;
  std::vector<bool> allowed;
  index::Eligibility eligibility;
  index::TopK top;
};

}  // namespace recsys::test
