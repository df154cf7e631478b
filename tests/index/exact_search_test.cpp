#include "index/exact_search.hpp"

#include "catalogue.hpp"

namespace recsys::test {

TEST_CASE("the exact search equals a plain f32 scan, on every CPU path") {
  compute::Workers workers(2);
  on_each_cpu_path([&] {
    check_property(80, [&] {
      Random random(*rc::gen::arbitrary<uint64_t>());
      const size_t count = pick({1, 2, 15, 63, 64, 65, 300, 1000, 5000});
      const Shape shape = any_shape();
      const Catalogue catalogue(count, pick({1, 3, 16, 33, 64, 130}), shape, random);
      const index::ExactSearch search(catalogue.table.view(), workers);
      Asker asker;
      for (int turn = 0; turn < 8; ++turn) {
        asker.next(catalogue, shape, random);
        search.search(asker.query, asker.measure, catalogue.rows, asker.top);
        RC_ASSERT(asker.found() == asker.plain_scan(catalogue, search.table(), asker.top.capacity()));
      }
    });
  });
}

TEST_CASE("a narrow filter gives the same answers before and after its list is sorted, and after it changes") {
  Random random(1);
  compute::Workers workers(1);
  const Catalogue catalogue(60'000, 3, Shape::kWildNorms, random);
  const index::ExactSearch search(catalogue.table.view(), workers);
  Asker asker{.query = std::vector<float>(3), .allowed = std::vector<bool>(catalogue.rows.size())};
  for (int turn = 0; turn < 16; ++turn) {
    if (turn % 8 == 0) select_share(asker.selection, catalogue.rows.size(), 4, random);
    for (uint32_t item = 0; item < asker.allowed.size(); ++item)
      asker.allowed[item] = asker.selection.contains(ItemId{item});
    asker.measure = turn % 3 == 0 ? Measure::kCosine : Measure::kDot;
    fill(asker.query, Shape::kGaussian, random);
    asker.eligibility.reset(catalogue.dataset.current());
    asker.eligibility.select(asker.selection);
    asker.top.reset(asker.eligibility, 30);
    search.search(asker.query, asker.measure, catalogue.rows, asker.top);
    CHECK(asker.found() == asker.plain_scan(catalogue, search.table(), 30));
  }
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
