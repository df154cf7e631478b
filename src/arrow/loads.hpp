#pragma once

#include <optional>
#include <string>

#include "arrow/table.hpp"
#include "engine/writer.hpp"

namespace recsys::arrow {

/// The checked options of recsys_import_arrow.
struct Plan {
  FieldFinder finder;
  bool exact_ids = false;
  std::optional<std::string> type, key;
};

/// Each reads the whole table, writes all of it or nothing, and returns the report.
Json load_events(engine::Writer& writer, Table& table, const Plan& plan);
Json load_attributes(engine::Writer& writer, Table& table, const Plan& plan);

}  // namespace recsys::arrow
