#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/files/attribute_column.hpp"
#include "cli/files/data_file.hpp"
#include "cli/files/id_column.hpp"
#include "cli/files/nulls.hpp"
#include "recsys_c.h"

namespace recsys::cli {

// A file of items or users: a column of ids, and an attribute for each other column. Like EventFile, it is read twice.
class AttributeFile {
 public:
  // The rows are valid during the call.
  using Sink = std::function<void(std::span<const recsys_attributes>)>;

  // `subject` is Field::kItem or Field::kUser. Makes the first pass.
  AttributeFile(const std::string& path, Field subject, FileOptions options, OnProgress on_progress);

  const Reading& reading() const { return reading_; }

  // Makes the second, and gives `sink` all rows at once, so that it can store all or none. Where it throws a
  // LibraryError about one row, the error is restated for its line and column.
  void read(const Sink& sink);

 private:
  struct Column {
    std::optional<IdColumn> ids;  // if it could hold them
    AttributeColumn values;
    std::string attribute;  // empty for the ids, and for a dropped column
  };

  void survey();
  void name_attributes();
  void settle();
  std::string attributes_of(const Row& row) const;

  Field subject_;
  FileOptions options_;
  ColumnNames names_;
  Nulls id_nulls_;
  Nulls nulls_;
  DataFile file_;
  std::vector<Column> columns_;
  std::size_t id_column_ = 0;
  Reading reading_;
};

}  // namespace recsys::cli
