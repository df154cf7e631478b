#include "data/metrics.hpp"

#include <algorithm>
#include <cmath>

namespace recsys::data {
namespace {

double discount(size_t rank) { return 1 / std::log2(static_cast<double>(rank) + 1); }

}  // namespace

std::array<double, kRankingMetrics.size()> ranking_metrics(std::span<const uint32_t> hits, size_t targets,
                                                           size_t cutoff) {
  double found = 0;
  double gain = 0;
  double precisions = 0;
  for (const uint32_t rank : hits) {
    if (rank > cutoff) break;
    gain += discount(rank);
    precisions += ++found / rank;
  }
  if (found == 0) return {};

  const size_t reachable = std::min(targets, cutoff);
  double ideal_gain = 0;
  for (size_t rank = 1; rank <= reachable; ++rank) ideal_gain += discount(rank);
  return {
      gain / ideal_gain, found / targets, found / reachable, precisions / reachable, 1.0 / hits[0], found / cutoff, 1};
}

}  // namespace recsys::data
