#pragma once

#include "cli/engine.hpp"
#include "cli/page/findings.hpp"

namespace recsys::cli {

// The section with a few visitors and each model's answer to them, under the titles that `engine` has for the items.
Html sample_answers(const Findings& findings, const Engine& engine);

}  // namespace recsys::cli
