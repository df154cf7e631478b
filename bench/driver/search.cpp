// The exact search, on the vectors that the peer wrote to a file: the items, and then the queries.

#include <fstream>

#include "data/dataset.hpp"
#include "driver.hpp"
#include "index/exact_search.hpp"

namespace recsys::bench {

Json search(const Json& arguments) {
  const size_t items = arguments.at("items");
  const size_t queries = arguments.at("queries");
  compute::Matrix<float> vectors(items + queries, arguments.at("dims"));
  std::ifstream(arguments.at("path").get<std::string>(), std::ios::binary)
      .read(reinterpret_cast<char*>(vectors.data()), vectors.flat().size_bytes());

  data::Dataset dataset;
  std::vector<data::ItemId> ids;
  ids.reserve(items);
  for (size_t i = 0; i < items; ++i) ids.push_back(data::ItemId{dataset.add_name(data::kItems, std::to_string(i))});
  const index::ItemRows rows(std::move(ids));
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
