#include "index/approximate_search.hpp"

#include "catalogue.hpp"
#include "index/cells.hpp"
#include "index/self_check.hpp"

namespace recsys::test {
namespace {

using index::ApproximateSearch;

struct Index {
  Index(const Catalogue& catalogue, compute::Workers& workers)
      : exact(catalogue.table.view(), workers),
        cells(index::divide(exact, Random(1), workers, [](double) {})),
        approximate(exact, cells.of_row.flat(), cells.shapes.view(), workers) {}

  index::ExactSearch exact;
  index::Cells cells;
  ApproximateSearch approximate;
};

/// Vectors about a few hundred tastes, whose lengths have a log-normal `spread`.
struct Tastes {
  Tastes(size_t dims, Random& random) : centres(300, dims) { fill(centres.flat(), Shape::kGaussian, random); }

  void draw(std::span<float> vector, float spread, Random& random) const {
    fill(vector, Shape::kGaussian, random);
    compute::scale_add(1, centres[random.below(centres.rows())], 0.5F, vector);
    compute::scale_add(0, vector, std::exp(spread * random.normal()), vector);
  }

  compute::Matrix<float> centres;
};

template <class Draw>
index::SelfCheck::Verdict check_itself(const Index& built, const Catalogue& catalogue, compute::Workers& workers,
                                       Draw draw) {
  std::vector<index::Sample> samples(index::SelfCheck::kSamples, {.query = std::vector<float>(catalogue.table.cols())});
  for (index::Sample& sample : samples) draw(sample.query);
  return index::SelfCheck{built.exact, built.approximate, catalogue.rows, catalogue.dataset.current(), 0.95, workers}
      .run(samples, Random(2), [](double) {});
}

}  // namespace

TEST_CASE("the kernel finds the nearest centre, on every CPU path") {
  constexpr size_t kDims = 20;
  constexpr size_t kCentres = 12;
  on_each_cpu_path([] {
    Random random(1);
    compute::Matrix<uint8_t> block(compute::kBlockVectors, kDims);
    for (uint8_t& code : block.flat()) code = random.below(256);
    std::vector<int8_t> codes(kCentres * kDims);
    const int most = compute::max_query_code();
    for (int8_t& code : codes) code = static_cast<int8_t>(static_cast<int>(random.below(2 * most + 1)) - most);
    std::vector<int32_t> offsets(kCentres);
    for (size_t centre = 0; centre < kCentres; ++centre) {
      offsets[centre] = index::unbiasing_offset(std::span(codes).subspan(centre * kDims, kDims));
    }
    std::vector<uint32_t> nearest(compute::kBlockVectors);
    compute::nearest_centres(block.data(), {codes.data(), offsets.data(), kCentres, kDims}, nearest.data());
    for (size_t vector = 0; vector < nearest.size(); ++vector) {
      std::array<int, kCentres> dots{};
      for (size_t i = 0; i < codes.size(); ++i) {
        dots[i / kDims] +=
            codes[i] * (block.data()[compute::code_offset(vector, i % kDims, kDims)] - compute::kCodeBias);
      }
      CHECK(nearest[vector] == std::ranges::max_element(dots) - dots.begin());
    }
  });
}

TEST_CASE("whatever its doubt, the approximate search fills its list with eligible items and their true scores") {
  compute::Workers workers(2);
  check_property(120, [&] {
    Random random(*rc::gen::arbitrary<uint64_t>());
    const size_t count = pick({1, 2, 65, 300, 1000, 5000});
    const Shape shape = any_shape();
    const Catalogue catalogue(count, pick({1, 3, 16, 33}), shape, random);
    const Index built(catalogue, workers);
    Asker asker;
    for (int turn = 0; turn < 8; ++turn) {
      asker.next(catalogue, shape, random);
      // With spreads of at least 0.01 over the root of the width, the last leaves out nothing that could get in.
      const auto doubt = static_cast<float>(pick({0, 2, 2000}));
      built.approximate.probe(asker.query, asker.measure, {doubt, doubt}, catalogue.rows, asker.top);
      const Ranking found = asker.found();
      const Ranking all = asker.plain_scan(catalogue, built.exact.table(), count);
      RC_ASSERT(found.size() == std::min(all.size(), asker.top.capacity()));
      auto next = all.begin();
      for (const auto& entry : found) {
        if (doubt < 2000) next = std::find(next, all.end(), entry);
        RC_ASSERT((next != all.end() && *next == entry));
        ++next;
      }
    }
  });
}

TEST_CASE("after its self-check, the index reaches its recall on fresh queries, long lists and filters") {
  constexpr size_t kItems = 60'000;
  constexpr size_t kDims = 24;
  constexpr size_t kQueries = 200;
  compute::Workers workers(2);
  for (const float spread : {0.0F, 0.15F}) {
    Random random(7);
    const Tastes tastes(kDims, random);
    Catalogue catalogue(kItems, kDims, Shape::kTies, random);
    for (size_t row = 0; row < kItems; ++row) tastes.draw(catalogue.table[row], spread, random);
    const Index built(catalogue, workers);
    const auto draw = [&](std::span<float> query) { tastes.draw(query, 1, random); };
    const auto verdict = check_itself(built, catalogue, workers, draw);
    CHECK((verdict.dot.depth == 10 && verdict.dot.recall >= 0.95));
    CHECK((verdict.cosine.depth == 10 && verdict.cosine.recall >= 0.95));

    struct Trial {
      Measure measure;
      size_t k;
      size_t thousandths;
    };
    size_t missed = 0;
    for (const Trial trial : {Trial{Measure::kDot, 10, 1000},
                              {Measure::kDot, 120, 1000},
                              {Measure::kDot, 10, 500},
                              {Measure::kDot, 10, 50},
                              {Measure::kDot, 10, 1},
                              {Measure::kCosine, 10, 1000}}) {
      Asker asker{.query = std::vector<float>(kDims)};
      select_share(asker.selection, kItems, trial.thousandths, random);
      asker.eligibility.reset(catalogue.dataset.current());
      asker.eligibility.select(asker.selection);
      size_t right = 0;
      for (size_t query = 0; query < kQueries; ++query) {
        draw(asker.query);
        asker.top.reset(asker.eligibility, trial.k);
        built.exact.search(asker.query, trial.measure, catalogue.rows, asker.top);
        const index::Scored last = asker.top.finish().back();
        asker.top.reset(asker.eligibility, trial.k);
        built.approximate.search(asker.query, trial.measure, verdict.doubts, catalogue.rows, asker.top);
        right += std::ranges::count_if(asker.top.finish(), [&](index::Scored found) { return found >= last; });
      }
      INFO("spread ", spread, ", best ", trial.k, " of ", trial.thousandths, " thousandths");
      CHECK(right >= kQueries * trial.k * (trial.thousandths == 1 ? 100 : 95) / 100);
      missed += kQueries * trial.k - right;
    }
    CHECK(missed > 0);  // Or it was the exact search that answered.
  }
}

TEST_CASE("the index stays off for vectors with no structure") {
  compute::Workers workers(2);
  Random random(3);
  const Catalogue catalogue(20'000, 64, Shape::kGaussian, random);
  const auto verdict = check_itself(Index(catalogue, workers), catalogue, workers,
                                    [&](std::span<float> query) { fill(query, Shape::kGaussian, random); });
  CHECK(std::ranges::all_of(verdict.doubts, &index::Doubt::is_total));
}

}  // namespace recsys::test
