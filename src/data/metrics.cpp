#include "data/metrics.hpp"

#include <algorithm>

namespace recsys::data {

std::array<double, kRankingMetrics.size()> ranking_metrics(std::span<const uint32_t> hits, size_t targets,
                                                           size_t cutoff) {
  double found = 0;
  double gain = 0;
  double precisions = 0;
  for (const uint32_t rank : hits) {
    if (rank > cutoff) break;
    gain += discount(rank - 1);
    precisions += ++found / rank;
  }
  if (found == 0) return {};

  const size_t reachable = std::min(targets, cutoff);
  double ideal_gain = 0;
  for (size_t ahead = 0; ahead < reachable; ++ahead) ideal_gain += discount(ahead);
  return {
      gain / ideal_gain, found / targets, found / reachable, precisions / reachable, 1.0 / hits[0], found / cutoff, 1};
}

}  // namespace recsys::data
