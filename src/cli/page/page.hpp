#pragma once

#include <string>
#include <string_view>

#include "cli/engine.hpp"

namespace recsys::cli {

// The report of recsys_evaluate as one web page that needs no script and no other file. `engine` has the items' titles,
// and `name` is what the page calls it.
std::string evaluation_page(const Json& report, const Engine& engine, std::string_view name);

}  // namespace recsys::cli
