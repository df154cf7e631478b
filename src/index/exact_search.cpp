#include "index/exact_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/per_thread.hpp"

namespace recsys::index {
namespace {

using data::Row;

/// The items of a filter that passes at most one in so many are scored from a list, with no scan.
constexpr size_t kListedBelow = 200;
/// Such a list is sorted by length once so many queries have used it, and so a filter that keeps changing never is.
constexpr size_t kUsesWorthSorting = 4;

std::vector<float> lengths_of(compute::View<const float> table, compute::Workers& workers) {
  std::vector<float> lengths(table.rows);
  workers.run_ranges(table.rows, 4096, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      const auto values = table[row];
      lengths[row] = static_cast<float>(std::sqrt(
          std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(), [](double x) { return x * x; })));
    }
  });
  return lengths;
}

/// A stable radix sort, since the bits of lengths compare as the lengths do.
void sort_longest_first(std::vector<Row>& rows, std::span<const float> lengths) {
  constexpr int kDigitBits = 11;
  constexpr uint64_t kDigits = 1 << kDigitBits;
  std::vector<uint64_t> keys(rows.size());
  std::vector<uint64_t> sorted(rows.size());
  std::ranges::transform(rows, keys.begin(),
                         [&](Row row) { return uint64_t{~std::bit_cast<uint32_t>(lengths[row])} << 32 | row; });
  for (int shift = 32; shift < 64; shift += kDigitBits) {
    std::array<uint32_t, kDigits> places{};
    for (const uint64_t key : keys) ++places[(key >> shift) % kDigits];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const uint64_t key : keys) sorted[places[(key >> shift) % kDigits]++] = key;
    keys.swap(sorted);
  }
  std::ranges::transform(keys, rows.begin(), [](uint64_t key) { return static_cast<Row>(key); });
}

std::vector<Row> all_longest_first(std::span<const float> lengths) {
  std::vector<Row> rows(lengths.size());
  std::iota(rows.begin(), rows.end(), 0);
  sort_longest_first(rows, lengths);
  return rows;
}

void list_rows(std::span<const ItemId> wanted, const ItemRows& items, std::vector<Row>& rows) {
  rows.clear();
  for (const ItemId item : wanted) {
    if (items.row(item) != data::kNoRow) rows.push_back(items.row(item));
  }
}

double reach_of(const Scan& scan, Measure measure) { return measure == Measure::kDot ? scan.sure_reach() : INFINITY; }

/// The rows of the narrow filter that this thread met last.
struct Shortlist {
  std::pair<Stamp, Stamp> search_and_selection;
  size_t uses = 0;
  std::vector<Row> rows;
};

}  // namespace

ExactSearch::ExactSearch(compute::View<const float> table, compute::Workers& workers)
    : lengths_(lengths_of(table, workers)), coded_({table, lengths_}, all_longest_first(lengths_), workers) {}

void ExactSearch::search(std::span<const float> query, Measure measure, const ItemRows& items, TopK& top) const {
  auto& scan = per_thread<Scan>();
  scan.start(coded_, query, measure, items, top);
  const Selection* const selection = top.eligibility().selection();
  if (top.eligibility().has_named_candidates()) {
    auto& rows = per_thread<std::vector<Row>, ExactSearch>();
    list_rows(top.eligibility().candidates(), items, rows);
    scan.score(rows);
  } else if (selection != nullptr && selection->count() * kListedBelow <= items.size()) {
    score_selected(*selection, reach_of(scan, measure), items, scan);
  } else {
    scan.run(0, lengths_.size(), reach_of(scan, measure));
  }
}

void ExactSearch::score_selected(const Selection& selection, double reach, const ItemRows& items, Scan& scan) const {
  auto& [made_for, uses, rows] = per_thread<Shortlist>();
  if (const std::pair wanted(stamp_, selection.stamp()); made_for != wanted) {
    made_for = {};
    list_rows(selection.items(), items, rows);
    made_for = wanted;
    uses = 0;
  }
  if (uses + 1 == kUsesWorthSorting) sort_longest_first(rows, lengths_);
  const bool is_sorted = ++uses >= kUsesWorthSorting;
  for (size_t first = 0; first < rows.size(); first += compute::kBlockVectors) {
    if (is_sorted && !scan.may_enter(reach * lengths_[rows[first]])) return;
    scan.score(std::span(rows).subspan(first, std::min(compute::kBlockVectors, rows.size() - first)));
  }
}

void ExactSearch::search_each(std::span<const std::span<const float>> queries, Measure measure, const ItemRows& items,
                              std::span<TopK> tops) const {
  // A stretch stays in the first-level cache while every query goes over it.
  const size_t stretch = compute::round_up(std::max<size_t>(1, 32768 / coded_.dims()), compute::kBlockVectors);
  std::vector<Scan> scans(queries.size());
  for (size_t i = 0; i < scans.size(); ++i) scans[i].start(coded_, queries[i], measure, items, tops[i]);
  for (size_t begin = 0; begin < lengths_.size(); begin += stretch) {
    bool goes_on = false;
    for (Scan& scan : scans)
      goes_on |= scan.run(begin, std::min(begin + stretch, lengths_.size()), reach_of(scan, measure));
    if (!goes_on) return;
  }
}

}  // namespace recsys::index
