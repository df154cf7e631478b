#include "index/exact_search.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <mutex>
#include <numeric>

#include "base/per_thread.hpp"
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

using compute::kBlockVectors;

/// The longest stretch that is scanned against one threshold.
constexpr size_t kLongestStretch = 4096;

/// Bounds the relative error of a sum of `dims` products in f32, and of the few roundings around it.
double float_error(size_t dims) { return static_cast<double>(dims + 8) * FLT_EPSILON; }

double length_of(std::span<const float> values) {
  return std::sqrt(
      std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(), [](double x) { return x * x; }));
}

/// Rounds vectors to whole multiples of one scale each. Its loops are simple enough for the compiler to vectorise.
class Quantizer {
 public:
  void round(std::span<const float> values, int max_code, size_t dims) {
    // The bits of magnitudes compare as the magnitudes do.
    int32_t largest = 0;
    for (const float value : values) largest = std::max(largest, std::bit_cast<int32_t>(std::abs(value)));
    scale = static_cast<double>(std::bit_cast<float>(largest)) / max_code;
    const double inverse = scale > 0 ? 1 / scale : 0;
    exact_.assign(dims, 0);
    codes.resize(dims);
    std::ranges::transform(values, exact_.begin(), [=](float value) { return static_cast<float>(value * inverse); });
    std::ranges::transform(exact_, codes.begin(), [](float exact) {
      return static_cast<int8_t>(static_cast<int>(exact + (compute::kCodeBias + 0.5F)) - compute::kCodeBias);
    });
    length = std::sqrt(compute::dot(exact_, exact_));
    std::ranges::transform(exact_, codes, exact_.begin(), std::minus());
    error_length = std::sqrt(compute::dot(exact_, exact_));
  }

  std::vector<int8_t> codes;
  double scale = 0;
  /// Of the vector and of what rounding lost, in units of the scale.
  double length = 0;
  double error_length = 0;

 private:
  std::vector<float> exact_;
};

}  // namespace

struct ExactSearch::Workspace {
  Quantizer query;
  std::vector<uint32_t> positions = std::vector<uint32_t>(kLongestStretch);
  std::vector<data::Row> rows;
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
      codes_(compute::round_up(table.rows, kBlockVectors), dims_),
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

  std::mutex mutex;
  workers.run_ranges(table.rows, kLongestStretch, [&](size_t begin, size_t end) {
    Quantizer coded;
    double longest_code = 0;
    double longest_error = 0;
    for (size_t position = begin; position < end; ++position) {
      const data::Row row = rows_[position] = by_length[position].number();
      lengths_[position] = by_length[position].score();
      coded.round(table[row], compute::kMaxCode, dims_);
      for (size_t dim = 0; dim < dims_; ++dim) {
        codes_.data()[compute::code_offset(position, dim, dims_)] = coded.codes[dim] + compute::kCodeBias;
      }
      dot_scales_.data()[position] = static_cast<float>(coded.scale);
      cosine_scales_.data()[position] = static_cast<float>(coded.scale * inverse_lengths_[row]);
      longest_code = std::max(longest_code, coded.length + coded.error_length);
      longest_error = std::max(longest_error, coded.error_length);
    }
    const std::scoped_lock lock(mutex);
    longest_code_ = std::max(longest_code_, longest_code);
    longest_error_ = std::max(longest_error_, longest_error);
  });
}

void ExactSearch::search(std::span<const float> query, Measure measure, const ItemRows& items, TopK& top) const {
  auto& workspace = per_thread<Workspace>();
  const Eligibility& eligibility = top.eligibility();
  if (eligibility.is_restricted()) {
    workspace.rows.clear();
    for (const ItemId item : eligibility.candidates()) {
      if (items.row(item) != data::kNoRow) workspace.rows.push_back(items.row(item));
    }
    rescore(workspace.rows, query, measure, items, top, workspace.scores);
    return;
  }

  const CodedQuery coded = encode(query, workspace);
  const compute::CodeScan scan{codes_.data(), (measure == Measure::kDot ? dot_scales_ : cosine_scales_).data(),
                               workspace.query.codes.data(), dims_, coded.offset};
  // Stretches start short, while the threshold is still rising fast.
  for (size_t begin = 0, end = 0; begin < rows_.size(); begin = end) {
    // The slack covers scores so small that they round to denormals or to zero.
    const double threshold = top.threshold() - static_cast<double>(dims_) * FLT_MIN * (1 + coded.length);
    if (measure == Measure::kDot && coded.length * lengths_[begin] * (1 + 2 * float_error(dims_)) < threshold) return;
    end = std::min(codes_.rows(),
                   begin + std::clamp(compute::round_up(begin / 2, kBlockVectors), kBlockVectors, kLongestStretch));

    const float scaled = coded.scale > 0 ? static_cast<float>(threshold / coded.scale) : -INFINITY;
    const size_t found = compute::scan_codes(scan, begin, end, scaled, workspace.positions.data());
    // In place, and with no branch: whether the asker has seen an item is anyone's guess.
    size_t kept = 0;
    for (const uint32_t position : std::span(workspace.positions).first(found)) {
      if (position >= rows_.size()) break;
      workspace.positions[kept] = rows_[position];
      kept += eligibility.admits(items.id(workspace.positions[kept])) ? 1 : 0;
    }
    rescore(std::span(workspace.positions).first(kept), query, measure, items, top, workspace.scores);
  }
}

ExactSearch::CodedQuery ExactSearch::encode(std::span<const float> query, Workspace& workspace) const {
  Quantizer& coded = workspace.query;
  coded.round(query, compute::max_query_code(), dims_);
  const double margin = coded.error_length * longest_code_ + coded.length * longest_error_ +
                        2 * float_error(dims_) * coded.length * longest_code_;
  const int32_t code_sum = std::accumulate(coded.codes.begin(), coded.codes.end(), 0);
  return {coded.scale, coded.length * coded.scale, static_cast<int32_t>(margin) + 1 - compute::kCodeBias * code_sum};
}

void ExactSearch::rescore(std::span<const data::Row> rows, std::span<const float> query, Measure measure,
                          const ItemRows& items, TopK& top, std::vector<float>& scores) const {
  if (scores.size() < rows.size()) scores.resize(rows.size());
  compute::dot_rows(table_, rows, query.data(), scores.data());
  for (size_t i = 0; i < rows.size(); ++i) {
    top.offer(items.id(rows[i]), scores[i] * (measure == Measure::kDot ? 1 : inverse_lengths_[rows[i]]));
  }
}

}  // namespace recsys::index
