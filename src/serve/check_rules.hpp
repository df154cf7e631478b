#pragma once

#include <string_view>

#include "serve/state.hpp"

namespace recsys::serve {

/// Refuses rules as a query would, and otherwise says what in them the catalogue makes pointless. recsys_check_rules
/// documents the report.
Json check_rules(const State& state, std::string_view rules);

}  // namespace recsys::serve
