#pragma once

#include "cli/files/data_file.hpp"
#include "cli/json.hpp"

namespace recsys::cli {

// {"format": ..., "rows": 9, "columns": [{"column": "userId", "read_as": "user", "how": "ids"}], "dropped": ["price"]}
Json to_json(const Reading& reading);

// Prints the report of an import for a person. `what` is "event", "item" or "user".
void print_import_report(const Json& report, const std::string& what);

}  // namespace recsys::cli
