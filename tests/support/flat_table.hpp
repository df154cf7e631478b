#pragma once

#include <utility>
#include <vector>

#include "arrow/abi.hpp"

namespace recsys::test {

/// An Arrow table of one batch with no nulls, over the caller's buffers. Streaming it copies and allocates nothing.
class FlatTable {
 public:
  struct Column {
    const char* name;
    const char* format;
    std::vector<const void*> buffers;  ///< The first, that of the nulls, is null.
  };

  FlatTable(int64_t rows, std::vector<Column> columns) : rows_(rows), columns_(std::move(columns)) {
    for (Column& column : columns_) {
      types_.push_back({.format = column.format, .name = column.name, .release = release});
      arrays_.push_back({.length = rows,
                         .n_buffers = std::ssize(column.buffers),
                         .buffers = column.buffers.data(),
                         .release = release});
    }
    for (ArrowSchema& type : types_) type_list_.push_back(&type);
    for (ArrowArray& array : arrays_) array_list_.push_back(&array);
  }
  FlatTable(const FlatTable&) = delete;

  /// One at a time.
  ArrowArrayStream stream() {
    is_read_ = false;
    return {get_schema, get_next, [](ArrowArrayStream*) { return ""; }, release, this};
  }

 private:
  template <class Struct>
  static void release(Struct* owned) {
    owned->release = nullptr;
  }

  static int get_schema(ArrowArrayStream* stream, ArrowSchema* out) {
    auto& table = *static_cast<FlatTable*>(stream->private_data);
    *out = {.format = "+s",
            .n_children = std::ssize(table.types_),
            .children = table.type_list_.data(),
            .release = release};
    return 0;
  }

  static int get_next(ArrowArrayStream* stream, ArrowArray* out) {
    auto& table = *static_cast<FlatTable*>(stream->private_data);
    *out = {.length = table.rows_,
            .n_buffers = 1,
            .n_children = std::ssize(table.arrays_),
            .buffers = table.columns_[0].buffers.data(),
            .children = table.array_list_.data()};
    if (!std::exchange(table.is_read_, true)) out->release = release;
    return 0;
  }

  int64_t rows_;
  std::vector<Column> columns_;
  std::vector<ArrowSchema> types_;
  std::vector<ArrowArray> arrays_;
  std::vector<ArrowSchema*> type_list_;
  std::vector<ArrowArray*> array_list_;
  bool is_read_ = false;
};

}  // namespace recsys::test
