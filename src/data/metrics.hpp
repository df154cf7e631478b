#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>

namespace recsys::data {

inline constexpr std::array<std::string_view, 7> kRankingMetrics{"ndcg", "recall",    "capped_recall", "map",
                                                                 "mrr",  "precision", "hit_rate"};

/// What a hit counts for in ndcg, with so many items `ahead` of it.
inline double discount(size_t ahead) { return 1 / std::log2(2 + static_cast<double>(ahead)); }

/// Each of kRankingMetrics for the first `cutoff` places of one list. `hits` are the ranks, from 1 and rising, that
/// hold one of the `targets` wanted items, of which there is at least one. docs/evaluation.md gives the formulas.
std::array<double, kRankingMetrics.size()> ranking_metrics(std::span<const uint32_t> hits, size_t targets,
                                                           size_t cutoff);

}  // namespace recsys::data
