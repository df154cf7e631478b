#pragma once

#include "arrow/table.hpp"
#include "engine/writer.hpp"

/// Tables that arrive through Apache Arrow's C stream interface. docs/tables.md says how they are read.
namespace recsys::arrow {

/// recsys_import_arrow documents the options and the report.
Json import_table(engine::Writer& writer, Stream& stream, const Json& options, Progress progress);

}  // namespace recsys::arrow
