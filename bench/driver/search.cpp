// The exact search, on the vectors that the peer wrote to a file: the items, and then the queries.

#include "index/exact_search.hpp"
#include "vectors.hpp"

namespace recsys::bench {

Json search(const Json& arguments) {
  const size_t items = arguments.at("items");
  const size_t queries = arguments.at("queries");
  const compute::Matrix<float> vectors = read_vectors(arguments);
  data::Dataset dataset;
  const index::ItemRows rows = numbered_items(dataset, items);
  compute::Workers workers(arguments.at("threads"));
  const index::ExactSearch exact(vectors.view().slice(0, items), workers);

  index::Eligibility eligibility;
  index::TopK top;
  std::vector<std::vector<uint32_t>> found(queries);
  const double seconds = best_seconds([&] {
    for (size_t q = 0; q < queries; ++q) {
      eligibility.reset(dataset.current());
      top.reset(eligibility, 10);
      exact.search(vectors[items + q], index::Measure::kDot, rows, top);
      found[q].clear();
      for (const index::Scored best : top.finish()) found[q].push_back(best.number());
    }
  });
  return {{"seconds", seconds / queries}, {"found", found}};
}

}  // namespace recsys::bench
