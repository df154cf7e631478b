#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "arrow/array.hpp"
#include "arrow/stream.hpp"
#include "base/error.hpp"
#include "base/function_ref.hpp"
#include "conventions/fields.hpp"

namespace recsys::arrow {

/// Hears the stage and the fraction of it that is done. It throws to cancel.
using Progress = FunctionRef<void(std::string_view stage, double fraction)>;

/// A stream, read a row at a time whatever its batches. Only the columns that are taken are looked into.
class Table {
 public:
  struct Column {
    size_t place;
    std::string key;  ///< What it is read as, which errors carry.
  };

  Table(Stream& stream, Progress progress);
  Table(const Table&) = delete;

  std::span<const std::string> names() const { return names_; }
  const Type& type(size_t place) const { return schema_.children[place]; }

  /// Each comes before the first row. The second refuses a tie, and a chosen column that is not there.
  Column take(size_t place, std::string_view key);
  std::optional<Column> take(const FieldFinder& finder, Field field, std::string_view key);

  /// The names of the columns that were not taken.
  std::vector<std::string> dropped() const;

  /// Refuses the table for want of a column for `key`.
  [[noreturn]] void refuse_without(std::string_view key, std::string_view alternative = "") const;

  /// Moves to the next row, and says whether there is one.
  bool next_row();

  /// Tells the listener of a stage that follows the reading. It may still cancel.
  void announce(std::string_view stage) const { progress_(stage, 0); }

  /// Calls `use(value)` with a cell of the present row, and blames its errors on that cell.
  template <class Use>
  void read(const Column& column, Use use) const {
    try {
      use(batch_->children()[column.place].at(slot_));
    } catch (const Error& error) {
      blame(error, column, row_);
    }
  }

  /// Throws `error` again, in the name of a column and a row.
  [[noreturn]] void blame(const Error& error, const Column& column, int64_t row) const;

 private:
  bool next_batch();

  Stream& stream_;
  Progress progress_;
  Type schema_;
  Type taken_;  ///< The schema, with every column that was not taken made opaque.
  std::vector<std::string> names_;
  std::vector<bool> is_taken_;
  std::optional<Array> batch_;
  std::string stage_;
  int64_t batch_count_ = 0;
  int64_t row_ = -1;  ///< The present one, from the start of the stream.
  int64_t next_in_batch_ = 0;
  int64_t slot_ = 0;  ///< The present row, as the batch's children count.
};

}  // namespace recsys::arrow
