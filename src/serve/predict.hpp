#pragma once

#include "serve/request.hpp"
#include "serve/state.hpp"

namespace recsys::serve {

/// A rating for each of the request's candidates, in their order.
Answer predict(const State& state, const Request& request);

}  // namespace recsys::serve
