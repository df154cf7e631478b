// The index of a large catalogue, on the file that `trained_vectors` wrote. Its first users go to the self-check, and
// its last ones are timed.

#include <optional>

#include "index/cells.hpp"
#include "index/self_check.hpp"
#include "vectors.hpp"

namespace recsys::bench {
namespace {

using index::Measure;
using Queries = std::vector<std::span<const float>>;

constexpr size_t kTop = 10;
constexpr double kRecall = 0.95;

/// All that a training builds for searching, from the bare vectors on.
struct Index {
  Index(compute::View<const float> table, std::span<const index::Sample> samples, const index::ItemRows& items,
        const data::Snapshot& data, compute::Workers& workers)
      : exact(table, workers),
        cells(index::divide(exact, Random(1), workers, [](double) {})),
        approximate(exact, cells.of_row.flat(), cells.shapes.view(), workers),
        verdict(index::SelfCheck{exact, approximate, items, data, kRecall, workers}.run(samples, Random(2),
                                                                                        [](double) {})) {}

  index::ExactSearch exact;
  index::Cells cells;
  index::ApproximateSearch approximate;
  index::SelfCheck::Verdict verdict;
};

index::Selection random_selection(size_t items, double share) {
  Random random(3);
  index::Selection selection;
  selection.resize(compute::ceil_div(items, 64));
  for (size_t item = 0; item < items; ++item) {
    if (random.uniform() < share) selection.set_word(item / 64, selection.words()[item / 64] | 1ULL << item % 64);
  }
  return selection;
}

/// With a filter that passes `share` of the items.
Json measure(const Index& built, const Queries& queries, Measure by, double share, const index::ItemRows& items,
             const data::Snapshot& data) {
  index::Selection selection = random_selection(items.size(), share);
  index::Eligibility eligibility;
  eligibility.reset(data);
  if (share < 1) eligibility.select(selection);
  std::vector<index::TopK> truths(queries.size());
  for (index::TopK& truth : truths) truth.reset(eligibility, kTop);
  built.exact.search_each(queries, by, items, truths);

  index::TopK top;
  const auto ask = [&](size_t q) {
    top.reset(eligibility, kTop);
    built.approximate.search(queries[q], by, built.verdict.doubts, items, top);
    return top.finish();
  };
  double found = 0;
  for (size_t q = 0; q < queries.size(); ++q) {
    const auto truth = truths[q].finish();
    for (const index::Scored best : ask(q)) found += static_cast<double>(std::ranges::count(truth, best));
  }
  const auto count = static_cast<double>(queries.size());
  const auto seconds_of = [&](auto each) {
    return best_seconds([&] {
             for (size_t q = 0; q < queries.size(); ++q) each(q);
           }) /
           count;
  };
  Json figures{{"seconds", seconds_of(ask)}, {"recall", found / kTop / count}};
  if (share < 1) {
    figures["after_change"] = seconds_of([&](size_t q) {
      selection.set_word(0, selection.words()[0] ^ 1);
      ask(q);
    });
  }
  return figures;
}

}  // namespace

Json approximate(const Json& arguments) {
  const size_t count = arguments.at("items");
  const size_t users = arguments.at("queries");
  const size_t timed = arguments.at("timed");
  const compute::Matrix<float> vectors = read_vectors(arguments);
  data::Dataset dataset;
  const index::ItemRows items = numbered_items(dataset, count);

  std::vector<index::Sample> samples;
  for (size_t i = 0; i < std::min(users - timed, index::SelfCheck::kSamples); ++i) {
    samples.push_back({.query = {vectors[count + i].begin(), vectors[count + i].end()}});
  }
  compute::Workers workers(arguments.at("threads"));
  std::optional<Index> latest;
  const auto build = [&] {
    latest.emplace(vectors.view().slice(0, count), samples, items, dataset.current(), workers);
  };
  const double seconds = best_seconds(build, 2);
  const Index& built = latest.value();
  Json figures{{"build", seconds}, {"exact", built.verdict.doubts[0].is_total()}};

  Queries by_user;
  Queries by_item;
  for (size_t q = 0; q < timed; ++q) {
    by_user.push_back(vectors[count + users - timed + q]);
    by_item.push_back(vectors[count / timed * q]);
  }
  for (const double share : arguments.at("shares")) {
    figures["dot"].push_back(measure(built, by_user, Measure::kDot, share, items, dataset.current()));
  }
  figures["cosine"] = measure(built, by_item, Measure::kCosine, 1, items, dataset.current());
  return figures;
}

}  // namespace recsys::bench
