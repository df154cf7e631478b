#include "index/exact_search.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "compute/code_scan.hpp"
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

using compute::kScanVectors;

/// The longest stretch that is scanned against one threshold.
constexpr size_t kLongestStretch = 4096;

/// Bounds the relative error of a sum of `dims` products in f32, and of the few roundings around it.
double float_error(size_t dims) { return static_cast<double>(dims + 8) * FLT_EPSILON; }

double length_of(std::span<const float> values) {
  return std::sqrt(
      std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(), [](double x) { return x * x; }));
}

struct Coding {
  double scale = 0;
  double code_length = 0;
  double error_length = 0;
};

/// Rounds `values` to whole multiples of one scale, and calls `store(dim, code)` for each.
template <class Store>
Coding quantize(std::span<const float> values, int max_code, Store store) {
  float largest = 0;
  for (const float value : values) largest = std::max(largest, std::abs(value));
  const double scale = static_cast<double>(largest) / max_code;
  const double inverse = largest > 0 ? 1 / scale : 0;
  double code_squares = 0;
  double error_squares = 0;
  for (size_t dim = 0; dim < values.size(); ++dim) {
    const double exact = values[dim] * inverse;
    const int code = static_cast<int>(exact + (compute::kCodeBias + 0.5)) - compute::kCodeBias;
    store(dim, code);
    code_squares += code * code;
    error_squares += (exact - code) * (exact - code);
  }
  return {scale, std::sqrt(code_squares), std::sqrt(error_squares)};
}

}  // namespace

struct ExactSearch::Workspace {
  std::vector<int8_t> query;
  std::vector<uint32_t> positions = std::vector<uint32_t>(kLongestStretch);
  std::vector<data::Row> rows;  ///< To be scored exactly.
  std::vector<float> scores;
};

struct ExactSearch::CodedQuery {
  double scale;
  double length;
  int32_t offset;  ///< Takes out the bias of the stored codes, and adds the margin.
};

ExactSearch::ExactSearch(compute::View<const float> table, compute::Workers& workers)
    : table_(table),
      dims_(compute::round_up(table.cols, compute::kCodeGroup)),
      inverse_lengths_(table.rows),
      rows_(table.rows),
      lengths_(table.rows),
      codes_(compute::round_up(table.rows, kScanVectors), dims_),
      dot_scales_(codes_.rows()),
      cosine_scales_(codes_.rows()) {
  std::vector<Scored> by_length(table.rows, Scored(0, 0));
  workers.run_ranges(table.rows, kLongestStretch, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      const auto length = static_cast<float>(length_of(table[row]));
      by_length[row] = Scored(row, length);
      inverse_lengths_[row] = length >= FLT_MIN ? 1 / length : 0;
    }
  });
  std::ranges::sort(by_length, std::greater());

  std::vector<Coding> worst(compute::ceil_div(table.rows, kLongestStretch));
  workers.run_ranges(table.rows, kLongestStretch, [&](size_t begin, size_t end) {
    Coding& own = worst[begin / kLongestStretch];
    for (size_t position = begin; position < end; ++position) {
      const data::Row row = rows_[position] = by_length[position].number();
      lengths_[position] = by_length[position].score();
      const Coding coding = quantize(table[row], compute::kMaxCode, [&](size_t dim, int code) {
        codes_.data()[compute::code_offset(position, dim, dims_)] = code + compute::kCodeBias;
      });
      dot_scales_.data()[position] = static_cast<float>(coding.scale);
      cosine_scales_.data()[position] = static_cast<float>(coding.scale * inverse_lengths_[row]);
      own = {0, std::max(own.code_length, coding.code_length), std::max(own.error_length, coding.error_length)};
    }
  });
  for (const Coding& coding : worst) {
    longest_code_ = std::max(longest_code_, coding.code_length);
    longest_error_ = std::max(longest_error_, coding.error_length);
  }
}

void ExactSearch::search(std::span<const float> query, Measure measure, const ItemRows& items, TopK& top) const {
  thread_local Workspace per_thread;
  Workspace& workspace = per_thread;
  const Eligibility& eligibility = top.eligibility();
  workspace.rows.clear();
  if (eligibility.is_restricted()) {
    for (const ItemId item : eligibility.candidates()) {
      if (items.row(item) != data::kNoRow) workspace.rows.push_back(items.row(item));
    }
    rescore(query, measure, items, top, workspace);
    return;
  }

  const CodedQuery coded = encode(query, workspace);
  const compute::CodeScan scan{codes_.data(), (measure == Measure::kDot ? dot_scales_ : cosine_scales_).data(),
                               workspace.query.data(), dims_, coded.offset};
  // Stretches start short, while the threshold is still rising fast.
  for (size_t begin = 0, end = 0; begin < rows_.size(); begin = end) {
    // The slack covers scores so small that they round to denormals or to zero.
    const double threshold = top.threshold() - static_cast<double>(dims_) * FLT_MIN * (1 + coded.length);
    if (measure == Measure::kDot && coded.length * lengths_[begin] * (1 + float_error(dims_)) < threshold) return;
    end = std::min(codes_.rows(),
                   begin + std::clamp(compute::round_up(begin / 2, kScanVectors), kScanVectors, kLongestStretch));

    const float scaled = coded.scale > 0 ? static_cast<float>(threshold / coded.scale) : -INFINITY;
    const size_t found = compute::scan_codes(scan, begin, end, scaled, workspace.positions.data());
    for (const uint32_t position : std::span(workspace.positions).first(found)) {
      if (position < rows_.size() && eligibility.admits(items.id(rows_[position]))) {
        workspace.rows.push_back(rows_[position]);
      }
    }
    rescore(query, measure, items, top, workspace);
  }
}

ExactSearch::CodedQuery ExactSearch::encode(std::span<const float> query, Workspace& workspace) const {
  workspace.query.assign(dims_, 0);
  int8_t* const codes = workspace.query.data();
  int32_t code_sum = 0;
  const Coding coding = quantize(query, compute::max_query_code(), [&](size_t dim, int code) {
    codes[dim] = static_cast<int8_t>(code);
    code_sum += code;
  });
  const double length = length_of(query);
  const double scaled_length = coding.scale > 0 ? length / coding.scale : 0;
  const double margin = coding.error_length * longest_code_ + scaled_length * longest_error_ +
                        float_error(dims_) * scaled_length * (longest_code_ + longest_error_);
  return {coding.scale, length, static_cast<int32_t>(margin) + 1 - compute::kCodeBias * code_sum};
}

/// Scores and offers `workspace.rows`, and empties that.
void ExactSearch::rescore(std::span<const float> query, Measure measure, const ItemRows& items, TopK& top,
                          Workspace& workspace) const {
  const std::vector<data::Row>& rows = workspace.rows;
  if (workspace.scores.size() < rows.size()) workspace.scores.resize(rows.size());
  compute::dot_rows(table_, rows, query.data(), workspace.scores.data());
  for (size_t i = 0; i < rows.size(); ++i) {
    top.offer(items.id(rows[i]), workspace.scores[i] * (measure == Measure::kDot ? 1 : inverse_lengths_[rows[i]]));
  }
  workspace.rows.clear();
}

}  // namespace recsys::index
