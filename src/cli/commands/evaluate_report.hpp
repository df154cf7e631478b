#pragma once

#include "cli/json.hpp"

namespace recsys::cli {

// The report of recsys_evaluate for a person: what was measured, a table of the models, and the notes.
void print_evaluation(const Json& report);

}  // namespace recsys::cli
