#pragma once

#include "serve/request.hpp"
#include "serve/state.hpp"

namespace recsys::serve {

/// Retrieves, arranges and explains. Once a thread's memory has grown to fit, a query whose rules neither rearrange nor
/// explain allocates nothing.
Answer recommend(const State& state, const Request& request);

}  // namespace recsys::serve
