#include "index/exact_search.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "compute/vectors.hpp"
#include "data/dataset.hpp"
#include "support/property.hpp"

namespace recsys::test {
namespace {

using data::ItemId;
using index::Measure;
using Ranking = std::vector<std::pair<uint32_t, float>>;

enum class Shape { kGaussian, kTies, kNearTies, kWildNorms, kOneLargeDimension, kExtremeCodes, kTiny, kCount };

void fill(std::span<float> vector, Shape shape, Random& random) {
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

/// The oracle: score every row in f32, and sort.
Ranking plain_scan(const Catalogue& catalogue, const index::ExactSearch& search, std::span<const float> query,
                   Measure measure, const std::vector<bool>& allowed, size_t k) {
  Ranking all;
  for (data::Row row = 0; row < catalogue.rows.size(); ++row) {
    const ItemId item = catalogue.rows.id(row);
    if (item == ItemId::kNone || !allowed[number(item)]) continue;
    const float scale = measure == Measure::kDot ? 1 : search.inverse_length(row);
    all.emplace_back(number(item), compute::dot(catalogue.table[row], query) * scale);
  }
  std::ranges::sort(all, [](auto a, auto b) { return a.second != b.second ? a.second > b.second : a.first < b.first; });
  all.resize(std::min(k, all.size()));
  return all;
}

}  // namespace

TEST_CASE("the exact search equals a plain f32 scan, on every CPU path") {
  compute::Workers workers(2);
  on_each_cpu_path([&] {
    check_property(150, [&] {
      const auto pick = [](std::vector<size_t> values) { return *rc::gen::elementOf(std::move(values)); };
      const auto any_shape = [] {
        return static_cast<Shape>(*rc::gen::resize(100, rc::gen::inRange(0, static_cast<int>(Shape::kCount))));
      };
      Random random(*rc::gen::arbitrary<uint64_t>());
      const size_t count = pick({1, 2, 15, 63, 64, 65, 300, 1000, 5000});
      const size_t dims = pick({1, 3, 16, 33, 64, 130});
      const Shape shape = any_shape();
      const Catalogue catalogue(count, dims, shape, random);
      const index::ExactSearch search(catalogue.table.view(), workers);

      index::Eligibility eligibility;
      index::TopK top;
      for (const Measure measure : {Measure::kDot, Measure::kDot, Measure::kCosine}) {
        std::vector<float> query(dims);
        if (random.below(20) != 0) fill(query, random.below(2) == 0 ? shape : any_shape(), random);
        const size_t k = pick({1, 10, 32, 33, 200});
        const size_t percent_blocked = pick({0, 0, 30, 99, 100});
        const bool is_restricted = random.below(5) == 0;

        eligibility.reset(catalogue.dataset.current());
        std::vector<bool> allowed(count);
        std::vector<ItemId> candidates;
        for (uint32_t item = 0; item < count; ++item) {
          const bool blocked = random.below(100) < percent_blocked;
          const bool listed = random.below(2) == 0;
          if (blocked) eligibility.block(ItemId{item});
          if (listed) candidates.insert(candidates.end(), 2, ItemId{item});
          allowed[item] = !blocked && (listed || !is_restricted);
        }
        if (is_restricted) eligibility.restrict_to(candidates);

        top.reset(eligibility, k);
        search.search(query, measure, catalogue.rows, top);
        Ranking found;
        for (const index::Scored best : top.finish()) found.emplace_back(best.number(), best.score());
        RC_ASSERT(found == plain_scan(catalogue, search, query, measure, allowed, k));
      }
    });
  });
}

TEST_CASE("eligibility forgets the last query, also in a large catalogue") {
  data::Dataset dataset;
  index::Eligibility eligibility;
  for (const uint32_t count : {100U, 100000U}) {
    for (uint32_t item = 0; item < count; ++item) dataset.add_name(data::kItems, std::to_string(item));
    const std::vector items{ItemId{3}, ItemId{count - 1}};
    eligibility.reset(dataset.current());
    CHECK(eligibility.admits(items[0]));
    eligibility.restrict_to(items);
    eligibility.block(items[0]);
    CHECK((!eligibility.admits(items[0]) && eligibility.admits(items[1]) && !eligibility.admits(ItemId{4})));
    eligibility.reset(dataset.current());
    CHECK((eligibility.admits(items[0]) && eligibility.admits(items[1]) && eligibility.admits(ItemId{4})));
    eligibility.block(items[0]);
  }
}

}  // namespace recsys::test
