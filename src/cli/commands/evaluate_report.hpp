#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cli/json.hpp"

namespace recsys::cli {

// The report of recsys_evaluate for a person: what was measured, a table of the models, and the notes.
void print_evaluation(const Json& report);

// Its parts, which the page shows too.

using LabelledLines = std::vector<std::pair<std::string, std::string>>;
LabelledLines evaluation_protocol(const Json& report);
LabelledLines evaluation_notes(const Json& report);

// For each length of list, or once for ratings, the metrics with the leading one first.
std::vector<std::vector<std::string>> metric_names(const Json& report);

// The metrics of generated text: a heading, and then a row for each metric, with a column for each writer.
std::vector<std::vector<std::string>> writing_rows(const Json& writing);

// "0.3312 ±0.0104".
std::string with_margin(const Json& estimate, bool with_sign);

}  // namespace recsys::cli
