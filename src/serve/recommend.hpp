#pragma once

#include "serve/request.hpp"
#include "serve/state.hpp"

namespace recsys::serve {

/// Asks the model, then live neighbours, then the trend, each for what the ones before left unfilled. Once a thread's
/// memory has grown to fit, it allocates nothing.
Answer recommend(const State& state, const Request& request);

}  // namespace recsys::serve
