#pragma once

#include "cli/page/findings.hpp"

// The sections of the page that are pictures. Each is empty where the report has no figures for it.
namespace recsys::cli {

Html latency_chart(const Findings& findings);
Html learning_chart(const Findings& findings);
Html history_chart(const Findings& findings);
Html popularity_chart(const Findings& findings);

}  // namespace recsys::cli
