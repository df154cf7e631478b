#include "serve/boosted.hpp"

#include <algorithm>

namespace recsys::serve {
namespace {

constexpr size_t kFirstDepth = 32;
/// A list that has had to go this deep is probably held up by full groups, and may be so to the end of the catalogue.
constexpr size_t kDepthWorthNarrowing = 512;

}  // namespace

Boosted::Boosted(Question& question, Retrieval& retrieval, Limits& limits) : retrieval_(retrieval), limits_(limits) {
  for (const Rules::Boost& boost : question.rules().boosts) {
    const index::Selection& selection = boost.filter.select(question.history().snapshot());
    if (selection.count() == 0) continue;
    boosts_.emplace_back(&selection, boost.weight);
    heaviest_ *= std::max(1.0, boost.weight);
  }
}

std::optional<Found> Boosted::next() {
  while (!is_whole_ && (waiting_.empty() || waiting_.top().place > static_cast<double>(depth_ + 1) / heaviest_))
    deepen();
  if (waiting_.empty()) return std::nullopt;
  const Found found = waiting_.top().found;
  waiting_.pop();
  return found;
}

// The steps do not depend on how long a list was asked for, and so neither does the list.
void Boosted::deepen() {
  if (depth_ >= kDepthWorthNarrowing) {
    if (const index::Selection* open = limits_.still_open()) retrieval_.narrow(*open);
  }
  const size_t wanted = std::max(kFirstDepth, 4 * depth_);
  const std::span<const Found> list = retrieval_.reach(wanted);
  is_whole_ = list.size() < wanted;
  for (; depth_ < list.size(); ++depth_) {
    double weight = 1;
    for (const auto& [selection, factor] : boosts_) weight *= selection->contains(list[depth_].item) ? factor : 1;
    waiting_.push({static_cast<double>(depth_ + 1) / weight, depth_, list[depth_]});
  }
}

}  // namespace recsys::serve
