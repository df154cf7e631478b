#include "index/approximate_search.hpp"

#include <algorithm>
#include <cmath>

#include "base/per_thread.hpp"
#include "compute/vectors.hpp"
#include "index/cells.hpp"

namespace recsys::index {
namespace {

using compute::kBlockVectors;
using data::Row;

constexpr uint32_t kHead = Cells::kHead;
/// So many cells are put in order at first, and then four times as many, until none is left that may get in.
constexpr size_t kFirstCells = 8;
/// In rows scanned: weighing a cell in f32, and jumping to one.
constexpr size_t kWorkOfGuess = 4;
constexpr size_t kWorkOfVisit = 128;

/// For a list between two of the depths, the greater of their doubts.
Doubt doubt_for(Measure measure, const ApproximateSearch::Doubts& doubts, const ItemRows& items, const TopK& top) {
  constexpr const auto& kDepths = ApproximateSearch::kDepths;
  const Selection* const selection = top.eligibility().selection();
  const size_t eligible = selection != nullptr ? std::clamp<size_t>(selection->count(), 1, items.size()) : items.size();
  const double depth =
      static_cast<double>(top.capacity()) * static_cast<double>(items.size()) / static_cast<double>(eligible);
  const size_t level =
      std::ranges::find_if(kDepths, [&](size_t known) { return depth <= static_cast<double>(known); }) -
      kDepths.begin();
  if (level == kDepths.size() || top.eligibility().has_named_candidates()) return {};
  const size_t place = ApproximateSearch::place_of(measure, level);
  const Doubt deeper = doubts[place];
  if (level == 0 || depth == static_cast<double>(kDepths[level])) return deeper;
  const Doubt shallower = doubts[place - 1];
  if (deeper.is_total() || shallower.is_total()) return {};
  return {std::max(deeper.head, shallower.head), std::max(deeper.cells, shallower.cells)};
}

}  // namespace

struct ApproximateSearch::Workspace {
  std::vector<float> guesses;  ///< By cell: the score of a row of length 1.
  std::vector<float> hopes;    ///< By cell: the best score of its rows, or NaN once it has had its turn.
  Best next;
};

ApproximateSearch::ApproximateSearch(const ExactSearch& exact, std::span<const uint32_t> cell_of_row,
                                     compute::View<const float> shapes, compute::Workers& workers)
    : exact_(exact),
      cell_of_row_(cell_of_row),
      shapes_(shapes),
      ranges_(shapes.cols),
      longest_(shapes.cols),
      shortest_(shapes.cols),
      coded_(exact.table(), lay_out(), workers) {
  for (size_t dim = 0; dim + 1 < shapes.rows; ++dim) head_mean_.push_back(shapes[dim][kHead]);
}

std::vector<Row> ApproximateSearch::lay_out() {
  for (const uint32_t cell : cell_of_row_) ++ranges_[cell].end;
  uint32_t size = 0;
  for (Range& range : ranges_) size += compute::round_up(std::exchange(range, {size, size}).end, kBlockVectors);
  std::vector<Row> rows(size, data::kNoRow);
  for (const Row row : exact_.longest_first().rows()) rows[ranges_[cell_of_row_[row]].end++] = row;
  for (size_t cell = 0; cell < ranges_.size(); ++cell) {
    if (ranges_[cell].begin == ranges_[cell].end) continue;
    longest_[cell] = exact_.table().lengths[rows[ranges_[cell].begin]];
    shortest_[cell] = exact_.table().lengths[rows[ranges_[cell].end - 1]];
  }
  return rows;
}

void ApproximateSearch::search(std::span<const float> query, Measure measure, const Doubts& doubts,
                               const ItemRows& items, TopK& top) const {
  if (const Doubt doubt = doubt_for(measure, doubts, items, top); !doubt.is_total()) {
    probe(query, measure, doubt, items, top);
  } else {
    exact_.search(query, measure, items, top);
  }
}

size_t ApproximateSearch::probe(std::span<const float> query, Measure measure, Doubt doubt, const ItemRows& items,
                                TopK& top) const {
  auto& scan = per_thread<Scan>();
  scan.start(coded_, query, measure, items, top);
  const auto query_length = static_cast<float>(scan.sure_reach());
  // Returns whether it came to the cell's end. Where scores are negative, the short rows have the better ones.
  const auto visit = [&](uint32_t cell, float guess) {
    return scan.run(ranges_[cell].begin, ranges_[cell].end, measure == Measure::kDot && guess > 0 ? guess : INFINITY);
  };
  // Where lengths are far apart, most searches end within the head, and need not weigh the other cells.
  if (measure == Measure::kDot &&
      !visit(kHead, compute::dot(query, head_mean_) + doubt.head * query_length * shapes_[query.size()][kHead])) {
    return scan.distance();
  }

  auto& [guesses, hopes, next] = per_thread<Workspace>();
  guess(query, doubt.cells * query_length, guesses);
  hopes = guesses;
  if (measure == Measure::kDot) {
    for (size_t cell = 0; cell < hopes.size(); ++cell) {
      hopes[cell] = std::max(hopes[cell] * longest_[cell], hopes[cell] * shortest_[cell]);
    }
  }
  hopes[kHead] = NAN;
  size_t visits = 0;
  for (size_t wanted = kFirstCells;; wanted *= 4) {
    next.reset(wanted);
    next.offer_each(hopes, top.threshold(),
                    [&, &next = next, &hopes = hopes](size_t cell) { next.offer(cell, hopes[cell]); });
    const std::span<const Scored> cells = next.finish();
    for (const Scored cell : cells) {
      if (!scan.may_enter(cell.score())) break;
      visit(cell.number(), guesses[cell.number()]);
      hopes[cell.number()] = NAN;
      ++visits;
    }
    if (cells.size() < wanted) break;
  }
  // The head's rows point anywhere, and being the best trained, they are often the nearest.
  if (measure == Measure::kCosine) visit(kHead, INFINITY);
  return scan.distance() + kWorkOfGuess * hopes.size() + kWorkOfVisit * visits;
}

void ApproximateSearch::guess(std::span<const float> query, float allowance, std::vector<float>& guesses) const {
  guesses.resize(shapes_.cols);
  std::ranges::transform(shapes_[query.size()], guesses.begin(), [=](float spread) { return allowance * spread; });
  compute::add_all_rows(shapes_.slice(0, query.size()), query.data(), guesses.data());
}

void ApproximateSearch::doubts_needed(std::span<const float> query, Measure measure, std::span<const Row> rows,
                                      float threshold, std::vector<float>& head, std::vector<float>& cells) const {
  std::vector<float>& guesses = per_thread<Workspace>().guesses;
  guess(query, 0, guesses);
  const float query_length = std::sqrt(compute::dot(query, query));
  const auto needed = [&](uint32_t cell, float length) {
    const float doubt = (threshold / length - guesses[cell]) / (query_length * shapes_[query.size()][cell]);
    return doubt > 0 ? doubt : 0;
  };
  for (const Row row : rows) {
    const uint32_t cell = cell_of_row_[row];
    const float length = exact_.table().lengths[row];
    if (measure == Measure::kDot) head.push_back(needed(kHead, std::max(length, shortest_[kHead])));
    if (cell != kHead) cells.push_back(needed(cell, measure == Measure::kDot ? length : 1));
  }
}

}  // namespace recsys::index
