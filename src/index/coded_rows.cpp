#include "index/coded_rows.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "index/quantizer.hpp"

namespace recsys::index {
namespace {

using compute::kBlockVectors;

constexpr size_t kRowsInTask = 64 * kBlockVectors;
constexpr size_t kRowsAhead = 8;

void interleave(std::span<const int8_t> codes, uint8_t* first_group) {
  constexpr uint32_t kBiases = 0x01010101U * compute::kCodeBias;
  for (size_t dim = 0; dim < codes.size(); dim += compute::kCodeGroup) {
    uint32_t group = 0;
    std::memcpy(&group, &codes[dim], sizeof group);
    group ^= kBiases;
    std::memcpy(first_group + dim * kBlockVectors, &group, sizeof group);
  }
}

}  // namespace

CodedRows::CodedRows(const Table& table, std::vector<data::Row> rows, compute::Workers& workers)
    : table_(table),
      rows_(std::move(rows)),
      codes_(compute::round_up(rows_.size(), kBlockVectors),
             compute::round_up(table.vectors.cols, compute::kCodeGroup)),
      dot_scales_(codes_.rows()),
      cosine_scales_(codes_.rows()),
      block_lengths_(codes_.rows() / kBlockVectors) {
  std::mutex mutex;
  workers.run_ranges(rows_.size(), kRowsInTask, [&](size_t begin, size_t end) {
    Quantizer coded;
    double longest_code = 0;
    double longest_error = 0;
    float greatest_inverse_length = 0;
    for (size_t position = begin; position < end; ++position) {
      if (const data::Row soon = rows_[std::min(position + kRowsAhead, end - 1)]; soon != data::kNoRow) {
        table.prefetch(soon);
        __builtin_prefetch(&table.lengths[soon]);
      }
      const data::Row row = rows_[position];
      if (row == data::kNoRow) continue;
      if (position % kBlockVectors == 0) block_lengths_[position / kBlockVectors] = table.lengths[row];
      coded.round(table.vectors[row], compute::kMaxCode, dims());
      interleave(coded.codes, codes_.data() + compute::code_offset(position, 0, dims()));
      dot_scales_.data()[position] = static_cast<float>(coded.scale);
      cosine_scales_.data()[position] = static_cast<float>(coded.scale * table.inverse_length(row));
      longest_code = std::max(longest_code, coded.length + coded.error_length);
      longest_error = std::max(longest_error, coded.error_length);
      greatest_inverse_length = std::max(greatest_inverse_length, table.inverse_length(row));
    }
    const std::scoped_lock lock(mutex);
    longest_code_ = std::max(longest_code_, longest_code);
    longest_error_ = std::max(longest_error_, longest_error);
    greatest_inverse_length_ = std::max(greatest_inverse_length_, greatest_inverse_length);
  });
}

}  // namespace recsys::index
