#pragma once

#include <cstdint>
#include <span>

#include "nn/tape.hpp"

/// Operations on a few rows of a large table. What they are given must last until the backward pass.
namespace recsys::nn {

/// For each example, a list of a table's rows with a number for each. It lives on a tape.
class Lists {
 public:
  /// Has room for `lists` lists of `entries` in all.
  Lists(Tape& tape, size_t lists, size_t entries)
      : starts_(tape.array<uint32_t>(lists + 1).data()),
        rows_(tape.array<uint32_t>(entries).data()),
        values_(tape.array<float>(entries).data()) {
    starts_[0] = 0;
  }

  /// Where chance decides what to keep, passing that in spares a branch that could not be predicted.
  void add(uint32_t row, float value, bool keep = true) {
    rows_[entries_] = row;
    values_[entries_] = value;
    entries_ += keep ? 1 : 0;
  }
  void replace(size_t entry, uint32_t row) { rows_[entry] = row; }
  void end_list() { starts_[++lists_] = entries_; }

  size_t size() const { return lists_; }
  size_t start(size_t list) const { return starts_[list]; }
  std::span<const uint32_t> rows(size_t list) const { return {rows_ + starts_[list], rows_ + starts_[list + 1]}; }
  std::span<const float> values(size_t list) const { return {values_ + starts_[list], values_ + starts_[list + 1]}; }
  std::span<const uint32_t> all_rows() const { return {rows_, entries_}; }
  std::span<const float> all_values() const { return {values_, entries_}; }

 private:
  uint32_t* starts_;
  uint32_t* rows_;
  float* values_;
  size_t lists_ = 0;
  size_t entries_ = 0;
};

/// out[i] = table[rows[i]]
Tensor look_up(Tape& tape, const Parameter& table, std::span<const uint32_t> rows);

/// out[i] = the sum of the rows of list i, each times its value.
Tensor sum_rows(Tape& tape, const Parameter& table, const Lists& lists);

/// One column: x[i] . table[row], for each row of each list i in turn.
Tensor score_rows(Tape& tape, Tensor x, const Parameter& table, const Lists& lists);

}  // namespace recsys::nn
