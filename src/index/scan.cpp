#include "index/scan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/per_thread.hpp"
#include "compute/vectors.hpp"

// A row is v = s (c + e) and the query is u = t (p + f), where s and t are scales, c and p are codes, and e and f are
// what rounding lost. So
//
//     u . v = s t (p . c + f . c + (p + f) . e)  <=  s t (p . c + |f| |c| + |p + f| |e|).
//
// With the largest |c| and |e| of any row, the last two terms are one margin for the whole query, and the scan needs
// only a scale for each row.

namespace recsys::index {
namespace {

using compute::kBlockVectors;

/// No more is scanned against one threshold than this, or than all that came before.
constexpr size_t kFirstStretch = 4096;
/// Candidates are scored when there are about so many, which raises the threshold for the rest.
constexpr size_t kBatch = 16;
/// A filter that passes more than one item in so many is only checked for the rows that might get in.
constexpr size_t kSparseBelow = 3;
/// Scoring so many rows in f32 costs about what scanning a block does.
constexpr size_t kRowsWorthABlock = 8;

/// Bounds the relative error of a sum of `dims` products in f32, and of the few roundings around it.
double float_error(size_t dims) { return static_cast<double>(dims + 8) * FLT_EPSILON; }

}  // namespace

/// The rows of one block that a filter passes.
struct Scan::Selected {
  Stamp selection = 0;
  size_t count = 0;
  std::array<data::Row, kRowsWorthABlock> rows{};  ///< Only where there are no more than fit.
};

/// What this thread has looked up in the few orders of rows that it scanned last. A block is looked up when a scan
/// first comes to it, so a changed filter costs a query no more than the blocks that it visits.
struct Scan::Memos {
  Selected* of(const CodedRows& rows) {
    auto* found = std::ranges::find(orders, rows.stamp_, &Order::stamp);
    if (found == orders.end()) {
      --found;
      found->blocks.assign(rows.block_lengths_.size(), {});
      found->stamp = rows.stamp_;
    }
    std::rotate(orders.begin(), found, found + 1);
    return orders.front().blocks.data();
  }

  struct Order {
    Stamp stamp = 0;
    std::vector<Selected> blocks;
  };
  std::array<Order, 4> orders;
};

void Scan::start(const CodedRows& rows, std::span<const float> query, Measure measure, const ItemRows& items,
                 TopK& top) {
  rows_ = &rows;
  query_ = query;
  measure_ = measure;
  items_ = &items;
  top_ = &top;
  distance_ = 0;
  const Selection* const selection = top.eligibility().selection();
  const bool is_sparse = selection != nullptr && selection->count() * kSparseBelow < items.size();
  selected_ = is_sparse ? per_thread<Memos>().of(rows) : nullptr;

  const size_t dims = rows.dims();
  coded_.round(query, compute::max_query_code(), dims);
  const double margin = coded_.error_length * rows.longest_code_ + coded_.length * rows.longest_error_ +
                        2 * float_error(dims) * coded_.length * rows.longest_code_;
  scan_ = {rows.codes_.data(), (measure == Measure::kDot ? rows.dot_scales_ : rows.cosine_scales_).data(),
           coded_.codes.data(), dims, static_cast<int32_t>(margin) + 1 + unbiasing_offset(coded_.codes)};
  const double length = coded_.length * coded_.scale;
  sure_reach_ = length * (1 + 2 * float_error(dims));
  // This covers products so small that they round to denormals or to zero, which a cosine may then magnify.
  slack_ = static_cast<double>(dims) * FLT_MIN *
           (1 + length + (measure == Measure::kCosine ? rows.greatest_inverse_length_ : 0));
}

bool Scan::run(size_t begin, size_t end, double reach) {
  const auto reaches = [&](float length) { return may_enter(reach * length); };
  while (begin < end) {
    const float* const first = &rows_->block_lengths_[begin / kBlockVectors];
    if (!reaches(*first)) return false;
    const size_t stretch = std::min(std::max(kFirstStretch, distance_), end - begin);
    const float* last = first + compute::ceil_div(stretch, kBlockVectors);
    if (!reaches(last[-1])) last = std::partition_point(first, last, reaches);
    const size_t stop = std::min(end, begin + (last - first) * kBlockVectors);
    const size_t from = begin;
    found_count_ = 0;
    if (selected_ != nullptr) {
      find_selected(begin, stop);
    } else {
      find(begin, stop);
    }
    distance_ += begin - from;
    score(std::span(found_).first(found_count_));
  }
  return true;
}

void Scan::find(size_t& begin, size_t end) {
  const float scaled = coded_.scale > 0 ? static_cast<float>(threshold() / coded_.scale) : -INFINITY;
  uint32_t* const found = &found_[found_count_];
  const size_t count = compute::scan_codes(scan_, begin, end, scaled, kBatch, found);
  // In place, and with no branch: whether the asker has seen an item is anyone's guess.
  size_t kept = 0;
  for (size_t i = 0; i < count && found[i] < end; ++i) {
    const data::Row row = found[kept] = rows_->rows_[found[i]];
    rows_->table_.prefetch(row);
    kept += top_->eligibility().admits(items_->id(row)) ? 1 : 0;
  }
  found_count_ += kept;
}

void Scan::find_selected(size_t& begin, size_t end) {
  const Stamp selection = top_->eligibility().selection()->stamp();
  while (begin < end && found_count_ < kBlockVectors) {
    Selected& selected = selected_[begin / kBlockVectors];
    if (selected.selection != selection) look_up(begin / kBlockVectors, selected);
    if (selected.count > kRowsWorthABlock) {
      find(begin, std::min(end, begin + kBlockVectors));
      continue;
    }
    std::ranges::copy(selected.rows, &found_[found_count_]);
    found_count_ += selected.count;
    begin += kBlockVectors;
  }
}

void Scan::look_up(size_t block, Selected& selected) const {
  const Selection& selection = *top_->eligibility().selection();
  const auto rest = rows_->rows().subspan(block * kBlockVectors);
  size_t count = 0;
  std::array<data::Row, kBlockVectors> rows{};
  for (const data::Row row : rest.first(std::min(kBlockVectors, rest.size()))) {
    if (row == data::kNoRow) break;
    const ItemId item = items_->id(row);
    rows[count] = row;
    count += item != ItemId::kNone && selection.contains(item) ? 1 : 0;
  }
  selected.selection = selection.stamp();
  selected.count = count;
  std::copy_n(rows.begin(), selected.rows.size(), selected.rows.begin());
}

void Scan::score(std::span<const data::Row> rows) {
  const Table& table = rows_->table_;
  std::array<float, 2 * kBlockVectors> scores;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (size_t first = 0; first < rows.size(); first += scores.size()) {
    const auto some = rows.subspan(first, std::min(scores.size(), rows.size() - first));
    compute::dot_rows(table.vectors, some, query_.data(), scores.data());
    if (measure_ == Measure::kCosine) {
      for (size_t i = 0; i < some.size(); ++i) scores[i] *= table.inverse_length(some[i]);
    }
    for (size_t i = 0; i < some.size(); ++i) {
      if (scores[i] >= top_->threshold()) top_->offer(items_->id(some[i]), scores[i]);
    }
  }
}

}  // namespace recsys::index
